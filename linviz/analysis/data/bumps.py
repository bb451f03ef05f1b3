"""What one training row adds to a kernel model."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.contributions import row_weights
from linviz.analysis.data.slices import Slice
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.core.arrays import Array, Vector
from linviz.core.design.features import Features
from linviz.core.kernel import Bumps, gaussian
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import TRAIN


class Bump(NamedTuple):
    """A classifier's is the one in the score of the row's own class."""

    inputs: Vector
    label: int
    intercept: float
    height: float
    gamma: float
    features: Features

    def shape(self, at: Slice, x: Array, y: Array | None = None) -> Array:
        """The kernel, from 0 to 1, with the inputs that are not plotted held at the row's own."""
        inputs = np.tile(self.inputs, (x.size, 1))
        inputs[:, at.x] = x.ravel()
        if y is not None:
            inputs[:, at.y] = y.ravel()
        design = self.features.design
        return gaussian(design(inputs), design(self.inputs[None]), self.gamma).reshape(x.shape)


@analysis
def row_bump(source: Job, request: FitRequest, row_id: int) -> Bump | str:
    """The row's bump, or why it has none."""
    solution: Solution = source.result()
    rows, trained, fitted = usable_rows(request.sample), training_for(request), solution.predictor
    assert request.model.landmarks
    assert isinstance(fitted, Bumps)
    is_row, landmarks = rows.ids[rows.of_set(TRAIN)] == row_id, request.model.landmarks(trained.problem)
    if not is_row[landmarks].any():
        return "not a landmark" if is_row.any() else "not a training point"
    if request.model.margin and len(landmarks) == len(is_row) and not row_weights(source, request)[is_row].any():
        return "not a support vector"
    row, weights = is_row.argmax(), fitted.weights[[0, 1 + is_row[landmarks].argmax()]]
    intercept, height = weights[:, trained.problem.labels[row]] if solution.classes else weights
    label = int(rows.target[rows.of_set(TRAIN)[row]]) if solution.classes else 0
    return Bump(trained.inputs[row], label, float(intercept), float(height), fitted.gamma, solution.features)
