"""The objective over two weights as a bowl, with the solver's track on it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.weights.bowl import bowl
from linviz.catalog.common import STANDARDIZE
from linviz.core.arrays import Matrix
from linviz.views.axes import Axis
from linviz.views.marks import Line, Mark, Note, Points
from linviz.views.parts.box import Box, box_frame
from linviz.views.parts.camera import Angles
from linviz.views.view import Context, Frame, Layer, View, has_drawn_loss
from linviz.views.weights.weight_choice import chosen_pair, pair_options

ANGLES = Angles.named("bowl-", -35.0, 26.0)
MOST_DOTS = 60


def _frame(context: Context) -> Frame:
    others = chosen_pair(context).others
    weights = "standardized weights" if context.request.settings[STANDARDIZE] else "weights"
    return box_frame(f"Objective over two {weights}" + (f" ({others:,} more held fixed)" if others else ""))


def _track(context: Context, box: Box, steps: Matrix) -> Iterator[Mark]:
    """The solver's path, drawn on top of the surface, which would otherwise hide most of it."""
    steps = steps if context.step is None else steps[: context.step + 1]
    span = box.high - box.low
    is_near = ((steps > box.low - span) & (steps < box.high + span)).all(axis=1, keepdims=True)
    x, y = box.project(np.where(is_near, steps, np.nan))
    yield Line(x, y, 4.5, color="paper", alpha=0.85)
    yield Line(x, y, 2.0, color="accent", label="solver")
    yield Points(x[:MOST_DOTS], y[:MOST_DOTS], size=7, color="accent")
    if context.step is not None:
        yield Points(x[-1:], y[-1:], size=13, color="accent")


def _picture(context: Context) -> Iterator[Mark]:
    pair = chosen_pair(context)
    mesh, solution, steps, rows_sampled = bowl(context.request, pair)
    floor = [Axis.around(f"β of {name}", mesh[..., at]) for at, name in enumerate(pair.names)]
    # One scale for both weights, so that a narrow valley looks narrow.
    half = max(axis.high - axis.low for axis in floor) / 2
    floor = [replace(a, low=(a.low + a.high) / 2 - half, high=(a.low + a.high) / 2 + half) for a in floor]
    box = Box(context, ANGLES, [*floor, Axis.around("objective", mesh[..., 2], 0.02)])
    yield from box.walls()
    yield box.facets(mesh, "height")
    if len(steps):
        yield from _track(context, box, steps)
    yield Points(*box.project(solution[None]), size=11, color="fit", label="fit")
    if not np.allclose(solution[2], mesh[0, 0, 2]):
        yield Note("This model allows only some weights, so its fit is not at the bottom.")
    if rows_sampled:
        yield Note(f"The bowl is estimated from {rows_sampled:,} of the rows.")


VIEW = View(
    "bowl",
    "Bowl in 3D",
    "Fitting is finding the bottom of this bowl; a narrow one makes gradient descent zigzag. Drag to turn it.",
    has_drawn_loss,
    _frame,
    (Layer(_picture),),
    lambda scene: [*pair_options(scene), *ANGLES],
)
