"""Ridge, the lasso and best subset beside their peers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LassoCV, LassoLarsCV

from benchmarks.timing import Row, best_ms, races
from linviz.analysis.evaluation.validation import Folds, error_curve, held_out_sets
from linviz.analysis.fitting.fit import training_for
from linviz.catalog import model_named, resolve
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.jobs.job import CACHE
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_value
from linviz.scene.scene import Dataset
from linviz.scene.sources import scene_of
from linviz.scene.tables.table import Column, Table

FOLDS = 10
GRID = 100


def table() -> Iterator[tuple[str, ...]]:
    return races(rows())


def rows() -> Iterator[Row]:
    tall = {"diabetes": _diabetes(), "degree 12": _polynomial()}
    yield from _ridge_rows("diabetes", *tall["diabetes"])
    yield from _ridge_rows("degree 12", tall["degree 12"][0][:, :1], tall["degree 12"][1], 12)
    yield from _ridge_rows("5,000 × 50", *_sparse_truth(5000, 50))
    for name, data in (tall | {"100 × 5,000": _sparse_truth(100, 5000)}).items():
        yield _lasso_row(name, *data)
    yield _best_subset_row("5 clear terms", *_sparse_truth(100, 20))
    yield _best_subset_row("correlation 0.95, all terms alike", *_correlated(100, 20))
    yield _best_subset_row("pairs that help only together", *_masked_pairs(100, 20))


def _standardized(features: Matrix) -> Matrix:
    return np.asarray((features - features.mean(axis=0)) / features.std(axis=0))


def _diabetes() -> tuple[Matrix, Vector]:
    features, target = load_diabetes(return_X_y=True)
    return _standardized(features), target


def _polynomial() -> tuple[Matrix, Vector]:
    random = np.random.default_rng(0)
    x = _standardized(random.uniform(size=(30, 1)))
    return _standardized(x ** np.arange(1, 13)), np.sin(2 * x[:, 0]) + 0.3 * random.normal(size=30)


def _sparse_truth(count: int, terms: int) -> tuple[Matrix, Vector]:
    random = np.random.default_rng(0)
    features = _standardized(random.normal(size=(count, terms)))
    return features, features[:, :5] @ np.linspace(3, 1, 5) + random.normal(size=count)


def _correlated(count: int, terms: int) -> tuple[Matrix, Vector]:
    """Many subsets are nearly as good as the best, so bounds cut little."""
    random = np.random.default_rng(0)
    features = _standardized(19**0.5 * random.normal(size=(count, 1)) + random.normal(size=(count, terms)))
    return features, features.sum(axis=1) + 0.1 * random.normal(size=count)


def _masked_pairs(count: int, terms: int) -> tuple[Matrix, Vector]:
    """The target adds up the differences of near twins, which forward selection does not see."""
    random = np.random.default_rng(0)
    twins = np.repeat(random.normal(size=(count, terms // 2)), 2, axis=1) + 0.05 * random.normal(size=(count, terms))
    return _standardized(twins), twins @ (-1.0) ** np.arange(terms) + 0.02 * random.normal(size=count)


def _problem(features: Matrix, target: Vector) -> Problem:
    return Problem(np.column_stack([np.ones(len(target)), features]), target, free_intercept=True)


def _folds(count: int) -> list[tuple[Indices, Indices]]:
    fold = np.arange(count) % FOLDS
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(FOLDS)]


def _grid(name: str, features: Matrix, target: Vector) -> Vector:
    """The whole range of λ that the window offers."""
    low, high = model_named(name).slider_range(_problem(features, target), resolve(Settings(model=name)), LAMBDA)
    return np.geomspace(high, low, GRID)


def _path(model: Model, problem: Problem, settings: Settings, lambdas: Vector) -> Matrix:
    assert model.path is not None
    return model.path.weights(problem, settings, lambdas)


def _cross_validate(name: str, features: Matrix, target: Vector, lambdas: Vector) -> tuple[Vector, Matrix]:
    """The pooled squared error at each λ, and the path on all rows."""
    model, settings, whole = model_named(name), resolve(Settings(model=name)), _problem(features, target)
    errors = np.zeros(len(lambdas))
    for train, held_out in _folds(len(target)):
        fold = Problem(whole.design[train], target[train], free_intercept=True)
        predictions = model.sweep(fold, settings, LAMBDA, lambdas.tolist(), whole.design[held_out])
        errors += ((predictions - target[held_out]) ** 2).sum(axis=1)
    return errors / len(target), _path(model, whole, settings, lambdas)


def _ridge_in_numpy(
    x: Matrix, degree: int, target: Vector, lambdas: Vector, folds: list[Indices], *, by_gram: bool
) -> Vector:
    """The pooled error at each λ, with no check of rank or scale. Like linviz, it also finds the training error."""

    def squares(seen: Indices, scored: Indices) -> Vector:
        terms = x if degree == 1 else np.vander(((x - x[seen].mean()) / x[seen].std())[:, 0], degree + 1)[:, :-1]
        own, y, level = terms[seen], target[seen], target[seen].mean()
        means, deviations = own.mean(axis=0), own.std(axis=0)
        own = (own - means) / deviations
        if by_gram:
            energies, axes = np.linalg.eigh(own.T @ own)
            slopes = ((y - level) @ own @ axes / (energies + lambdas[:, None])) @ axes.T
        else:
            left, singular, right = np.linalg.svd(own, full_matrices=False)
            slopes = (singular / (singular**2 + lambdas[:, None]) * ((y - level) @ left)) @ right
        misses = slopes @ ((terms[scored] - means) / deviations).T + (level - target[scored])
        return np.vecdot(misses, misses)

    rows = np.arange(len(target))
    squares(rows, rows)
    return sum(squares(np.delete(rows, fold), fold) for fold in folds) / len(target)


def _ridge_rows(name: str, inputs: Matrix, target: Vector, degree: int = 1) -> Iterator[Row]:
    """From the table to the error curve, as the window computes it."""
    columns = [Column(f"x{index}", values.copy()) for index, values in enumerate(inputs.T)]
    scene = scene_of(Dataset(name, Table.of([*columns, Column("y", target)])), model="ridge")
    request = FitRequest.of(set_value(scene, DEGREE, degree)).across(LAMBDA)
    lambdas = _grid("ridge", training_for(request).problem.design[:, 1:], target)[::-1]
    folds = held_out_sets(request.sample, Folds(FOLDS))[0]

    def ours() -> Vector:
        CACHE.clear()
        return error_curve(request, LAMBDA.name, tuple(lambdas.tolist()), Folds(FOLDS)).validation

    for method, by_gram in ("an SVD", False), ("XᵀX's eigenvectors", True):
        peer = partial(_ridge_in_numpy, inputs, degree, target, lambdas, folds, by_gram=by_gram)
        work, apart = f"Ridge, {GRID} λ with {FOLDS} folds: {name}", np.abs(ours() / peer() - 1).max()
        yield Row(work, f"numpy, {method} a fold", best_ms(ours), best_ms(peer), 1.0, f"errors agree to {apart:.0e}")


def _lasso_residual(features: Matrix, target: Vector, lam: float, slopes: Vector) -> float:
    """The largest violation of the optimality conditions, as a share of λ. The features are centered."""
    correlations = (target - target.mean() - features @ slopes) @ features / lam
    return float(np.where(slopes != 0, np.abs(correlations - np.sign(slopes)), np.abs(correlations) - 1).max(initial=0))


def _lasso_row(name: str, features: Matrix, target: Vector) -> Row:
    lambdas, folds = _grid("lasso", features, target), _folds(len(target))
    path = _cross_validate("lasso", features, target, lambdas)[1]
    worst = max(_lasso_residual(features, target, lam, weights[1:]) for lam, weights in zip(lambdas, path, strict=True))
    # The peers keep their default tolerances, at which they are quicker and less accurate than at ours.
    peers = [LassoLarsCV(cv=folds), LassoCV(alphas=lambdas / len(target), cv=folds)]
    times = [best_ms(lambda peer=peer: peer.fit(features, target)) for peer in peers]
    return Row(
        f"Lasso path with {FOLDS} folds: {name}",
        type(peers[np.argmin(times)]).__name__,
        best_ms(lambda: _cross_validate("lasso", features, target, lambdas)),
        min(times),
        2.0,
        f"optimality residual {worst:.0e} λ",
    )


def _exhaustive_losses(features: Matrix, target: Vector) -> Vector:
    """The least loss of each size, for centered features. Each term doubles the Schur complements of XᵀX."""
    table = np.column_stack([features, target - target.mean()])
    grams, sizes = (table.T @ table)[:, :, None], np.zeros(1, dtype=np.intp)
    for _ in range(features.shape[1]):
        without = grams[1:, 1:]
        grams = np.concatenate([without, without - grams[1:, :1] * (grams[:1, 1:] / grams[0, 0])], axis=2)
        sizes = np.append(sizes, sizes + 1)
    losses = np.full(table.shape[1], np.inf)
    np.minimum.at(losses, sizes, grams[0, 0] / 2)
    return losses


def _best_subset_row(name: str, features: Matrix, target: Vector) -> Row:
    model, settings = model_named("best-subset"), resolve(Settings(model="best-subset"))
    lambdas, whole = _grid("best-subset", features, target), _problem(features, target)
    losses, path = _exhaustive_losses(features, target), _path(model, whole, settings, lambdas)
    best = (losses + lambdas[:, None] * np.arange(len(losses))).min(axis=1)
    ours = ((target - path @ whole.design.T) ** 2).sum(axis=1) / 2 + lambdas * np.count_nonzero(path[:, 1:], axis=1)
    return Row(
        f"Best subset of {features.shape[1]} terms, {GRID} λ: {name}",
        "all subsets by Schur complements",
        best_ms(lambda: model.sweep(_problem(features, target), settings, LAMBDA, lambdas.tolist(), whole.design)),
        best_ms(lambda: _exhaustive_losses(features, target)),
        1.0,
        f"objectives agree to {np.abs(ours / best - 1).max():.0e}",
    )
