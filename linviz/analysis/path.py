"""The coefficients as λ changes."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.equation import design_terms
from linviz.analysis.fit import training_for
from linviz.analysis.jobs import analysis
from linviz.analysis.requests import FitRequest
from linviz.analysis.rows import usable_rows
from linviz.catalog.common import LAMBDA
from linviz.catalog.model import Knots
from linviz.core.arrays import Array, Vector
from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint


class Path(NamedTuple):
    lambdas: Vector
    weights: Array
    """On the design, shaped (λ, columns, weight vectors)."""
    columns: tuple[str, ...]
    vector_names: tuple[str, ...]
    free_intercept: bool
    knots: Knots | None


def require_path(request: FitRequest) -> None:
    if not request.model.has_path:
        raise Refusal(f"{request.model.title} has no penalty λ, so it has no path. Choose ridge or the lasso.")


@analysis
def knots(request: FitRequest) -> Knots | None:
    return request.model.knots(training_for(request).problem, request.settings)


@analysis
def weights_along(request: FitRequest, lambdas: tuple[float, ...]) -> Array:
    problem, model = training_for(request).problem, request.model
    checkpoint(10.0 * len(lambdas) * problem.design.shape[1])
    return model.path(problem, model.complete(problem, request.settings), np.array(lambdas))


@analysis
def drawn_path(request: FitRequest, grid: tuple[float, ...]) -> Path:
    """At the ascending grid and at every knot within it; a jump gets a point on either side."""
    require_path(request)
    trained, bends = training_for(request), knots(request)
    lambdas = np.array(grid)
    if bends:
        inside = bends.lambdas[(bends.lambdas > grid[0]) & (bends.lambdas < grid[-1])]
        lambdas = np.union1d(lambdas, np.outer(inside, [1 - 1e-9, 1 + 1e-9]) if bends.jumps else inside)
    weights = weights_along(request, tuple(lambdas.tolist()))
    return Path(
        lambdas,
        weights if weights.ndim == 3 else weights[:, :, None],
        tuple(design_terms(trained.features, usable_rows(request.sample).encoding.names)),
        request.model.vector_names(trained.problem, request.settings),
        trained.problem.free_intercept,
        bends,
    )


@analysis
def coefficients_along(request: FitRequest, lambdas: tuple[float, ...]) -> Array:
    """In the data's own units, the intercept first, stacked by λ."""
    trained = training_for(request)
    along = np.moveaxis(trained.features.coefficients(np.moveaxis(weights_along(request, lambdas), 0, -1)), -1, 0)
    if 0 in lambdas and request.model.knots(trained.problem, request.settings) is None:
        along[np.array(lambdas) == 0] = trained.solve(request.settings.set(LAMBDA, 0.0)).coefficients
    return along
