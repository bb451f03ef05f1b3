"""The coefficients as λ changes."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.ranges import sweep_values
from linviz.analysis.text.listing import Listing
from linviz.analysis.weights.term_colors import term_colors
from linviz.analysis.weights.two_classes import shown_vectors, shown_weights
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.paths import Knots, Path
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.tolerances import NEVER_ZERO
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.scene import Scene

MOST_CURVES = 150
DECISIVE_SCORE = 10.0
BESIDE_JUMP = 1e-9
"""A relative offset of λ: far enough from a jump for rounding not to pick the side, yet drawn as vertical."""


class Curves(NamedTuple):
    """The penalized weights on the design, the largest first."""

    lambdas: Vector
    values: Matrix
    """A row per λ and a column per curve."""
    names: tuple[str, ...]
    colors: tuple[str, ...]
    columns: Indices
    vectors: Indices
    """Each curve's design column and weight vector."""
    vector_names: tuple[str, ...]
    first_column: int
    """The first design column that is penalized."""
    total: int
    """How many curves there are, drawn or not."""
    knots: Vector
    sizes: Vector
    """Σ|β| at each λ, over all the curves."""
    usual_size: float
    """What a standardized weight seldom exceeds unless terms cancel: the target's SD, or a decisive score."""


def _path_of(request: FitRequest) -> Path:
    if request.model.path is None:
        raise Refusal(f"{request.model.title} has no penalized coefficients, so no path. Choose ridge or the lasso.")
    return request.model.path


def lambda_of(request: FitRequest) -> Parameter[Value]:
    """The model's own λ, whose range and default may differ from the common one's."""
    return parameter_of(request.model, LAMBDA.name) or LAMBDA


def path_request(scene: Scene) -> FitRequest:
    """The request for a path, which holds the optimum at each λ whichever solver is chosen."""
    request = FitRequest.of(scene).exact.at_any_threshold
    _path_of(request)  # refuses a model without one
    return request.across(lambda_of(request))


def path_lambdas(scene: Scene) -> tuple[float, ...]:
    """The λ values, descending: the knots of an exact path, or else a grid that suits the data."""
    request = path_request(scene)
    path_knots = knots(request)
    return tuple(path_knots.lambdas.tolist()) if path_knots else sweep_values(scene, lambda_of(request))[::-1]


@analysis
def knots(request: FitRequest) -> Knots | None:
    find = _path_of(request).knots
    return find(training_for(request).problem, request.settings) if find else None


@analysis
def weights_along(request: FitRequest, lambdas: tuple[float, ...]) -> Array:
    problem, model = training_for(request).problem, request.model
    checkpoint(10.0 * len(lambdas) * problem.design.shape[1])
    return _path_of(request).weights(problem, model.complete(problem, request.settings), np.array(lambdas))


@analysis
def path_curves(request: FitRequest, grid: tuple[float, ...]) -> Curves:
    """The path at the ascending grid and at every knot within it. A jump gets a point on either side."""
    path_knots, trained = knots(request), training_for(request)
    lambdas = np.array(grid)
    inside = (
        path_knots.lambdas[(path_knots.lambdas > grid[0]) & (path_knots.lambdas < grid[-1])]
        if path_knots
        else lambdas[:0]
    )
    if path_knots and len(inside) <= 2 * MOST_CURVES:
        lambdas = np.union1d(
            lambdas, np.outer(inside, [1 - BESIDE_JUMP, 1 + BESIDE_JUMP]) if path_knots.jumps else inside
        )
    first = int(trained.problem.free_intercept)
    problem = trained.problem
    weights = shown_weights(weights_along(request, tuple(lambdas.tolist()))[:, first:], problem.classes)
    classes = shown_vectors(request.model.vector_names(problem, request.settings), problem.classes)
    values = weights.reshape(len(lambdas), -1)
    sizes = np.abs(values)
    # Rank by the share of each λ's total, so that the wild end of the path does not decide alone.
    shares = sizes / (sizes.sum(axis=1, keepdims=True) + NEVER_ZERO)
    largest = np.argsort(-shares.sum(axis=0))[:MOST_CURVES]
    columns, vectors = np.divmod(largest, max(len(classes), 1))
    terms = trained.features.design_names()[first:]
    names = tuple(
        terms[c] + (f" ({classes[v]})" if len(classes) > 1 else "") for c, v in zip(columns, vectors, strict=True)
    )
    colors = term_colors(request.sample, trained.features.expansion)[first:]
    return Curves(
        lambdas,
        values[:, largest],
        names,
        tuple(colors[column] for column in columns),
        columns + first,
        vectors,
        classes,
        first,
        values.shape[1],
        inside,
        sizes.sum(axis=1),
        DECISIVE_SCORE if problem.classes else float(problem.target.std()),
    )


@analysis
def path_freedom(request: FitRequest, grid: tuple[float, ...]) -> Vector:
    """The degrees of freedom at each λ of the curves.

    The lasso's are a count, which jumps at a knot and can fall back. As is usual, each count stands at the smallest λ
    that has it, and the values between are interpolated, so that they fall steadily as λ grows.
    """
    lambdas, problem = path_curves(request, grid).lambdas, training_for(request).problem
    freedom, weights = _path_of(request).freedom, weights_along(request, tuple(lambdas.tolist()))
    assert freedom is not None
    exact = np.array([freedom(problem, request.settings, *fit) for fit in zip(lambdas, weights, strict=True)])
    is_lowest_yet = np.diff(np.minimum.accumulate(exact), prepend=np.inf) < 0
    return np.asarray(np.interp(lambdas, lambdas[is_lowest_yet], exact[is_lowest_yet]))


@analysis
def coefficients_along(request: FitRequest, lambdas: tuple[float, ...]) -> Array:
    """The coefficients at each λ, in the data's own units, the intercept first."""
    trained = training_for(request)
    along = np.moveaxis(trained.features.coefficients(np.moveaxis(weights_along(request, lambdas), 0, -1)), -1, 0)
    if 0 in lambdas and _path_of(request).knots is None:
        along[np.array(lambdas) == 0] = trained.solve(request.settings.set(LAMBDA, 0.0)).coefficients
    return along


def path_listing(scene: Scene, lambdas: tuple[float, ...] | None = None) -> Listing:
    """A row per λ, in the data's own units. A classifier has a row per λ and weight vector."""
    request, lambdas = path_request(scene), lambdas or path_lambdas(scene)
    trained = training_for(request)
    terms = ("intercept", *trained.features.names())
    along = coefficients_along(request, lambdas).reshape(len(lambdas), len(terms), -1)
    vectors = request.model.vector_names(trained.problem, request.settings)
    return Listing.of(
        ("lambda", np.repeat(lambdas, along.shape[2])),
        *([("class", vectors * len(lambdas))] if vectors else []),
        *zip(terms, along.swapaxes(0, 1).reshape(len(terms), -1), strict=True),
        notes=["The coefficients are in the data's own units."],
    )
