"""How well one number tells two classes apart, at every threshold at once."""

import math
from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Indices, Mask, Vector

TIE = 1e-13
"""Values that differ by less than this share differ by rounding, as those of identical rows may."""


class Ranking(NamedTuple):
    """Entry i of the counts is for a threshold that just the first i of the `values` exceed."""

    values: Vector
    """Descending, and distinct unless they are probabilities that have rounded alike."""
    true_positives: Indices
    false_positives: Indices

    @property
    def positives(self) -> int:
        return int(self.true_positives[-1])

    @property
    def negatives(self) -> int:
        return int(self.false_positives[-1])

    @property
    def auc(self) -> float:
        """The chance that a positive outranks a negative. The trapezoids count a tie as half."""
        pairs = self.positives * self.negatives
        return float(np.trapezoid(self.true_positives, self.false_positives)) / pairs if pairs else math.nan

    def place_of(self, threshold: float) -> int:
        return int(np.count_nonzero(self.values > threshold))

    def threshold_at(self, place: int) -> float:
        """The number with the fewest decimals that leads to this entry."""
        high = float(self.values[place - 1]) if place else float(self.values[0]) + 1
        low = float(self.values[place]) if place < len(self.values) else high - 1
        rounded = (round((low + high) / 2, decimals) + 0.0 for decimals in range(1, 17))
        return next((value for value in rounded if low < value < high), (low + high) / 2)


def rank(values: Vector, is_positive: Mask, log_odds: Vector | None = None) -> Ranking:
    """Probabilities are ranked by their `log_odds`, which still differ where they have rounded to 0 or 1."""
    keys, unit = (values, 0.0) if log_odds is None else (log_odds, 1.0)
    order = np.argsort(-keys)
    ordered = keys[order]
    is_new = np.ones(len(values), dtype=bool)
    is_new[1:] = ordered[:-1] - ordered[1:] > TIE * (unit + np.abs(ordered[1:]))
    above = np.append(np.flatnonzero(is_new), len(values))
    true_positives = np.append(0, np.cumsum(is_positive[order]))[above]
    return Ranking(values[order[is_new]], true_positives, above - true_positives)
