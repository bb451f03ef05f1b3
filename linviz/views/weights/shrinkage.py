"""Each coefficient against its least-squares value, over the curves that orthonormal columns follow."""

import math
from collections.abc import Iterator

import numpy as np

from linviz.analysis.weights.shrinkage import Unshrunk, penalty_prices, shrunk, unshrunk
from linviz.analysis.weights.term_colors import TERM_COLORS
from linviz.base.numbers import number
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Grip, Handle, Line, Mark, Note, Points, Rule, Text
from linviz.views.view import Context, Frame, Layer, View, model_of, option, penalty_power, subject_of

RULES = {2.0: ("ridge", "series0"), 1.0: ("soft", "series2"), 0.0: ("hard", "series3")}
"""The name and color of each thresholding rule, by its penalty's exponent."""
MOST_NAMES = 12
OTHER_RULES: Parameter[bool] = Parameter(
    "other-rules", "Other penalties", "switch", True, "The curves of ridge, lasso and best subset, all at this λ."
)


def _unshrunk(context: Context) -> Unshrunk:
    return unshrunk(context.request.exact.across(LAMBDA))


def _frame(context: Context) -> Frame:
    reach = 1.15 * float(np.abs(_unshrunk(context).weights).max()) or 1.0
    x, y = Axis("least-squares coefficient", -reach, reach), Axis("after the penalty", -reach, reach)
    request, scene = context.request, context.scene
    key = subject_of(scene), scene.data.recipe, scene.data.split, request.across(LAMBDA).settings
    return Frame(f"Shrinkage at λ = {number(request.settings[LAMBDA])}", x, y, key)


def _rule(power: float, lam: float, reach: float) -> tuple[Vector, Vector]:
    if power == 0:
        edge = math.sqrt(2 * lam)
        far = max(reach, edge)
        x = np.array([-far, -edge, np.nan, -edge, edge, np.nan, edge, far])
        return x, x * np.array([1, 1, 1, 0, 0, 1, 1, 1])
    return _mixed_rule(*((lam, 0.0) if power == 1 else (0.0, lam / 2)), reach)


def _mixed_rule(absolute: float, squared: float, reach: float) -> tuple[Vector, Vector]:
    x = np.array([-reach, -min(absolute, reach), min(absolute, reach), reach])
    return x, shrunk(x, absolute, squared)


def _curves(context: Context) -> Iterator[Mark]:
    length, settings, axis = _unshrunk(context).squared_length, context.request.settings, context.viewport.x
    own, reach = penalty_power(context.scene), max(-axis.low, axis.high)
    yield Rule(x=0, color="faint")
    yield Line([-reach, reach], [-reach, reach], 1.0, True, color="muted")
    for power, (name, color) in RULES.items():
        if power != own and not option(context.scene, OTHER_RULES):
            continue
        x, y = _rule(power, settings[LAMBDA] / length, reach)
        yield Line(x, y, 3.0 if power == own else 1.5, color="fit" if power == own else color, label=name)
    if own is None:
        absolute, squared = penalty_prices(context.request.exact)
        yield Line(*_mixed_rule(absolute / length, squared / length, reach), 3.0, color="fit", label="mixed")


def _handle(context: Context) -> Iterator[Mark]:
    """The handle for λ: at the curve's threshold or, for ridge, near its end."""
    length, settings, reach = _unshrunk(context).squared_length, context.request.settings, context.viewport.x.high
    power, lam, far = penalty_power(context.scene), settings[LAMBDA] / length, 0.95 * reach

    def drag(scene: Scene, grip: Grip) -> Scene:
        threshold = max(grip.x, 0.0)
        wanted = far / min(max(grip.y, far / 1000), far) - 1 if power == 2 else threshold if power else threshold**2 / 2
        return set_value(scene, LAMBDA, float(f"{min(wanted * length, LAMBDA.high):.3g}"))

    if power == 2:
        yield Handle(far, far / (1 + lam), drag, color="fit", size=13)
    elif power is not None:
        yield Handle(min(lam if power else math.sqrt(2 * lam), far), 0, drag, color="fit", size=13)


def _coefficients(context: Context) -> Iterator[Mark]:
    before, viewport = _unshrunk(context), context.viewport
    after: Vector = context.source.result().weights[-len(before.weights) :]
    ranked = np.argsort(-np.abs(before.weights))
    named = ranked[: min(MOST_NAMES, int(viewport.width / 70))]
    colored = ranked if len(ranked) <= TERM_COLORS else named
    if len(others := ranked[len(colored) :]):
        yield Points(before.weights[others], after[others], size=9 if len(after) <= 50 else 5, color="faint")
    yield from (Points([before.weights[at]], [after[at]], color=before.colors[at]) for at in sorted(colored))
    for index in named:
        side = 1 if before.weights[index] >= 0 else -1
        anchor, offset = (0.5 - side / 2, 0.5 - side / 2), (5 * side, 4 * side)
        yield Text(before.weights[index], after[index], before.names[index], anchor, offset, color=before.colors[index])


def _caveat(context: Context) -> Iterator[Mark]:
    before = _unshrunk(context)
    scaled = "" if math.isclose(before.squared_length, 1) else f"λ/{number(before.squared_length)}"
    if not (before.is_perpendicular and before.is_even):
        yield Note("The columns are not orthonormal, so the points stray from the curves.")
    elif scaled:
        yield Note(f"The columns are perpendicular, but not of length 1: λ acts as {scaled}.")
    if scaled:
        yield Text(0, 1, f"curves at {scaled}", (0, 0), (6, 4), in_frame=(True, True), color="muted")


VIEW = View(
    "shrinkage",
    "Shrinkage",
    "Ridge scales each coefficient down, the lasso moves each toward zero by λ, and best subset keeps or drops it.",
    lambda scene: model_of(scene).loss is SQUARED and model_of(scene).penalty,
    _frame,
    (Layer(_curves), Layer(_handle, transient=True), Layer(_coefficients), Layer(_caveat)),
    lambda scene: [OTHER_RULES],
)
