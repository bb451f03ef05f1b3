"""The objective over two weights as a surface, with the others held at the solution."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.weights.loss_contours import losses_around
from linviz.analysis.weights.weight_plane import Pair, track
from linviz.base.notices import Refusal
from linviz.catalog.common import LAMBDA
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

RAYS, RINGS = 40, 14
BISECTIONS = 12
HEADROOM = 1.15
"""The rim lies this much higher above the minimum than zero weights do, or the solver's start."""
REACH = 3.0
"""A valley that never rises to the rim is cut off at this multiple of the distance to those weights."""
FLAT_TOLERANCE = 1e-9
"""A rise below this share of the objective is rounding."""


class Bowl(NamedTuple):
    """Points are the two weights and the objective."""

    mesh: Array
    """Rings, from the bottom to the rim."""
    solution: Vector
    track: Matrix
    rows_sampled: int | None


@analysis
def bowl(request: FitRequest, pair: Pair) -> Bowl:
    center = pair.of(fit(request.exact).solution.weights)
    steps = track(request, pair) if request.model.is_iterative(request.settings) else np.empty((0, 2))
    landmarks = np.vstack([np.zeros(2), steps[:1]])
    distance = float(np.linalg.norm(landmarks - center, axis=1).max()) or 1.0
    objective, rows_sampled = _objective(request.exact, pair, center, distance)
    solution = np.append(center, objective(center[None]))
    if request.model.is_constrained(request.settings):  # then the fit may lie up the wall
        landmarks, center = np.vstack([landmarks, center]), _quadratic_minimum(objective, center, distance)
        distance = float(np.linalg.norm(landmarks - center, axis=1).max()) or 1.0
    bottom = objective(center[None])[0]
    rise = objective(landmarks).max() - bottom
    if rise <= FLAT_TOLERANCE * abs(bottom):  # the solution is at 0 itself
        rise = objective(center + distance * np.vstack([np.eye(2), -np.eye(2)])).max() - bottom
    if not np.isfinite(rise):
        raise Refusal("The objective overflows near this fit, so it cannot be drawn. Turn on Standardize.")

    def rim(directions: Matrix) -> Matrix:
        rays = REACH * distance * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        shares = np.zeros(len(rays))
        for step in 0.5 ** np.arange(1, BISECTIONS + 1):
            shares += step * (objective(center + (shares + step)[:, None] * rays) <= bottom + HEADROOM * rise)
        return np.asarray(np.maximum(shares, 0.5**BISECTIONS)[:, None] * rays)

    angles = np.linspace(0, 2 * np.pi, RAYS + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    # Evenly spaced rays would miss the ends of a narrow valley, so they are aimed again to suit the rim's own shape.
    edge = rim(circle)
    for _ in range(2):
        _, widths, axes = np.linalg.svd(edge[1:], full_matrices=False)
        edge = rim(circle @ (axes.T * widths) @ axes)
    places = center + np.linspace(0, 1, RINGS + 1)[:, None, None] * edge
    mesh = np.dstack([places, [objective(ring) for ring in places]])
    return Bowl(mesh, solution, np.column_stack([steps, objective(steps) if len(steps) else []]), rows_sampled)


def _quadratic_minimum(objective: Callable[[Matrix], Vector], start: Vector, step: float) -> Vector:
    """The minimum of a quadratic, by one Newton step. Its derivatives are exactly its finite differences."""
    moves = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1)])
    here, right, up, left, down, both = objective(start + step * moves)
    mixed = both - right - up + here
    hessian = [[right - 2 * here + left, mixed], [mixed, up - 2 * here + down]]
    return np.asarray(start - step * np.linalg.lstsq(hessian, [(right - left) / 2, (up - down) / 2], FLAT_TOLERANCE)[0])


def _objective(
    request: FitRequest, pair: Pair, center: Vector, distance: float
) -> tuple[Callable[[Matrix], Vector], int | None]:
    """The objective as a function of the two weights, offset to equal the fit's objective at the solution."""
    result, penalty = fit(request), request.model.penalty
    losses, rows_sampled = losses_around(request, pair, distance / 50)

    def changing(places: Matrix) -> Vector:
        values = losses(places - center)
        if penalty:
            nonzero, absolute, squared = penalty.factors(request.settings)
            squared = squared / 2 if pair.is_difference else squared  # each class has half of the difference
            costs = nonzero * (places != 0) + absolute * np.abs(places) + squared * places**2
            return np.asarray(values + request.settings[LAMBDA] * costs @ np.array(pair.penalized))
        return values

    constant = (result.loss or 0.0) + result.penalty - changing(center[None])[0]
    return lambda places: changing(places) + constant, rows_sampled
