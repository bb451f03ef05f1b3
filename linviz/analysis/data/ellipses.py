"""The Gaussian that discriminant analysis fits to each class, as seen in a plane."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.rows import usable_rows
from linviz.core.arrays import Matrix, Vector
from linviz.core.likelihood.discriminant import class_moments
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

COVERAGE = 0.95
RADIUS = np.sqrt(-2 * np.log(1 - COVERAGE))
"""In two dimensions the squared Mahalanobis distance is χ² with 2 degrees of freedom, an exponential."""
ANGLES = np.linspace(0, 2 * np.pi, 97)


class Ellipse(NamedTuple):
    label: str
    mean: Vector
    outline: Matrix


@analysis
def class_ellipses(placer: Job, sample: Sample, pooled: bool) -> list[Ellipse]:
    """Each class's 95% ellipse. The positions that `placer` yields must be linear in the inputs."""
    rows = usable_rows(sample)
    placed: RowPositions = placer.result()
    train = rows.of_set(TRAIN)
    present, labels = np.unique(rows.target[train], return_inverse=True)
    if not len(train):
        return []
    points, ellipses = np.column_stack([placed.x[train], placed.y[train]]), []
    circle = RADIUS * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    for label, (mean, deviations) in zip(present, class_moments(points, labels, pooled), strict=True):
        root = np.asarray(np.linalg.qr(deviations, mode="r"))
        ellipses.append(Ellipse(rows.labels[int(label)], mean, mean + circle[:, : len(root)] @ root))
    return ellipses
