"""The mathematics: arrays in, arrays out.

The names in `__all__` are public, for use in a notebook. The modules of this package are not, and may change.
"""

from linviz.core.library import (
    fit_best_subset,
    fit_elastic_net,
    fit_kmeans,
    fit_lasso,
    fit_least_squares,
    fit_logistic,
    fit_pca,
    fit_ridge,
    fit_robust,
    fit_softmax,
    fit_svm,
)

__all__ = [
    "fit_best_subset",
    "fit_elastic_net",
    "fit_kmeans",
    "fit_lasso",
    "fit_least_squares",
    "fit_logistic",
    "fit_pca",
    "fit_ridge",
    "fit_robust",
    "fit_softmax",
    "fit_svm",
]
