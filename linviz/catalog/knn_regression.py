"""k nearest neighbors for regression."""

from linviz.catalog.neighbor_model import NeighborModel
from linviz.catalog.parameters import Settings


class NeighborMean(NeighborModel):
    name = "knn-regression"
    title = "Nearest neighbors"
    task = "regression"
    order = 7
    summary = "Predicts the mean target of the k nearest training points."

    def formula(self, settings: Settings, classes: int) -> str:
        return r"\hat{y}(x) = \frac{1}{k} \sum_{i \in N_k(x)} y_i"


MODEL = NeighborMean()
