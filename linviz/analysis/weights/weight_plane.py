"""The plane of two weights: which two, the path and the solver's steps in it, and the null space."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.playback import recording
from linviz.analysis.fitting.training import Solution
from linviz.analysis.weights.path import knots, path_curves, weights_along
from linviz.analysis.weights.term_colors import term_colors
from linviz.analysis.weights.two_classes import shown_vectors
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.common import OPTIONAL_LAMBDA
from linviz.catalog.families.regression import spectrum
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

NEGLIGIBLE = 1e-6
"""An entry of a unit vector below this counts as 0."""


class Pair(NamedTuple):
    columns: tuple[int, int]
    vector: int
    is_difference: bool
    """Whether they are the second class's weights less the first's, which is all that decides between two."""
    names: tuple[str, str]
    colors: tuple[str, str]
    penalized: tuple[bool, bool]
    others: int
    """How many weights are held at the solution."""

    def of(self, weights: Array) -> Vector:
        both = weights.reshape(len(weights), -1)[list(self.columns)]
        return np.asarray(both[:, 1] - both[:, 0] if self.is_difference else both[:, self.vector])


class PathInPlane(NamedTuple):
    """The path in the plane, by ascending λ."""

    lambdas: Vector
    points: Matrix
    jumps: bool


@analysis
def null_basis(request: FitRequest) -> Matrix:
    """Orthonormal columns along which an unpenalized regression's weights move without changing its training fit."""
    trained = training_for(request)
    is_free = request.model.task == "regression" and request.model.linear and not request.settings[OPTIONAL_LAMBDA]
    is_free = is_free and not request.model.is_constrained(request.settings)
    # A better basis is only found for a design of full rank.
    if not is_free or trained.posed(request.exact.settings)[0] is not trained.features:
        return np.zeros((trained.problem.design.shape[1], 0))
    return np.asarray(np.linalg.qr(spectrum(trained.problem).null_space())[0])


@analysis
def weight_pair(request: FitRequest, chosen: tuple[int | None, int | None], label: str) -> Pair:
    """Of the chosen columns and class. None gives the first penalized weights, or aliased ones if there are any."""
    trained, null = training_for(request), null_basis(request)
    width, first = trained.problem.design.shape[1], int(trained.problem.free_intercept)
    if width < 2:
        raise Refusal("This model has fewer than two coefficients. Add a feature or raise the degree.")
    usual = [first, first + 1] if width - first > 1 else [0, 1]
    if null.size:
        loose = first + int((np.abs(null[first:]).max(axis=1) > NEGLIGIBLE).argmax())
        ties = np.abs(null @ null[loose]).round(9)
        ties[loose] = -1
        usual = sorted((loose, int(ties.argmax())))
    wanted = [None if column is None or column >= width else column for column in chosen]
    across = next(column for column in (wanted[0], *usual) if column is not None and column != wanted[1])
    up = next(column for column in (wanted[1], *usual[::-1]) if column is not None and column != across)
    vectors = request.model.vector_names(trained.problem, request.settings)
    classes = shown_vectors(vectors, trained.problem.classes)
    vector = classes.index(label) if label in classes else max(len(classes) - 1, 0)
    terms = trained.features.design_names()
    whose = f" ({classes[vector]})" if len(classes) > 1 else ""
    names, others = (terms[across] + whose, terms[up] + whose), width * max(len(classes), 1) - 2
    colors = term_colors(request.sample, trained.features.expansion)
    penalized = across >= first, up >= first
    return Pair((across, up), vector, classes != vectors, names, (colors[across], colors[up]), penalized, others)


@analysis
def path_in_plane(request: FitRequest, grid: tuple[float, ...], pair: Pair) -> PathInPlane:
    lambdas, path_knots = path_curves(request, grid).lambdas, knots(request)
    points = [pair.of(weights) for weights in weights_along(request, tuple(lambdas.tolist()))]
    if request.model.task == "regression":  # a classifier may have no finite optimum there
        lambdas, points = np.append(0.0, lambdas), [pair.of(weights_along(request, (0.0,))[0]), *points]
    return PathInPlane(lambdas, np.array(points), bool(path_knots and path_knots.jumps))


@analysis
def track(request: FitRequest, pair: Pair) -> Matrix:
    """The solver's path in the plane: a point for each step."""
    run = recording(request)
    checkpoint(2e4 * len(run.steps))
    return np.array([pair.of(replace(run.final, step=step).weights) for step in run.steps])


@analysis
def null_direction(request: FitRequest, pair: Pair) -> Vector | None:
    """A direction in the design's null space, scaled so that in the plane it is as long as the solution."""
    null = null_basis(request)
    seen = null[list(pair.columns)]
    if np.abs(seen).max(initial=0.0) < NEGLIGIBLE:
        return None
    # Of all such moves, the one that lies most nearly in the plane.
    move = null @ np.linalg.svd(seen, full_matrices=False)[2][0]
    in_plane = pair.of(move)
    first = int(training_for(request).problem.free_intercept)
    length = float(np.linalg.norm(fit(request).solution.weights[first:])) or 1.0
    return np.asarray(move * np.sign(in_plane[np.abs(in_plane).round(9).argmax()]) * length / np.linalg.norm(in_plane))


@analysis
def slid_solution(request: FitRequest, pair: Pair, slide: float) -> Solution:
    """The fit, moved by a multiple of the `null_direction`."""
    solution, move = fit(request).solution, null_direction(request, pair)
    if move is None:
        return solution
    weights = solution.step.weights + slide * move
    predictor = request.model.predictor(training_for(request).problem, solution.settings, weights)
    return replace(solution, step=replace(solution.step, weights=weights), predictor=predictor)
