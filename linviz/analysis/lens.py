"""A flat picture of many inputs: two of them, or their first two principal components."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.jobs import analysis
from linviz.analysis.requests import Sample
from linviz.analysis.rows import usable_rows
from linviz.analysis.slices import Placement, Slice, input_names
from linviz.analysis.training import training
from linviz.catalog.pca import decomposition
from linviz.core.arrays import Matrix, Vector
from linviz.core.features import Expansion
from linviz.core.pacing import checkpoint


class Lens(NamedTuple):
    """A linear map from inputs to the plot, and a way back for what is dragged there."""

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
    """The first two, kept by the model or not. One that the data lacks is all zeros."""

    lens: Lens
    deviations: Vector
    """The SD along each, on the design."""
    ratios: Vector
    """The share of the variance along each."""


def column_lens(at: Slice) -> Lens:
    picked = np.zeros((len(input_names(at.sample)), 2))
    picked[at.x, 0] = 1
    if at.y is not None:
        picked[at.y, 1] = 1
    return Lens(np.zeros(len(picked)), picked, picked.T)


@analysis
def principal_axes(sample: Sample, expansion: Expansion) -> PrincipalAxes:
    trained = training(sample, expansion)
    directions, variances = decomposition(trained.problem)
    lacking = max(2 - len(variances), 0)
    directions, leading = np.pad(directions[:2], ((0, lacking), (0, 0))), np.pad(variances[:2], (0, lacking))
    scale = trained.features.term_scaling.scale
    backward = directions * np.where(np.isinf(scale), 0, scale)
    lens = Lens(trained.inputs.mean(axis=0), (directions / scale).T, backward)
    return PrincipalAxes(lens, np.sqrt(leading), leading / (variances.sum() or 1))


@analysis
def on_components(sample: Sample, expansion: Expansion) -> Placement:
    rows, lens = usable_rows(sample), principal_axes(sample, expansion).lens
    checkpoint(6.0 * rows.inputs.size)
    x, y = lens.show(rows.inputs).T
    return Placement(x, y, rows.target, rows.ids, rows.sets)


@analysis
def on_first_component(at: Slice, expansion: Expansion) -> Matrix:
    """Where each row lands when it is projected onto the first component, as a picture of two inputs shows it."""
    lens, columns = principal_axes(at.sample, expansion).lens, column_lens(at)
    return columns.show(lens.origin) + np.outer(on_components(at.sample, expansion).x, columns.show(lens.backward[0]))
