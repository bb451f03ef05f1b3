"""The rows and a fit in three dimensions, with any further inputs held at their training means."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import RowPositions, input_means
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.roles import sampled_rows
from linviz.scene.tables.table import TEST

MOST_POINTS = 2000
MESH_CELLS_PER_SIDE = 20
LINEARITY_TOLERANCE = 1e-7
"""Scores that miss a plane by more than this share of their range are not flat."""
Ranges = tuple[tuple[float, float], ...]


class Space(NamedTuple):
    sample: Sample
    inputs: tuple[int, ...]
    """Indices: two for a regression, whose target is the third axis, and three for a classifier."""
    test_revealed: bool


class Cloud(NamedTuple):
    """The visible rows, or a seeded sample if there are very many."""

    rows: Indices
    points: Matrix
    ids: Vector
    sets: Vector
    target: Vector
    total: int


@analysis
def cloud(space: Space) -> Cloud:
    rows = usable_rows(space.sample)
    checkpoint(10.0 * len(rows.ids))
    seen = np.flatnonzero((rows.sets != TEST) | space.test_revealed)
    chosen = seen[sampled_rows(len(seen), MOST_POINTS)]
    points = rows.inputs[np.ix_(chosen, np.array(space.inputs))]
    if len(space.inputs) == 2:
        points = np.column_stack([points, rows.target[chosen]])
    return Cloud(chosen, points, rows.ids[chosen], rows.sets[chosen], rows.target[chosen], len(seen))


def _outputs(solution: Solution, space: Space, places: Matrix) -> Array:
    inputs = np.tile(input_means(space.sample), (len(places), 1))
    inputs[:, space.inputs] = places
    return solution.outputs(inputs)


@analysis
def in_space(source: Job, sample: Sample, inputs: tuple[int, ...], test_revealed: bool) -> RowPositions:
    """The points of the cloud, with the height as their target."""
    space = Space(sample, inputs, test_revealed)
    shown = cloud(space)
    x, y, z = (residuals_3d(source, space)[:, 1] if len(inputs) == 2 else shown.points).T
    return RowPositions(x, y, z, shown.ids, shown.sets)


@analysis
def residuals_3d(source: Job, space: Space) -> Array:
    """For each row of the cloud, its foot on the surface and its point, which are its residual apart.

    With further inputs, the point is thus moved to where it would be if they were at their means.
    """
    solution, shown = source.result(), cloud(space)
    ends = np.stack([shown.points, shown.points], axis=1)
    ends[:, 0, 2] = _outputs(solution, space, shown.points[:, :2])
    inputs = usable_rows(space.sample).inputs
    if inputs.shape[1] > 2:
        ends[:, 1, 2] += ends[:, 0, 2] - solution.outputs(inputs[shown.rows])
    return ends


@analysis
def fitted_mesh(source: Job, space: Space, ranges: Ranges) -> Array:
    """A grid of points on a regression's surface."""
    places = np.stack(
        np.meshgrid(*(np.linspace(*ends, MESH_CELLS_PER_SIDE + 1) for ends in ranges), indexing="ij"), axis=-1
    )
    heights = _outputs(source.result(), space, places.reshape(-1, 2))
    return np.dstack([places, heights.reshape(MESH_CELLS_PER_SIDE + 1, MESH_CELLS_PER_SIDE + 1)])


class Separation(NamedTuple):
    """The decision planes of a classifier whose scores are linear in the three inputs."""

    middle: Vector
    scores: Vector
    slopes: Matrix
    polygons: list[Matrix]
    """For each pair of classes, the part of the box where they tie and no other class beats them."""

    def winners(self, points: Matrix) -> Indices:
        return np.asarray((self.scores + (points - self.middle) @ self.slopes).argmax(axis=1))


@analysis
def separation(source: Job, space: Space, ranges: Ranges) -> Separation | None:
    """The decision planes, or None if the scores are not linear. It computes in the cube from −1 to 1."""
    solution: Solution = source.result()
    middle, half = np.mean(ranges, axis=1), np.ptp(ranges, axis=1) / 2
    probes = np.vstack([np.zeros(3), np.eye(3), np.random.default_rng(0).uniform(-1, 1, (12, 3))])
    outputs = _outputs(solution, space, middle + half * probes)
    if not solution.model.linear:
        return None
    slopes = outputs[1:4] - outputs[0]
    if not np.abs(outputs[0] + probes @ slopes - outputs).max() <= LINEARITY_TOLERANCE * np.ptp(outputs):
        return None
    scores = solution.deciding(outputs[0])
    checkpoint(2e4 * len(scores) ** 3)
    polygons = []
    for first, second in combinations(range(len(scores)), 2):
        polygon = _large_square(slopes[:, first] - slopes[:, second], scores[first] - scores[second])
        rivals = [other for other in range(len(scores)) if other not in (first, second)]
        bounds = [(sign * side, 1.0) for side in np.eye(3) for sign in (1, -1)]
        bounds += [(slopes[:, first] - slopes[:, other], scores[first] - scores[other]) for other in rivals]
        for normal, offset in bounds:
            polygon = clipped(polygon, polygon @ normal + offset)
        if len(polygon) > 2:
            polygons.append(middle + half * polygon)
    return Separation(middle, scores, slopes / half[:, None], polygons)


def _large_square(normal: Vector, offset: float) -> Matrix:
    """A square in the plane normal·x + offset = 0 that covers the plane's intersection with the cube."""
    if not normal.any():
        return np.empty((0, 3))
    within = np.linalg.svd(normal[None])[2][1:]
    return np.asarray(2 * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) @ within - offset * normal / (normal @ normal))


def clipped(polygon: Matrix, leads: Vector) -> Matrix:
    """The part of a convex polygon where an affine function, given at its corners, is not negative.

    It is one pass of Sutherland and Hodgman (1974), "Reentrant Polygon Clipping".
    """
    kept = []
    for at, (corner, lead) in enumerate(zip(polygon, leads, strict=True)):
        if (lead >= 0) != (leads[at - 1] >= 0):
            kept.append(corner + (polygon[at - 1] - corner) * lead / (lead - leads[at - 1]))
        if lead >= 0:
            kept.append(corner)
    return np.reshape(kept, (-1, 3))
