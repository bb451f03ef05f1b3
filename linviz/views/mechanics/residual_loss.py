"""A regression's loss ρ above its weight ω, with the residuals on both and the parabola that IRLS minimizes."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.fitting.fit import fit, solution_of
from linviz.analysis.mechanics.row_losses import RowsOnLoss, rows_on_loss
from linviz.base.numbers import number
from linviz.catalog.abilities.losses import Curve
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.core.robust.potentials import Potential
from linviz.jobs.job import Job
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import Band, Grip, Handle, Line, Mark, Points, Rule, Text
from linviz.views.mechanics.potentials import POTENTIALS_TOGETHER
from linviz.views.parts.rows import class_symbol, slots_of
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
ROW_MAJORANTS: Parameter[bool] = Parameter(
    "row-majorants", "Rows' majorants", "switch", False, "The parabolas of five rows, which touch ρ at their residuals."
)
NO_RESIDUAL = 1e-100
"""The losses of smaller residuals would underflow, and leave the axis no height."""
REACH = (4.0, 25.0)
"""The bounds on the residual axis's half-width, in units of δ."""
WEIGHT_BAND = (0.92, 0.3)
"""ω is drawn below the axis: where its 0 and its peak lie, as shares of the depth there."""


def converged_rows_on_loss(context: Context) -> RowsOnLoss:
    """The rows' values under the converged fit, so that the axes do not move while the solver plays."""
    return rows_on_loss(Job(solution_of, (context.request.exact,)), context.request.exact)


def row_loss_marks(context: Context, shown: RowsOnLoss) -> Iterator[Mark]:
    """A line at the hovered row, and a note if only a sample of the rows is drawn."""
    if context.hover and context.hover.row is not None:
        yield from (Rule(x=value, color="accent") for value in shown.values[shown.ids == context.hover.row])
    if len(shown.values) < shown.total:
        text = f"{len(shown.values):,} of {shown.total:,} shown"
        yield Text(0.5, 1, text, (0.5, 0), (0, 4), in_frame=(True, True), color="muted")


def class_loss_marks(context: Context, shown: RowsOnLoss, losses: Vector, size: float) -> Iterator[Mark]:
    for label, slot in enumerate(slots_of(context).values()):
        at = shown.labels == label
        yield Points(shown.values[at], losses[at], class_symbol(slot), size, ids=shown.ids[at], color=slot)
    yield from row_loss_marks(context, shown)


def _loss_and_potential(context: Context) -> tuple[Curve, Potential | None]:
    loss, settings = context.model.residual_loss, fit(context.request).solution.settings
    assert loss is not None
    return loss.curve(settings), loss.potential(settings) if loss.potential else None


def _frame(context: Context) -> Frame:
    scene, (rho, potential) = context.scene, _loss_and_potential(context)
    reach = 1.12 * float(np.abs(converged_rows_on_loss(context).values).max())
    if potential and context.model.row_weights:
        reach = float(np.clip(reach, REACH[0] * potential.delta, REACH[1] * potential.delta))
    reach = reach if reach > NO_RESIDUAL else 1.0
    x, top = Axis("residual", -reach, reach), float(rho(np.array(reach)))
    key = subject_of(scene), scene.data.recipe, context.request.settings
    if potential is None:
        return Frame("Loss", x, Axis.around("ρ", [0, top]), key)
    top *= 1.05 if potential.convex else 1.5
    y = Axis("ω below, ρ above", -0.55 * top, top, ticks=round_levels(0, top, 4))
    return Frame(f"{potential.title} loss and weight", x, y, key)


def _grid(context: Context, delta: float, *also: float) -> Vector:
    """The x values to plot, denser within a few δ of 0, where a potential is most curved."""
    axis = context.viewport.x
    x = np.concatenate([np.linspace(axis.low, axis.high, 161), delta * np.linspace(-4, 4, 81), also])
    return np.unique(x.clip(axis.low, axis.high))


