"""A spline's knots, which can be dragged along the axis of its column."""

import math
from collections.abc import Iterator

from linviz.analysis.fitting.fit import training_for
from linviz.base.numbers import number
from linviz.core.design.variables import Splines
from linviz.scene.formulas.columns import factors_in
from linviz.scene.scene import Scene
from linviz.scene.terms import has_splines, set_knots
from linviz.views.marks import Drag, Grip, Handle, Mark, Rule, Text
from linviz.views.parts.framing import is_on_columns, picture_of, shown_columns
from linviz.views.view import Context, Layer, Overlay

NOTCHES = 50
"""A dragged knot lands on round numbers, of which there are at least this many between the outer knots."""
HANDLE_HEIGHT = 10.0
MOST_LABELED = 12


def _moving(spline: str, knots: list[float], index: int) -> Drag:
    """Drag one knot between its neighbors. The other knots are fixed at their current values."""
    digits = -math.floor(math.log10((knots[-1] - knots[0]) / NOTCHES))
    notch = 10.0**-digits

    def move(scene: Scene, grip: Grip) -> Scene:
        low, high = knots[index - 1] + notch, knots[index + 1] - notch
        if not grip.dx or low > high:
            return scene
        moved = round(min(max(grip.x, low), high), digits)
        return set_knots(scene, spline, [*knots[1:index], moved, *knots[index + 1 : -1]])

    return move


def knot_marks(context: Context, column: str) -> Iterator[Mark]:
    factors, viewport = factors_in(context.request.columns.terms), context.viewport
    if not any(factor.is_spline and factor.column == column for factor in factors.values()):
        return
    terms = training_for(context.request).features.terms
    y = viewport.y.at_share(HANDLE_HEIGHT / viewport.height)
    for (text, factor), variable in zip(factors.items(), terms.variables, strict=True):
        if isinstance(variable, Splines) and variable.knots is not None and factor.column == column:
            knots = variable.knots.tolist()
            for index, knot in enumerate(knots[1:-1], start=1):
                drag = _moving(text, knots, index)
                yield Rule(x=knot, dashed=True, color="muted")
                yield Handle(knot, y, drag, "d", color="fit")
                if len(knots) <= MOST_LABELED and viewport.x.scale != "date":
                    yield Text(knot, y, number(knot, 4), (0, 0.5), (10, 0), color="muted")


OVERLAY = Overlay(
    25,
    lambda scene: has_splines(scene) and picture_of(scene) in ("curve", "scores", "regions"),
    Layer(lambda context: knot_marks(context, shown_columns(context)[0]) if is_on_columns(context) else ()),
)
