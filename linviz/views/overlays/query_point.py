"""The cursor in the data plot: its cross, the prediction there, and the neighbors that vote on it."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.mechanics.query import NeighborVote
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised
from linviz.views.data.group_lines import group_answers
from linviz.views.marks import Area, Boxes, Line, Mark, Points, Rule, Text
from linviz.views.parts.framing import axis_columns, is_on_columns, picture_of, slice_of
from linviz.views.parts.groups import grouping_feature
from linviz.views.parts.query import answer_at_pointer
from linviz.views.view import Context, Layer, Overlay, model_of, option

ANSWER_AT_POINTER: Parameter[bool] = Parameter(
    "probe", "Answer at the pointer", "switch", True, "The prediction under the pointer, and the neighbors behind it."
)
MOST_VOTERS = 300
CROSS_RADIUS = 11.0


def _follows_pointer(scene: Scene) -> bool:
    return scene.task == "regression" or bool(model_of(scene).neighbors)


def _is_wanted(context: Context) -> bool:
    scene, hover = context.scene, context.hover_in("data")
    views = scene.display.views
    is_explained = "cursor" in views or (
        "working" in views and scene.task == "classification" and bool(model_of(scene).linear)
    )
    # A hovered point has a probe of its own: the fit without it.
    is_pointing = (
        hover is not None and hover.row is None and _follows_pointer(scene) and option(scene, ANSWER_AT_POINTER)
    )
    return is_explained or is_pointing


def _ball(vote: NeighborVote, x: float, y: float, across: int, up: int) -> Iterator[Mark]:
    """The metric's ball through the farthest voter. Its angles include the corners for L1 and L∞."""
    angles = np.linspace(0, 2 * np.pi, 97)
    unit = np.array([np.cos(angles), np.sin(angles)])
    unit /= np.linalg.norm(unit, vote.voters.power, axis=0)
    outline = x + vote.reach[across] * unit[0], y + vote.reach[up] * unit[1]
    if np.isfinite(outline).all():
        yield Area(*outline, alpha=0.06)
        yield Line(*outline, 1.5, True)


def _voters(context: Context, vote: NeighborVote, x: float, y: float) -> Iterator[Mark]:
    at, viewport = slice_of(context), context.viewport
    if at.y is not None:
        yield from _ball(vote, x, y, at.x, at.y)
    elif np.isfinite(reach := vote.reach[at.x]):
        yield Boxes(x - reach, x + reach, viewport.y.low, viewport.y.high, alpha=0.07)
    if picture_of(context.scene) == "scores":
        return  # the rows' heights mean nothing there
    across = vote.inputs[:MOST_VOTERS, at.x]
    up = (vote.targets if at.y is None else vote.inputs[:, at.y])[:MOST_VOTERS]
    is_tied = vote.voters.votes[:MOST_VOTERS] < 1
    for chosen, dashed in ((~is_tied, False), (is_tied, True)):
        if count := int(chosen.sum()):
            lines = Line.between(np.full(count, x), np.full(count, y), across[chosen], up[chosen])
            yield Line(*lines, 1.2, dashed, alpha=0.75, label="tied: they share a vote" if dashed else "")


def _cursor(context: Context) -> Iterator[Mark]:
    if not (_is_wanted(context) and is_on_columns(context)):
        return
    found, at, viewport = answer_at_pointer(context), slice_of(context), context.viewport
    picture, x = picture_of(context.scene), float(found.inputs[at.x])
    y = float(found.outputs) if picture == "curve" else float(found.inputs[at.y or 0])
    if picture == "curve" and (group := grouping_feature(context.scene)):
        yield Rule(x=x, dashed=True, color="muted")
        yield from group_answers(context, axis_columns(context.scene)[0], group, x)
        return
    if found.vote:
        yield from _voters(context, found.vote, x, y)
    if at.y is None:
        yield Rule(x=x, dashed=True, color="muted")
    else:
        wide = CROSS_RADIUS * (viewport.x.high - viewport.x.low) / viewport.width
        tall = CROSS_RADIUS * (viewport.y.high - viewport.y.low) / viewport.height
        cross = Line.between((x - wide, x), (y, y - tall), (x + wide, x), (y, y + tall))
        yield Line(*cross, 5.0, color="paper", alpha=0.8)
        yield Line(*cross, 2.0)
    if picture == "curve":
        yield Points([x], [y], size=11, color="fit")
    if context.scene.task == "regression":
        yield Text(x, y, f"ŷ = {number(float(found.outputs), 4)}", (0, 1), (10, -8), boxed=True)


OVERLAY = Overlay(
    40,
    lambda scene: is_supervised(scene.task) and picture_of(scene) not in ("agreement", "none"),
    Layer(_cursor, transient=True),
    lambda scene: [ANSWER_AT_POINTER] if _follows_pointer(scene) else [],
)
