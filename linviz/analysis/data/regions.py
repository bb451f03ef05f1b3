"""Decision regions, the boundaries between them, and the margins beside those."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from linviz.analysis.data.planes import ScorePlane
from linviz.analysis.data.slices import GRID_POINTS, Slice, contour_lines, grid_over, inputs_on, joined
from linviz.analysis.fitting.training import Solution, winners
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.scene.scene import Recipe
from linviz.scene.tables.generators import Limits, Mixture, generator_named

Scores: TypeAlias = Callable[[Vector, Vector], Matrix]
BISECTIONS = 3


class Regions(NamedTuple):
    winner: Indices
    """The predicted label or cluster index, or −1, on a grid that spans the limits."""
    lead: Matrix
    """How clearly it wins, from 0 on a boundary to 1."""
    boundaries: Matrix
    """Points of polylines, which rows of NaN separate."""


def outputs_on(solution: Solution, at: Slice | ScorePlane, x: Vector, y: Vector) -> Matrix:
    return at.outputs(x, y) if isinstance(at, ScorePlane) else solution.outputs(inputs_on(at, x, y))


def scores_over(solution: Solution, at: Slice | ScorePlane) -> Scores:
    """The scores at points of the plot, adjusted for the threshold so that the highest is the prediction."""
    return lambda x, y: solution.deciding(outputs_on(solution, at, x, y))


@analysis
def regions(source: Job, at: Slice | ScorePlane, limits: Limits, aspect: float) -> Regions:
    return _regions(source.result(), at, limits, aspect, 2 * GRID_POINTS)


@analysis
def coarse_regions(source: Job, at: Slice | ScorePlane, limits: Limits, aspect: float) -> Regions:
    """For a hand in motion. It is an analysis of its own, so that it stays in the frame when `regions` is too slow."""
    return _regions(source.result(), at, limits, aspect, GRID_POINTS // 3)


def _regions(solution: Solution, at: Slice | ScorePlane, limits: Limits, aspect: float, points: int) -> Regions:
    model = solution.model
    is_smooth = bool(model.linear or model.covariance or model.landmarks) or model.task == "clustering"
    if is_smooth:  # a kernel's islands can be tiny, and its grid costs little
        points = 3 * points if model.landmarks else min(points, GRID_POINTS)
    x, y = grid_over(limits, aspect, points)
    scores = np.asfortranarray(scores_over(solution, at)(x.ravel(), y.ravel()))
    if model.probabilities:
        lead = np.nan_to_num(_top_two_gap(np.asfortranarray(model.probabilities(scores))))
    else:
        lead = np.nan_to_num(_top_two_gap(scores), posinf=0)
        lead = np.tanh(3 * lead / (np.median(lead) or 1))
    winner = winners(scores, solution.label_indices).astype(np.intp).reshape(x.shape)
    lines = boundaries(scores_over(solution, at), x, y, scores, is_smooth=is_smooth)
    return Regions(winner, lead.reshape(x.shape), lines)


@analysis
def boundary(source: Job, at: Slice | ScorePlane, limits: Limits, aspect: float) -> Matrix:
    return regions(source, at, limits, aspect).boundaries


@analysis
def bayes_boundary(recipe: Recipe, limits: Limits, aspect: float) -> Matrix:
    generator = generator_named(recipe.generator)
    assert isinstance(generator, Mixture)

    def densities(x: Vector, y: Vector) -> Matrix:
        return generator.log_densities(np.column_stack([x, y]), recipe.noise)

    x, y = grid_over(limits, aspect)
    return boundaries(densities, x, y, densities(x.ravel(), y.ravel()), is_smooth=True)


def boundaries(scores_at: Scores, x: Matrix, y: Matrix, scores: Matrix, *, is_smooth: bool) -> Matrix:
    """Decision boundaries from `scores` on a grid: interpolated if they are smooth, otherwise bisected."""
    if not (np.isfinite(scores).any() if is_smooth else np.isfinite(scores).all()):
        return joined([])
    winner = scores.argmax(axis=1).reshape(x.shape)
    if is_smooth:
        return joined(
            [_pair_boundary(scores_at, x, y, scores, pair) for pair in _adjacent_classes(winner, scores.shape[1])]
        )
    return _bisected_boundaries(scores_at, x, y, winner)


def _top_two_gap(scores: Matrix) -> Vector:
    best, second = scores[:, 0], np.full(len(scores), -np.inf)
    for column in scores.T[1:]:
        best, second = np.maximum(best, column), np.maximum(second, np.minimum(best, column))
    return best - second if scores.shape[1] > 1 else np.ones(len(scores))


def _adjacent_classes(winner: Indices, count: int) -> list[tuple[int, int]]:
    touches = np.zeros((count, count), dtype=bool)
    touches[winner[1:], winner[:-1]] = touches[winner[:, 1:], winner[:, :-1]] = True
    return [(a, b) for a, b in combinations(range(count), 2) if touches[a, b] or touches[b, a]]


def _pair_boundary(scores_at: Scores, x: Matrix, y: Matrix, scores: Matrix, pair: tuple[int, int]) -> Matrix:
    """Where two classes score alike and no third scores higher. For straight boundaries this is exact."""
    line = contour_lines(x, y, (scores[:, pair[0]] - scores[:, pair[1]]).reshape(x.shape), 0)
    drawn = ~np.isnan(line[:, 0])
    if scores.shape[1] == 2 or not drawn.any():
        return line
    along = scores_at(*line[drawn].T)
    ahead = np.full(len(line), np.nan)
    ahead[drawn] = along[:, pair].mean(axis=1) - np.delete(along, pair, axis=1).max(axis=1)
    cuts = np.flatnonzero(ahead[:-1] * ahead[1:] < 0)
    share = (ahead[cuts] / (ahead[cuts] - ahead[cuts + 1]))[:, None]
    junctions = line[cuts] + share * (line[cuts + 1] - line[cuts])
    return np.insert(np.where((ahead >= 0)[:, None], line, np.nan), cuts + 1, junctions, axis=0)


def _bisected_boundaries(scores_at: Scores, x: Matrix, y: Matrix, winner: Indices) -> Matrix:
    """Each point of a class's contour lies midway along a grid edge that has the class at one end only."""
    rows, columns = np.indices(x.shape).astype(float)
    # Each boundary belongs to two classes, so the last class adds nothing.
    classes = np.unique(winner)[:-1]
    if not len(classes):
        return joined([])
    contours = [contour_lines(columns, rows, (winner == one).astype(float), 0.5) for one in classes]
    line = np.concatenate(contours)
    drawn = ~np.isnan(line[:, 0])
    index = np.repeat(classes, [len(contour) for contour in contours])[drawn]
    first, second = np.floor(line[drawn] + 0.25), np.ceil(line[drawn] - 0.25)
    first_is_inside = (winner[first[:, 1].astype(int), first[:, 0].astype(int)] == index)[:, None]
    inside, outside = np.where(first_is_inside, first, second), np.where(first_is_inside, second, first)
    origin, cell = np.array([x[0, 0], y[0, 0]]), np.array([x[0, 1] - x[0, 0], y[1, 0] - y[0, 0]])
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        wins = (scores_at(*(origin + cell * middle).T).argmax(axis=1) == index)[:, None]
        inside, outside = np.where(wins, middle, inside), np.where(wins, outside, middle)
    line[drawn] = origin + cell * (inside + outside) / 2
    return line


@analysis
def margin_lines(
    source: Job, at: Slice | ScorePlane, limits: Limits, aspect: float, margin: float
) -> dict[int, Matrix]:
    """Polylines by label index. A training row beyond its class's line has zero hinge loss."""
    solution: Solution = source.result()
    x, y = grid_over(limits, aspect)
    scores = np.asfortranarray(outputs_on(solution, at, x.ravel(), y.ravel()))
    lines = {}
    for index in np.unique(scores.argmax(axis=1)):
        checkpoint(4.0 * scores.size)
        lead = scores[:, index] - np.delete(scores, index, axis=1).max(axis=1)
        lines[int(solution.label_indices[index])] = contour_lines(x, y, lead.reshape(x.shape), margin)
    return lines
