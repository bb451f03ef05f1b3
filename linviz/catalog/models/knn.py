"""The k-nearest-neighbors classifier."""

import numpy as np

from linviz.catalog.abilities.probabilities import Probabilities
from linviz.catalog.abilities.thresholds import THRESHOLD, Threshold
from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.families.neighbors import METRIC, NEIGHBORS, neighbor_model
from linviz.core.neighbors.knn import TIE_BREAK, vote_shares

# The half tie-break keeps a share that equals the threshold from passing it by rounding, and still lets a tied vote go
# to the nearest at 0.5.
ON_VOTES = Threshold(
    THRESHOLD, "probability", lambda scores: vote_shares(scores)[..., 1], lambda share: 2 * share - 1 + TIE_BREAK / 2
)

MODEL = neighbor_model(
    name="knn",
    task="classification",
    order=15,
    summary="Lets the k nearest training points vote.",
    latex=lambda settings, classes: r"\hat{y}(x) = \arg\max_c \sum_{i \in N_k(x)} [y_i = c]",
    parameters=(NEIGHBORS, METRIC, THRESHOLD, OPTIONAL_STANDARDIZE),
    probabilities=Probabilities(vote_shares, lambda scores: np.log(vote_shares(scores))),
    threshold=ON_VOTES,
)
