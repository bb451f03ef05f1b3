"""The k-nearest-neighbors classifier."""

from linviz.catalog.neighbor_model import neighbor_model
from linviz.core.neighbors import vote_shares

MODEL = neighbor_model(
    name="knn",
    task="classification",
    order=15,
    summary="Lets the k nearest training points vote.",
    formula=lambda settings, classes: r"\hat{y}(x) = \arg\max_c \sum_{i \in N_k(x)} [y_i = c]",
    probabilities=vote_shares,
)
