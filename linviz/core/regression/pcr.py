"""Principal components regression."""

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.linalg.factoring import singular_directions
from linviz.core.linalg.reduction import Reduction


def pcr_path(design: Matrix, target: Vector, free_intercept: bool) -> Matrix:
    """Minimize ½‖y − Xβ‖² over the span of the first k principal components; a row of weights for k = 0 to the rank.

    The components are uncorrelated, so each adds its own simple regression and leaves the others' alone
    (Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, §3.5.1).
    """
    reduced = Reduction(design, target, free_intercept)
    coordinates, singular, components = singular_directions(reduced.design, reduced.target)
    additions = (coordinates / singular)[:, None] * components
    return reduced.restore(np.cumsum(np.pad(additions, ((1, 0), (0, 0))), axis=0))
