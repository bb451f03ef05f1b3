"""With a score for each of two classes only their difference decides, so that is what people are shown."""

from collections.abc import Callable, Sequence

import numpy as np

from linviz.core.arrays import Array


def shows_difference(vectors: Sequence[str], classes: Sequence[str]) -> bool:
    return len(vectors) == len(classes) == 2


def shown_weights(weights: Array, classes: Sequence[str]) -> Array:
    """A classifier's last axis runs over its weight vectors. The positive class is the second."""
    return np.diff(weights) if len(classes) == weights.shape[-1] == 2 else weights


def shown_vectors(vectors: Sequence[str], classes: Sequence[str]) -> tuple[str, ...]:
    return (f"{vectors[1]} against {vectors[0]}",) if shows_difference(vectors, classes) else tuple(vectors)


def score_names(vectors: Sequence[str], classes: Sequence[str], spell: Callable[[str], str]) -> tuple[str, ...]:
    scores = tuple(f"score({spell(name)})" for name in vectors)
    return (f"{scores[1]} − {scores[0]}",) if shows_difference(vectors, classes) else scores
