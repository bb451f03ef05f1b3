"""−log P(correct) against P, with the training rows on it."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.mechanics.row_losses import rows_on_log_loss
from linviz.base.numbers import full_number, number
from linviz.catalog.parameters import Parameter
from linviz.views.axes import Axis
from linviz.views.marks import Line, Mark, Rule, Text
from linviz.views.mechanics.residual_loss import class_loss_marks
from linviz.views.view import Context, Frame, Layer, Variant, model_of

BY_PROBABILITY: Parameter[bool] = Parameter(
    "by-probability",
    "Against P(correct)",
    "switch",
    False,
    "What a row costs, against the probability that the model gives to its true class.",
)
LANDMARKS = (0.05, 0.5, 0.9)
"""The labeled probabilities: confidently wrong, undecided, and confidently right."""
HIGHEST = 5.0
"""The loss at P = 0.007. Beyond it the curve cannot be told from the axis."""


def _frame(context: Context) -> Frame:
    return Frame("Loss against the probability", Axis("P(correct)", -0.03, 1.03), Axis("−log P", -0.3, HIGHEST))


def _curve(context: Context) -> Iterator[Mark]:
    losses = np.linspace(0, max(context.viewport.y.high, HIGHEST), 161)
    yield Rule(y=0, color="muted")
    yield Line(np.exp(-losses), losses, 3.0, color="fit")


def _rows(context: Context) -> Iterator[Mark]:
    shown, losses = rows_on_log_loss(context.source, context.request)
    return class_loss_marks(context, shown, losses, 9 if len(losses) <= 200 else 6)


def _landmarks(context: Context) -> Iterator[Mark]:
    # Each label stands clear of the rows, at the end of a stroke that rises from the curve.
    x = np.array(LANDMARKS)
    y = -np.log(x)
    ends_x, ends_y = x + np.array([0.08, 0, 0]), y + np.array([0.4, 1.3, 0.9])
    yield Line(*Line.between(x, y, ends_x, ends_y), 1.0, color="muted")
    for share, loss, left, top, align in zip(x, y, ends_x, ends_y, (0, 0.5, 0.8), strict=True):
        cost = f"{loss:.1f}" if loss >= 1 else number(loss, 2)
        yield Text(
            left, top, f"P = {full_number(share)} costs {cost}" if context.viewport.width > 330 else cost, (align, 1)
        )


LOG_LOSS = Variant(
    BY_PROBABILITY,
    _frame,
    (Layer(_curve), Layer(_landmarks), Layer(_rows)),
    lambda scene: model_of(scene).probabilities,
)
