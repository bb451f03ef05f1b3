"""k nearest neighbors for regression."""

from linviz.catalog.families.neighbors import neighbor_model

MODEL = neighbor_model(
    name="knn-regression",
    task="regression",
    order=7,
    summary="Predicts the mean target of the k nearest training points.",
    latex=lambda settings, classes: r"\hat{y}(x) = \frac{1}{k} \sum_{i \in N_k(x)} y_i",
)
