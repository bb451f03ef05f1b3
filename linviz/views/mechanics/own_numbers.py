"""A worked example of a linear classifier, on a W and an x that the user types."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.mechanics.typed_scores import scores_and_losses, typed_numbers, typed_weights
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.scene import Scene
from linviz.views.marks import Block, Mark, Note, Sheet
from linviz.views.parts.captions import shortened, two_decimals
from linviz.views.view import Context, Frame, Layer, Variant, option

OWN: Parameter[bool] = Parameter(
    "own-numbers", "My own W and x", "switch", False, "Type a W and an x, and see the scores and the losses."
)
WEIGHTS: Parameter[str] = Parameter(
    "own-w",
    "W",
    "text",
    "cat: 0.2 -0.5 -0.1; dog: 0.5 0.1 -0.3; bird: -0.4 0.3 0.4",
    "A row for each class: its name and a colon if you like, then numbers with spaces between, then a semicolon.",
)
INPUT: Parameter[str] = Parameter(
    "own-x", "x", "text", "1 2 1", "A number for each column of W. End it in 1 to make the last column the bias."
)
TRUE_CLASS: Parameter[str] = Parameter("own-class", "True class", "choice", "", "The class that x really has.")


def _true_class(classes: tuple[str, ...]) -> Parameter[str]:
    return replace(TRUE_CLASS, default=classes[1], choices=tuple((name, name) for name in classes))


def _options(scene: Scene) -> list[Parameter[Value]]:
    try:
        return [WEIGHTS, INPUT, _true_class(typed_weights(option(scene, WEIGHTS)).classes)]
    except Refusal:
        return [WEIGHTS, INPUT]  # the plot says what is wrong


def _blocks(context: Context) -> list[Block]:
    scene, model = context.scene, context.model
    (classes, weights), x = typed_weights(option(scene, WEIGHTS)), typed_numbers(option(scene, INPUT), "x")
    true = classes.index(option(scene, _true_class(classes)))
    margin = context.request.settings[model.margin.width] if model.margin else 1.0
    found = scores_and_losses(weights, x, true, margin)
    powers = np.exp(found.scores)
    columns = {
        "s = Wx": [two_decimals(score) for score in found.scores],
        "hinge": ["–" if place == true else two_decimals(cost) for place, cost in enumerate(found.hinges)],
        "exp(s)": [two_decimals(power) for power in powers],
        "P": [two_decimals(share) for share in found.probabilities],
    }
    if model.margin or not np.isfinite(powers).all():
        del columns["exp(s)"]
    names = [shortened(name, 10) for name in classes]
    losses = [
        ["hinge", two_decimals(found.hinges.sum())],
        [f"−log P({names[true]})", two_decimals(found.log_loss)],
    ]
    if model.margin:  # an SVM has no probabilities
        del columns["P"], losses[1]
    return [
        Block("W", [[number(weight, 4) for weight in row] for row in weights], True, lit_row=true, is_given=True),
        Block("x", [[number(value, 4)] for value in x], True, is_given=True),
        Block(
            f"the true class is {names[true]}",
            [["", *columns], *zip(names, *columns.values(), strict=True)],
            has_names=True,
            lit_row=true + 1,
        ),
        Block(f"losses, at margin {number(margin)}", losses, color="fit"),
    ]


def _sheet(context: Context) -> Iterator[Mark]:
    try:
        yield Sheet(_blocks(context))
    except Refusal as refusal:
        yield Note(str(refusal), central=True)


OWN_NUMBERS = Variant(OWN, lambda context: Frame("From W and x to the losses"), (Layer(_sheet),), options=_options)
