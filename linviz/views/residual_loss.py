"""A regression's loss ρ above its weight ω, with the residuals on both and the parabola that IRLS minimizes."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.fit import solution_of
from linviz.analysis.jobs import Job
from linviz.analysis.numbers import number
from linviz.analysis.row_losses import Standings, potential_of, standings
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import Band, Grip, Handle, Line, Mark, Points, Rule, Text
from linviz.views.view import Context, Frame, Layer, View, model_of, option, subject_of

MAJORANT: Parameter[bool] = Parameter(
    "majorant", "Majorant", "switch", True, "The parabola above ρ that a step of IRLS minimizes."
)
TOUCH: Parameter[float] = Parameter(
    "majorant-at",
    "Majorant at r/δ",
    "linear",
    2.0,
    "The residual, in units of δ, at which the parabola touches ρ. An IRLS step minimizes one such parabola a row.",
    low=-1e6,
    high=1e6,
    slider=(-8, 8),
)
REACH = (4.0, 25.0)
"""The least and the most δ that the axis shows on either side."""
WEIGHT_BAND = (0.92, 0.3)
"""ω is drawn below the axis: where its 0 and its peak lie, as shares of the depth there."""


def settled_standings(context: Context) -> Standings:
    """Those of the finished fit, so that the axes hold still while the solver plays."""
    return standings(Job(solution_of, (context.request.exact,)), context.request.exact)


def standing_marks(context: Context, shown: Standings) -> Iterator[Mark]:
    """What both pictures of a loss add to their rows: a line at the hovered one, and a word if some are left out."""
    if context.hover and context.hover.row is not None:
        yield from (Rule(x=value, color="accent") for value in shown.values[shown.ids == context.hover.row])
    if len(shown.values) < shown.total:
        text = f"{len(shown.values):,} of {shown.total:,} shown"
        yield Text(0.5, 1, text, (0.5, 0), (0, 4), in_frame=(True, True), color="muted")


def _frame(context: Context) -> Frame:
    scene, potential = context.scene, potential_of(context.request)
    reach = 1.12 * float(np.abs(settled_standings(context).values).max())
    if context.model.reweights_rows:
        reach = float(np.clip(reach, REACH[0] * potential.delta, REACH[1] * potential.delta))
    reach = reach if reach > 1e-100 else 1.0
    top = float(potential.value(np.array(reach))) * (1.05 if potential.convex else 1.5)
    y = Axis("ω below, ρ above", -0.55 * top, top, ticks=round_levels(0, top, 4))
    key = subject_of(scene), scene.data.recipe, context.request.settings
    return Frame(f"{potential.title} loss and weight", Axis("residual", -reach, reach), y, key)


def _grid(context: Context, *also: float) -> Vector:
    """Finer around 0, where a potential does its bending."""
    axis, delta = context.viewport.x, potential_of(context.request).delta
    x = np.concatenate([np.linspace(axis.low, axis.high, 161), delta * np.linspace(-4, 4, 81), also])
    return np.unique(x.clip(axis.low, axis.high))


def _weight_height(context: Context, relative: Vector) -> Vector:
    return context.viewport.y.low * (WEIGHT_BAND[0] + (WEIGHT_BAND[1] - WEIGHT_BAND[0]) * relative)


def _curves(context: Context) -> Iterator[Mark]:
    potential, axis, x = potential_of(context.request), context.viewport.x, _grid(context)
    floor, peak = _weight_height(context, np.array([0.0, 1.0]))
    weights = _weight_height(context, potential.relative_weight(x))
    yield Rule(y=0, color="muted")
    yield Rule(y=floor, color="muted")
    yield Band(x, np.full(len(x), floor), weights, color="series0", alpha=0.12)
    yield Line(x, weights, 2.5, color="series0", label="weight ω")
    yield Line(x, potential.value(x), 3.0, color="fit", label="loss ρ")
    yield Text(
        0, peak, f"ω(0) = {number(potential.peak_weight)}", (0, 0.8), (4, -4), in_frame=(True, False), color="series0"
    )
    if context.model.reweights_rows and potential.delta < axis.high:
        yield from (Rule(x=side * potential.delta, dashed=True, color="faint") for side in (-1, 1))
        yield Text(potential.delta, 1, "δ", (0, 0), (3, 2), in_frame=(False, True), color="muted")


def _majorant(context: Context) -> Iterator[Mark]:
    if not (context.model.reweights_rows and option(context.scene, MAJORANT)):
        return
    potential, axis = potential_of(context.request), context.viewport.x
    touch = float(np.clip(option(context.scene, TOUCH) * potential.delta, axis.low, axis.high))
    x, at = _grid(context, touch, -touch), np.array([touch])

    def drag(scene: Scene, grip: Grip) -> Scene:
        return set_option(scene, TOUCH, round(float(np.clip(grip.x / potential.delta, TOUCH.low, TOUCH.high)), 2))

    yield Line(x, potential.majorant(x, at), 2.0, True, color="accent", label="majorant")
    yield Points(at, _weight_height(context, potential.relative_weight(at)), size=10, fill="paper", color="accent")
    yield Handle(touch, float(potential.value(at)[0]), drag, color="accent")


def _residuals(context: Context) -> Iterator[Mark]:
    potential, shown = potential_of(context.request), standings(context.source, context.request)
    size = 7 if len(shown.values) <= 200 else 4
    yield Points(shown.values, potential.value(shown.values), size=size, ids=shown.ids, color="train")
    weights = _weight_height(context, potential.relative_weight(shown.values))
    yield Points(shown.values, weights, size=size - 1, color="train")
    yield from standing_marks(context, shown)


VIEWS = (
    View(
        "loss-shape",
        "Loss shape",
        "ρ is what a residual costs and ω its row's weight: where ρ grows slower than a square, outliers lose weight.",
        lambda scene: scene.task == "regression" and model_of(scene).is_linear,
        _frame,
        (Layer(_curves), Layer(_residuals), Layer(_majorant)),
        lambda scene: [MAJORANT, *[TOUCH] * option(scene, MAJORANT)] if model_of(scene).reweights_rows else [],
    ),
)
