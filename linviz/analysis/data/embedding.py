"""Projects many inputs onto a plane: two of them, or their first two principal components."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import RowPositions, Slice, input_names
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import training
from linviz.base.pacing import checkpoint
from linviz.catalog.models.pca import decomposition
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.features import Expansion
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample


class Embedding(NamedTuple):
    """A linear map from inputs, or a formula's columns, to the plot, and a way back for what is dragged there."""

    origin: Vector
    forward: Matrix
    """A row per input and a column per axis."""
    backward: Matrix
    """The change of the inputs for one unit along each axis."""

    def show(self, inputs: Matrix) -> Matrix:
        return (inputs - self.origin) @ self.forward

    def moved(self, point: Vector, x: float, y: float) -> Vector:
        """The point after a drag to (x, y). What the picture does not show of it stays as it is."""
        return np.asarray(point + (np.array([x, y]) - self.show(point)) @ self.backward)


class PrincipalAxes(NamedTuple):
    """The first two principal components, whether or not the model keeps them. A missing one is all zeros."""

    embedding: Embedding
    deviations: Vector
    """The SD along each, on the design."""
    ratios: Vector
    """The share of the variance along each."""


def column_embedding(at: Slice) -> Embedding:
    picked = np.zeros((len(input_names(at.sample)), 2))
    picked[at.x, 0] = 1
    if at.y is not None:
        picked[at.y, 1] = 1
    return Embedding(np.zeros(len(picked)), picked, picked.T)


@analysis
def principal_axes(sample: Sample, expansion: Expansion) -> PrincipalAxes:
    trained = training(sample, expansion)
    directions, variances = decomposition(trained.problem)
    lacking = max(2 - len(variances), 0)
    directions, leading = np.pad(directions[:2], ((0, lacking), (0, 0))), np.pad(variances[:2], (0, lacking))
    scale = trained.features.term_scaling.scale
    backward = directions * np.where(np.isinf(scale), 0, scale)
    embedding = Embedding(trained.features.terms.expand(trained.inputs).mean(axis=0), (directions / scale).T, backward)
    return PrincipalAxes(embedding, np.sqrt(leading), leading / (variances.sum() or 1))


@analysis
def on_components(sample: Sample, expansion: Expansion) -> RowPositions:
    rows, embedding = usable_rows(sample), principal_axes(sample, expansion).embedding
    checkpoint(6.0 * rows.inputs.size)
    x, y = embedding.show(training(sample, expansion).features.terms.expand(rows.inputs)).T
    return RowPositions(x, y, rows.target, rows.ids, rows.sets)


@analysis
def on_first_component(at: Slice, expansion: Expansion) -> Matrix:
    """Where each row lands when it is projected onto the first component, as a picture of two inputs shows it."""
    embedding, columns = principal_axes(at.sample, expansion).embedding, column_embedding(at)
    return columns.show(embedding.origin) + np.outer(
        on_components(at.sample, expansion).x, columns.show(embedding.backward[0])
    )
