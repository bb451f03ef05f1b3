"""The Gaussian that discriminant analysis fits to each class, as seen over two inputs."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice
from linviz.analysis.fitting.rows import usable_rows
from linviz.core.arrays import Matrix, Vector
from linviz.core.discriminant import class_moments
from linviz.jobs.job import analysis
from linviz.scene.table import TRAIN

COVERAGE = 0.95
RADIUS = np.sqrt(-2 * np.log(1 - COVERAGE))
"""In two dimensions the squared Mahalanobis distance is χ² with 2 degrees of freedom, an exponential."""
ANGLES = np.linspace(0, 2 * np.pi, 97)


class Ellipse(NamedTuple):
    label: str
    mean: Vector
    outline: Matrix


@analysis
def class_ellipses(at: Slice, pooled: bool) -> list[Ellipse]:
    rows = usable_rows(at.sample)
    train = rows.of_set(TRAIN)
    present, labels = np.unique(rows.target[train], return_inverse=True)
    if not len(train):
        return []
    points, ellipses = rows.inputs[np.ix_(train, np.array([at.x, int(at.y or 0)]))], []
    circle = RADIUS * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    for label, (mean, deviations) in zip(present, class_moments(points, labels, pooled), strict=True):
        root = np.asarray(np.linalg.qr(deviations, mode="r"))
        ellipses.append(Ellipse(rows.labels[int(label)], mean, mean + circle[:, : len(root)] @ root))
    return ellipses
