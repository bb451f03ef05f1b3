"""All the potentials ρ on one plot, scaled so that they agree near 0."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.core.robust.potentials import POTENTIALS, Potential, Square
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import Line, Mark, Rule, Text
from linviz.views.parts.page import CHARACTER, fitting
from linviz.views.view import Context, Frame, Layer, Variant, model_of

ALL_POTENTIALS: Parameter[bool] = Parameter(
    "all-potentials",
    "All potentials",
    "switch",
    False,
    "Every ρ on one plot, each scaled to match the square near 0. They differ in what a large residual costs.",
)
REACH = 5.0
"""The half-width of the residual axis, in units of δ."""
TOP = 5.2
NAME_HEIGHT = 15.0
LONGEST_NAME = max(len(kind.title) for kind in POTENTIALS.values())


def _frame(context: Context) -> Frame:
    """The right third of the plot is reserved for the curves' names."""
    x = Axis("residual ÷ δ", -REACH, 2.1 * REACH, ticks=round_levels(-REACH, REACH, 5))
    return Frame("Potentials, scaled alike near 0", x, Axis("ρ", -0.2, TOP))


def _scaled(potential: Potential, x: Vector) -> Vector:
    """ρ/ω(0), which is x²/2 near 0."""
    return potential.value(x) / potential.peak_weight


def _spread(heights: Vector, gap: float) -> Vector:
    """Raise ascending heights until neighbors are at least `gap` apart."""
    steps = gap * np.arange(len(heights))
    return np.asarray(np.maximum.accumulate(heights - steps) + steps)


def _curves(context: Context) -> Iterator[Mark]:
    loss, viewport = context.model.residual_loss, context.viewport
    assert loss is not None
    assert loss.potential is not None
    own, x = loss.potential(fit(context.request).solution.settings), np.linspace(-REACH, REACH, 201)
    potentials = sorted((kind(1.0, own.kappa) for kind in POTENTIALS.values()), key=lambda one: _scaled(one, x)[-1])
    room = viewport.width * (1 - float(viewport.x.share(1.16 * REACH)))
    size = float(np.clip(min(room / (CHARACTER * LONGEST_NAME), viewport.height / 170), 0.7, 1.0))
    gap = size * NAME_HEIGHT * (viewport.y.high - viewport.y.low) / viewport.height
    ends = np.array([min(_scaled(one, x)[-1], TOP) for one in potentials])
    # Four curves level off together, so the names start below them, and are then pushed back under the top.
    levels = _spread(np.append(max(ends[0] - 1.5 * gap, gap / 2), ends[1:] - gap * np.isclose(ends[1:], 1, 0.01)), gap)
    levels = -_spread(-np.minimum(levels, TOP - gap / 2)[::-1], gap)[::-1]

    yield Rule(y=0, color="muted")
    is_square = own.name == Square.name
    yield Line(x, _scaled(Square(), x), 3.5 if is_square else 1.8, color="fit" if is_square else "ink")
    square_x = float(np.sqrt(2 * 0.95 * TOP))  # the scaled square is x² / 2
    yield Text(square_x, 0.95 * TOP, "Square", (1, 0.5), (-6, 0), is_square, size, color="fit" if is_square else "ink")
    for one, end, level in zip(potentials, ends, levels, strict=True):
        is_own = one.name == own.name
        color = "fit" if is_own else "validation" if one.convex else "test"
        yield Line(x, _scaled(one, x), 3.5 if is_own else 1.5, not one.convex, color=color)
        yield Line([1.01 * REACH, 1.13 * REACH], [end, level], 1.0, color="faint")
        name = fitting(room + 8, size, one.title, one.name.capitalize())
        yield Text(1.16 * REACH, level, name, (0, 0.5), bold=is_own, size=size, tidy=False, color=color)
    if viewport.height > 200:
        yield Text(0, 0.78 * TOP, "solid: convex", size=size, color="validation")
        yield Text(0, 0.78 * TOP - 1.2 * gap, "dashed: not convex", size=size, color="test")


POTENTIALS_TOGETHER = Variant(
    ALL_POTENTIALS,
    _frame,
    (Layer(_curves),),
    lambda scene: (loss := model_of(scene).residual_loss) and loss.potential,
)
