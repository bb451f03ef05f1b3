"""A classifier's probabilities, from its predictor's scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linviz.core.arrays import Array, Mask
from linviz.core.likelihood.cross_entropy import log_softmax, softmax


@dataclass(frozen=True)
class Probabilities:
    """The classes lie along the last axis."""

    of_scores: Callable[[Array], Array]
    logarithms: Callable[[Array], Array]
    """Also of the scores, since a probability can underflow where its logarithm is an ordinary number."""
    from_likelihood: bool = False
    """Whether the model is fitted by likelihood, which makes log loss its usual score."""

    def __call__(self, scores: Array) -> Array:
        return self.of_scores(scores)

    def log_losses(self, scores: Array, is_correct: Mask) -> Array:
        """−log P(correct). It is infinite for a row whose class the fit never saw."""
        # Stored class by class, since numpy is slow to reduce along a short last axis.
        scores = np.moveaxis(np.moveaxis(scores, -1, 0).copy(), 0, -1)
        is_correct = np.asfortranarray(is_correct)
        return np.asarray(0.0 - self.logarithms(scores).max(axis=-1, where=is_correct, initial=-np.inf))


SOFTMAX = Probabilities(softmax, log_softmax, from_likelihood=True)
