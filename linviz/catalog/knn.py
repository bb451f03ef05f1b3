"""The k-nearest-neighbors classifier."""

from linviz.catalog.neighbor_model import NeighborModel
from linviz.catalog.parameters import Settings
from linviz.core.arrays import Matrix
from linviz.core.neighbors import vote_shares


class NeighborVote(NeighborModel):
    name = "knn"
    title = "Nearest neighbors"
    task = "classification"
    order = 15
    summary = "Lets the k nearest training points vote."
    gives_probabilities = True

    def formula(self, settings: Settings, classes: int) -> str:
        return r"\hat{y}(x) = \arg\max_c \sum_{i \in N_k(x)} [y_i = c]"

    def probabilities(self, scores: Matrix) -> Matrix:
        return vote_shares(scores)


MODEL = NeighborVote()
