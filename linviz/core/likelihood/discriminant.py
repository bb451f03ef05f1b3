"""Discriminant analysis: Gaussian classes, with the training shares as priors.

See Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, §4.3.
"""

from dataclasses import dataclass

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.linalg.row_space import column_means
from linviz.core.unsupervised.pca import principal_spreads

FLAT = 1e-9
"""Along a direction with less than this share of the overall SD, a spread is rounding and a covariance singular."""
FALLBACK_SD = 0.01
"""The SD that such a direction gets instead, as a share of the overall one, so that the density stays finite."""


def class_moments(points: Matrix, labels: Indices, pooled: bool) -> list[tuple[Vector, Matrix]]:
    """Each class's mean, with a matrix D whose DᵀD is its covariance: pooled over n − K, or its own over n_class − 1.

    The covariance itself is not formed, because that would square its condition.
    """
    checkpoint(8.0 * points.size)
    counts = np.bincount(labels)
    means = np.array([column_means(points[labels == label]) for label in range(len(counts))])
    deviations = points - means[labels]
    if pooled:
        shared = deviations / np.sqrt(max(len(points) - len(counts), 1))
        return [(mean, shared) for mean in means]
    return [(mean, deviations[labels == at] / np.sqrt(max(counts[at] - 1, 1))) for at, mean in enumerate(means)]


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Vector
    whitening: Matrix
    """W with WWᵀ = Σ⁻¹."""
    log_peak: float
    """log prior − ½ log |Σ|."""
    is_singular: bool


@dataclass(frozen=True, eq=False)
class Discriminant:
    """The classes, in coordinates in which all rows together have mean 0 and covariance I.

    No probability depends on the coordinates. In these, a column that repeats others has dropped out.
    """

    center: Vector
    sphering: Matrix
    classes: list[Gaussian]

    def __call__(self, points: Matrix) -> Matrix:
        """For each class, the log of its prior times its density, but for a constant."""
        checkpoint(2.0 * len(points) * (self.sphering.size + 5) * len(self.classes))
        sphered = (points - self.center) @ self.sphering
        return np.column_stack(
            [one.log_peak - np.square((sphered - one.mean) @ one.whitening).sum(axis=1) / 2 for one in self.classes]
        )

    def linear_weights(self) -> Matrix:
        """With one covariance the squares cancel. What is left is, for each class, an intercept and then slopes."""
        whitening = self.classes[0].whitening
        means = np.array([one.mean for one in self.classes]) @ whitening
        slopes = self.sphering @ whitening @ means.T
        log_peaks = np.array([one.log_peak for one in self.classes])
        log_priors = log_peaks - np.logaddexp.reduce(log_peaks)
        return np.vstack([log_priors - np.square(means).sum(axis=1) / 2 - self.center @ slopes, slopes])


def discriminant(points: Matrix, labels: Indices, *, pooled: bool) -> Discriminant:
    center = column_means(points)
    overall = (points - center) / np.sqrt(len(points))
    scales = np.linalg.norm(overall, axis=0)
    scales[scales == 0] = np.inf
    spreads, axes = principal_spreads(overall / scales)
    sphering = axes[:, spreads > FLAT] / spreads[spreads > FLAT] / scales[:, None]
    moments = class_moments((points - center) @ sphering, labels, pooled)
    classes: list[Gaussian] = []
    for (mean, deviations), count in zip(moments, np.bincount(labels), strict=True):
        if not (pooled and classes):
            # Rows of zeros make the SVD list the directions that a small class lacks.
            lacking = max(len(mean) - len(deviations), 0)
            spreads, axes = principal_spreads(np.pad(deviations, ((0, lacking), (0, 0))))
            is_flat = spreads <= FLAT
            spreads[is_flat] = FALLBACK_SD
            whitening = axes / spreads
        log_peak = float(np.log(count / len(points)) - np.log(spreads).sum())
        classes.append(Gaussian(mean, whitening, log_peak, bool(is_flat.any())))
    return Discriminant(center, sphering, classes)
