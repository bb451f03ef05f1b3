"""The classification losses against the margin, with the training rows on the model's loss."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.mechanics.row_losses import rows_on_loss
from linviz.base.numbers import full_number
from linviz.catalog.abilities.losses import MarginLoss
from linviz.catalog.parameters import Parameter, Value
from linviz.core.margin_losses import hinge_loss, logistic_loss, squared_loss
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Grip, Handle, Line, Mark, Text
from linviz.views.mechanics.log_loss import LOG_LOSS
from linviz.views.mechanics.residual_loss import class_loss_marks, converged_rows_on_loss
from linviz.views.view import Context, Frame, Layer, View, model_of, option, subject_of

BOUND: Parameter[bool] = Parameter(
    "bound", "Logistic bound", "switch", True, "The parabola above the logistic loss that a step of IRLS minimizes."
)
BOUND_AT: Parameter[float] = Parameter(
    "bound-at",
    "Bound at margin",
    "linear",
    3.0,
    "Where the parabola touches the logistic loss. It touches at the opposite margin too.",
    low=-1e6,
    high=1e6,
    slider=(-6, 6),
)
OTHER_LOSSES: Parameter[bool] = Parameter(
    "other-losses", "Other losses", "switch", True, "What the same margins would cost the other classifiers."
)
LOSSES = {
    "hinge": (hinge_loss, "series2"),
    "logistic": (logistic_loss, "series0"),
    "squared": (squared_loss, "series3"),
}
FARTHEST = 8.0
"""The axis stops at this margin, since beyond it every loss but the squared one is linear."""


def _loss_of(scene: Scene) -> MarginLoss:
    loss = model_of(scene).margin_loss
    assert loss is not None
    return loss


def _options(scene: Scene) -> list[Parameter[Value]]:
    if not _loss_of(scene).bound:
        return [OTHER_LOSSES]
    return [OTHER_LOSSES, BOUND, BOUND_AT] if option(scene, BOUND) else [OTHER_LOSSES, BOUND]


def _frame(context: Context) -> Frame:
    scene, margins = context.scene, converged_rows_on_loss(context).values
    loss = _loss_of(scene)
    curve = loss.curve(context.request.settings)
    unit = max(float(curve(np.zeros(1))[0]), 1.0)
    low = float(np.clip(1.1 * margins.min(), -FARTHEST * unit, -3.3 * unit))
    high = float(np.clip(1.1 * margins.max(), 4 * unit, FARTHEST * unit))
    top = max(4 * unit, 1.1 * float(curve(margins.clip(low, high)).max()))
    y = Axis("loss" if loss.factor == 1 else f"loss × {full_number(1 / loss.factor)}", -0.15 * top, top)
    key = subject_of(scene), scene.data.recipe, context.model.name, unit
    return Frame("Loss against the margin", Axis("margin", low, high, quantity="margin"), y, key)


def _curves(context: Context) -> Iterator[Mark]:
    axis, own = context.viewport.x, _loss_of(context.scene)
    own_curve = own.curve(context.request.settings)
    # A hinge bends where the margin equals its height at 0.
    x = np.union1d(np.linspace(axis.low, axis.high, 161), (1.0, *own_curve(np.zeros(1))))
    yield Line([min(axis.low, 0), 0, 0, max(axis.high, 0)], [1, 1, 0, 0], 1.5, color="muted", label="0–1")
    for name, (curve, color) in LOSSES.items():
        if name != own.name and option(context.scene, OTHER_LOSSES):
            yield Line(x, curve(x), 1.5, color=color, label=name)
    yield Line(x, own_curve(x), 3.0, color="fit", label=own.name)
    yield Text(0, 0, "← wrong", (1, 1), (-5, 0), in_frame=(False, True), color="muted")
    yield Text(0, 0, "right →", (0, 1), (5, 0), in_frame=(False, True), color="muted")


def _margins(context: Context) -> Iterator[Mark]:
    shown = rows_on_loss(context.source, context.request)
    costs = _loss_of(context.scene).curve(context.request.settings)(shown.values)
    return class_loss_marks(context, shown, costs, 8 if len(costs) <= 200 else 5)


def _move_bound(scene: Scene, grip: Grip) -> Scene:
    return set_option(scene, BOUND_AT, round(float(np.clip(grip.x, BOUND_AT.low, BOUND_AT.high)), 2))


def _bound(context: Context) -> Iterator[Mark]:
    if (bound := _loss_of(context.scene).bound) and option(context.scene, BOUND):
        axis = context.viewport.x
        touch = float(np.clip(option(context.scene, BOUND_AT), axis.low, axis.high))
        x = np.union1d(np.linspace(axis.low, axis.high, 121), (touch, -touch))
        yield Line(x, bound(x, touch), 2.0, True, color="accent", label="bound")
        yield Handle(touch, float(bound(np.array(touch), touch)), _move_bound, color="accent")


VIEW = View(
    "loss-shape",
    "Loss shape",
    "Each loss is a convex stand-in for counting mistakes; only the square also punishes being right by a lot.",
    lambda scene: model_of(scene).margin_loss,
    _frame,
    (Layer(_curves), Layer(_margins), Layer(_bound)),
    _options,
).with_variant(LOG_LOSS)
