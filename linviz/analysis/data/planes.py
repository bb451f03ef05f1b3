"""The planes that a classifier of many features is drawn in, where no two columns will do."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.agreement import agreement_of, checked_outputs, checked_rows
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.directions import discriminant_directions, principal_directions, widest_remaining
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample

MOST_FACTORED_CELLS, FEWEST_FACTORED_ROWS = 500_000, 300


class ScorePlane(NamedTuple):
    """The classes' scores at (x, y) are origin + x·across + y·up. `across` and `up` are at right angles."""

    origin: tuple[float, ...]
    across: tuple[float, ...]
    up: tuple[float, ...]

    def outputs(self, x: Vector, y: Vector) -> Matrix:
        return np.asarray(self.origin + np.outer(x, self.across) + np.outer(y, self.up))

    def place(self, outputs: Array) -> tuple[Vector, Vector]:
        """Adding one number to all of a row's scores changes no answer, and so does not move the row."""
        axes = np.array([self.across, self.up])
        axes -= axes.mean(axis=1, keepdims=True)
        squares = (axes**2).sum(axis=1)
        x, y = ((outputs - self.origin) @ axes.T / np.where(squares, squares, 1)).T
        return x, y


def _finite_outputs(source: Job, sample: Sample) -> Matrix:
    outputs = checked_outputs(source, sample)
    if not np.abs(outputs).max() < 1e100:
        raise Refusal("The scores have grown too large to draw. Lower the step size.")
    return outputs


@analysis
def _score_directions(source: Job, sample: Sample) -> Matrix:
    outputs = _finite_outputs(source, sample)
    if outputs.shape[1] == 3:
        return contrasts(3).T * [-1, 1]  # the first class lies to the left, and the third below
    return principal_directions(outputs - outputs.mean(axis=1, keepdims=True), 2)


@analysis
def score_plane(source: Job, reference: Job, sample: Sample) -> ScorePlane:
    """The directions are those of the solution that `reference` yields, so that they hold still while a knob turns."""
    solution: Solution = source.result()
    outputs, threshold = _finite_outputs(source, sample), solution.model.threshold
    if outputs.shape[1] == 2:
        # The horizontal axis is what the threshold acts on: the model's own score, or else the log-odds.
        first = outputs[0]
        x = threshold.measure(first) if threshold and threshold.quantity == "score" else first[1] - first[0]
        return ScorePlane((float(first[0]), float(first[1] - x)), (0.0, 1.0), (0.0, 0.0))
    directions, centered = _score_directions(reference, sample), outputs - outputs.mean(axis=1, keepdims=True)
    origin = np.zeros(3) if outputs.shape[1] == 3 else centered.mean(axis=0)
    # In units of the scores' own size, or λ would shrink the cloud to a dot or throw it out of the plot.
    size = np.sqrt(np.mean(((centered - origin) @ directions) ** 2)) or 1.0
    return ScorePlane(*(tuple(vector.tolist()) for vector in (origin, *(size * directions.T))))


@analysis
def score_agreement(source: Job, reference: Job, sample: Sample) -> float:
    if len(source.result().label_indices) <= 3:
        return 1.0  # a plane holds all the differences between three scores
    plane = score_plane(source, reference, sample)
    return agreement_of(source, sample, plane.outputs(*plane.place(checked_outputs(source, sample))))


def _rows_to_factorize(width: int) -> slice:
    return slice(max(MOST_FACTORED_CELLS // max(width, 1), FEWEST_FACTORED_ROWS))


@analysis
def _residual_component(source: Job, sample: Sample) -> Vector:
    """Each row's score on the design's first principal component after the two-class score is removed."""
    features, inputs = source.result().features, usable_rows(sample).inputs
    some = _rows_to_factorize(width := len(features.term_scaling.scale))
    checkpoint(8.0 * len(inputs) * width)
    design, outputs = features.design(checked_rows(sample)[0][some]), _finite_outputs(source, sample)[some]
    weights = widest_remaining(design, outputs[:, 1] - outputs[:, 0])
    return np.asarray(features.design(inputs) @ weights - design.mean(axis=0) @ weights)


@analysis
def in_score_plane(source: Job, reference: Job, sample: Sample) -> RowPositions:
    rows, plane = usable_rows(sample), score_plane(source, reference, sample)
    x, y = plane.place(source.result().outputs(rows.inputs))
    y = _residual_component(reference, sample) if len(plane.origin) == 2 else y
    return RowPositions(x, y, rows.target, rows.ids, rows.sets)


@analysis
def in_discriminant_plane(sample: Sample) -> RowPositions:
    """The rows on Fisher's first two discriminant directions, which depend on no model."""
    rows = usable_rows(sample)
    inputs, labels = (values[_rows_to_factorize(rows.inputs.shape[1])] for values in checked_rows(sample))
    if not len(inputs):
        raise Refusal("There are no rows to train on.")
    checkpoint(4.0 * rows.inputs.size)
    means, scale = inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), np.inf)
    directions = discriminant_directions((inputs - means) / scale, labels) / scale[:, None]
    x, y = ((rows.inputs - means) @ directions).T
    return RowPositions(x, y, rows.target, rows.ids, rows.sets)
