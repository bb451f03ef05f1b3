"""Scores, hinge losses and probabilities from a W and an x that the user has typed."""

import re
from typing import NamedTuple

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.numbers import count_of, full_number
from linviz.core.arrays import Matrix, Vector
from linviz.core.likelihood.cross_entropy import softmax
from linviz.core.margin_losses import hinge_loss

MOST_ENTRIES = 10
"""The most classes, and the most entries of x, that stay legible."""
LARGEST = 1e12


class TypedWeights(NamedTuple):
    classes: tuple[str, ...]
    matrix: Matrix
    """A row for each class."""


class ScoresAndLosses(NamedTuple):
    scores: Vector
    hinges: Vector
    """What each class adds to the multiclass hinge loss; the true one adds 0."""
    probabilities: Vector
    log_loss: float


def typed_numbers(text: str, name: str) -> Vector:
    """Parse a list of numbers. A comma separates only if a space follows it, since 0,5 could be one number."""
    values = []
    for word in re.sub(r"[\[\]()]|,(?=\s|$)", " ", text).split():
        try:
            values.append(float(word.replace("−", "-")))
        except ValueError:
            hint = "Put spaces between numbers, and write decimals with a point."
            raise Refusal(f"“{word[:20]}” in {name} is not a number. {hint}") from None
        if not abs(values[-1]) <= LARGEST:
            raise Refusal(f"The numbers in {name} must lie within ±{full_number(LARGEST)}.")
    if not 0 < len(values) <= MOST_ENTRIES:
        raise Refusal(f"Type from 1 to {MOST_ENTRIES} numbers for {name}.")
    return np.array(values)


def typed_weights(text: str) -> TypedWeights:
    """Parse W. Semicolons end its rows, and each may begin with its class's name and a colon."""
    parts = [row.rpartition(":") for row in text.split(";") if row.strip()]
    if not 2 <= len(parts) <= MOST_ENTRIES:
        raise Refusal(f"W needs a row for each of 2 to {MOST_ENTRIES} classes, as in “cat: 1 2; dog: 0 −1”.")
    classes = tuple(name.strip() or f"class {place}" for place, (name, _, _) in enumerate(parts, 1))
    if len(set(classes)) < len(classes):
        raise Refusal("Two rows of W have the same name.")
    rows = [typed_numbers(numbers, f"row {place} of W") for place, (_, _, numbers) in enumerate(parts, 1)]
    for place, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise Refusal(f"Row {place} of W has {count_of(len(row), 'number')}, but row 1 has {len(rows[0])}.")
    return TypedWeights(classes, np.array(rows))


def scores_and_losses(weights: Matrix, x: Vector, true: int, margin: float) -> ScoresAndLosses:
    if len(x) != weights.shape[1]:
        raise Refusal(f"x has {count_of(len(x), 'number')}, but each row of W has {weights.shape[1]}.")
    scores = weights @ x
    hinges = np.where(np.arange(len(scores)) == true, 0.0, hinge_loss(scores[true] - scores, margin))
    return ScoresAndLosses(scores, hinges, softmax(scores), float(np.logaddexp.reduce(scores - scores[true])))
