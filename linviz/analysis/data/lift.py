"""A score as a flat part plus a height, so that a curved fit is a plane over the inputs and that height."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice, contour_lines, grid_over, inputs_on
from linviz.analysis.data.space import LINEARITY_TOLERANCE, Cloud, Space, cloud
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.generators import Limits

PROBES = 24
CURVE_POINTS, GRID_SIDE = 200, 61


class Lifting(NamedTuple):
    source: Job
    request: FitRequest
    space: Space
    """With one input for a regression, and two for a classifier."""
    pair: tuple[int, ...]
    """The score is the second of these classes' less the first's. Empty for a regression."""
    by_score: bool
    """Whether the height is the whole score, rather than its curved terms."""


class Lift(NamedTuple):
    rows: Cloud
    """Its points are (x, height, target) for a regression, and (x, y, height) for a classifier."""
    middle: Vector
    flat: Vector
    """The score less the height: its value at `middle`, and its slopes."""
    is_curved: bool

    def flat_part(self, places: Array) -> Array:
        return np.asarray(self.flat[0] + (places - self.middle) @ self.flat[1:])


def _inputs(lifting: Lifting, places: Matrix) -> Matrix:
    return inputs_on(Slice(lifting.space.sample, *lifting.space.inputs), *places.T)


def _score(lifting: Lifting, outputs: Array) -> Vector:
    """A classifier's is 0 on the boundary, wherever its threshold is."""
    if not lifting.pair:
        return outputs
    scores = lifting.source.result().deciding(outputs)
    return np.asarray(scores[:, lifting.pair[1]] - scores[:, lifting.pair[0]])


def _flat_part(lifting: Lifting, middle: Vector, half: Vector) -> tuple[Vector, bool]:
    """The score of the terms that are straight along the plotted inputs, and whether there are any others.

    A term counts as straight if a plane fits it at random places, which serves every basis and formula alike.
    """
    solution: Solution = lifting.source.result()
    probes = np.random.default_rng(0).uniform(-1, 1, (PROBES, len(middle)))
    plane = np.column_stack([np.ones(PROBES), probes])
    checkpoint(200.0 * PROBES * len(solution.features.term_scaling.scale))
    terms, fitting = solution.features.terms.expand(_inputs(lifting, middle + half * probes)), np.linalg.pinv(plane)
    is_straight = np.abs(terms - plane @ (fitting @ terms)).max(axis=0) <= LINEARITY_TOLERANCE * np.abs(terms).max(
        axis=0
    )
    predictor = solution.model.predictor(training_for(lifting.request).problem, solution.settings, solution.weights)
    outputs = predictor(solution.features.design_of_terms(np.where(is_straight, terms, 0)))
    return fitting @ _score(lifting, outputs) / np.append(1, half), not is_straight.all()


@analysis
def lift(lifting: Lifting) -> Lift:
    """A row's height is its own score less the flat part, so any further features count toward it."""
    solution: Solution = lifting.source.result()
    shown = cloud(lifting.space)
    inputs = usable_rows(lifting.space.sample).inputs[shown.rows]
    places, scores = inputs[:, lifting.space.inputs], _score(lifting, solution.outputs(inputs))
    kept = np.isfinite(scores)
    if lifting.pair:
        kept &= np.isin(shown.target, solution.label_indices[list(lifting.pair)])
    if not kept.any():
        raise Refusal("The model gives these rows no score.")
    middle, half = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(places, axis=0) / 2
    flat, is_curved = np.zeros(len(middle) + 1), True
    if not lifting.by_score:
        flat, is_curved = _flat_part(lifting, middle, np.where(half > 0, half, 1))
    points = np.column_stack([places, scores - flat[0] - (places - middle) @ flat[1:]])
    points = points if lifting.pair else np.column_stack([points, shown.target])
    total = shown.total if shown.total > len(kept) else int(kept.sum())
    rows = Cloud(shown.rows[kept], points[kept], shown.ids[kept], shown.sets[kept], shown.target[kept], total)
    return Lift(rows, middle, flat, is_curved)


@analysis
def lifted_curve(lifting: Lifting, low: float, high: float) -> Matrix:
    """Points (x, height, prediction) along a regression's curve. They lie in one plane."""
    x = np.linspace(low, high, CURVE_POINTS)[:, None]
    predicted = lifting.source.result().outputs(_inputs(lifting, x))
    return np.column_stack([x, predicted - lift(lifting).flat_part(x), predicted])


@analysis
def lifted_boundary(lifting: Lifting, limits: Limits) -> tuple[Array, Matrix]:
    """The lifted floor as a grid of points, and the polylines in which the plane cuts it."""
    x, y = grid_over(limits, 1.0, GRID_SIDE**2)
    places = np.stack([x, y], axis=-1)
    outputs = lifting.source.result().outputs(_inputs(lifting, places.reshape(-1, 2)))
    scores, flat_part = _score(lifting, outputs).reshape(x.shape), lift(lifting).flat_part
    cut = contour_lines(x, y, scores, 0)
    return np.dstack([places, scores - flat_part(places)]), np.column_stack([cut, -flat_part(cut)])