def _weight_height(context: Context, relative: Vector) -> Vector:
    return context.viewport.y.low * (WEIGHT_BAND[0] + (WEIGHT_BAND[1] - WEIGHT_BAND[0]) * relative)


def _curves(context: Context) -> Iterator[Mark]:
    (rho, potential), axis = _loss_and_potential(context), context.viewport.x
    x = _grid(context, potential.delta if potential else 0)
    yield Rule(y=0, color="muted")
    yield Line(x, rho(x), 3.0, color="fit", label="loss ρ")
    if potential is None:
        return
    floor, peak = _weight_height(context, np.array([0.0, 1.0]))
    weights = _weight_height(context, potential.relative_weight(x))
    yield Rule(y=floor, color="muted")
    yield Band(x, np.full(len(x), floor), weights, color="series0", alpha=0.12)
    yield Line(x, weights, 2.5, color="series0", label="weight ω")
    yield Text(
        0, peak, f"ω(0) = {number(potential.peak_weight)}", (0, 0.8), (4, -4), in_frame=(True, False), color="series0"
    )
    if context.model.row_weights and potential.delta < axis.high:
        yield from (Rule(x=side * potential.delta, dashed=True, color="faint") for side in (-1, 1))
        yield Text(potential.delta, 1, "δ", (0, 0), (3, 2), in_frame=(False, True), color="muted")


def _majorant(context: Context) -> Iterator[Mark]:
    potential, axis = _loss_and_potential(context)[1], context.viewport.x
    if not (potential and context.model.row_weights and option(context.scene, MAJORANT)):
        return
    touch = float(np.clip(option(context.scene, TOUCH) * potential.delta, axis.low, axis.high))
    x, at = _grid(context, potential.delta, touch, -touch), np.array([touch])

    def drag(scene: Scene, grip: Grip) -> Scene:
        return set_option(scene, TOUCH, round(float(np.clip(grip.x / potential.delta, TOUCH.low, TOUCH.high)), 2))

    yield Line(x, potential.majorant(x, at), 2.0, True, color="accent", label="majorant")
    yield Points(at, _weight_height(context, potential.relative_weight(at)), size=10, color="accent")
    yield Handle(touch, float(potential.value(at)[0]), drag, color="accent")


def _row_majorants(context: Context) -> Iterator[Mark]:
    potential = _loss_and_potential(context)[1]
    if potential and context.model.row_weights and option(context.scene, ROW_MAJORANTS):
        residuals, x = rows_on_loss(context.source, context.request).values, _grid(context, potential.delta)
        at = np.quantile(residuals, (0, 0.15, 0.5, 0.85, 1), method="nearest")
        parabolas = Line.per_column(x, potential.majorant(x[:, None], at))
        yield Line(*parabolas, 1.5, True, color="accent", label="five rows' majorants")
        yield Points(at, potential.value(at), size=11, color="accent")


def _residuals(context: Context) -> Iterator[Mark]:
    (rho, potential), shown = _loss_and_potential(context), rows_on_loss(context.source, context.request)
    size = 7 if len(shown.values) <= 200 else 4
    yield Points(shown.values, rho(shown.values), size=size, ids=shown.ids, color="train")
    if potential:
        weights = _weight_height(context, potential.relative_weight(shown.values))
        yield Points(shown.values, weights, size=size - 1, color="train")
    yield from row_loss_marks(context, shown)


def _options(scene: Scene) -> list[Parameter[Value]]:
    if not model_of(scene).row_weights:
        return []
    return [MAJORANT, *([TOUCH] if option(scene, MAJORANT) else []), ROW_MAJORANTS]


VIEW = View(
    "loss-shape",
    "Loss shape",
    "ρ is what a residual costs and ω its row's weight: where ρ grows slower than a square, outliers lose weight.",
    lambda scene: model_of(scene).residual_loss,
    _frame,
    (Layer(_curves), Layer(_residuals), Layer(_row_majorants), Layer(_majorant)),
    _options,
).with_variant(POTENTIALS_TOGETHER)
