"""Fits to simulated and bootstrap samples, the bias–variance decomposition, and the learning curve."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.regions import boundaries, scores_over
from linviz.analysis.data.slices import Slice, grid_over, inputs_on, joined
from linviz.analysis.evaluation.validation import outputs_along, row_losses
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.fitting.training import OneClass, Solution, Training
from linviz.analysis.fitting.units import training_units
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint, counted
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.features import Expansion
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of, parameter_of
from linviz.scene.formulas.columns import categorized
from linviz.scene.own_points import is_from_generator
from linviz.scene.scene import Recipe, Scene
from linviz.scene.sources import default_columns
from linviz.scene.splits import bootstrap_rows, held_out_parts
from linviz.scene.tables.generators import Curve, Limits, Mixture, generator_named
from linviz.scene.tables.table import TRAIN, VALIDATION

OTHER_SAMPLES = 30
SIMULATIONS = 100
FRESH_SEEDS = 1_000_000  # far from the seeds that the user steps through
MAX_KEPT_CELLS = 400_000
"""Rows times terms, in each of the samples that are held in memory together."""


class BiasVariance(NamedTuple):
    values: Vector
    bias_squared: Vector
    variance: Vector
    noise: float


class LearningCurve(NamedTuple):
    """Medians over the draws, since a few wild fits to small samples would swamp a mean."""

    sizes: Vector
    train: Vector
    held_out: Vector


def known_truth(scene: Scene) -> Recipe | None:
    """The generator's recipe, if the model uses exactly the generator's target and features."""
    recipe = scene.data.recipe
    columns = scene.columns if categorized(scene.columns) else replace(scene.columns, terms=None)
    if recipe is None or columns != default_columns(scene.data, scene.task) or not columns.target:
        return None
    return recipe if is_from_generator(scene.data) else None


@analysis
def irreducible_error(recipe: Recipe) -> float:
    """The noise variance or the Bayes error, averaged over 20,000 draws of the inputs (2,000 if they are many)."""
    generator = generator_named(recipe.generator)
    inputs, _ = generator.draw(20_000 if len(generator.features) < 10 else 2000, recipe.noise, FRESH_SEEDS)
    if isinstance(generator, Curve):
        return float(generator.moments(inputs, recipe.noise)[1].mean())
    assert isinstance(generator, Mixture)
    logs = generator.log_densities(inputs, recipe.noise)
    return float(1 - np.mean(1 / np.exp(logs - logs.max(axis=1, keepdims=True)).sum(axis=1)))


def _new_sample(rows: Rows, recipe: Recipe, size: int, index: int) -> tuple[Matrix, Vector]:
    """A new draw, without the classes that the user has erased, and labelled like `rows`."""
    generator = generator_named(recipe.generator)
    inputs, target = generator.draw(size, recipe.noise, FRESH_SEEDS + index)
    if not rows.labels:
        return inputs, target
    levels = generator.target_column(target).levels
    target = np.array([rows.labels.index(name) if name in rows.labels else -1.0 for name in levels])[target.astype(int)]
    return inputs[target >= 0], target[target >= 0]


def other_samples(sample: Sample, recipe: Recipe | None, fresh_x: bool, count: int) -> Iterator[tuple[Matrix, Vector]]:
    """Simulated samples, or bootstraps without a recipe. At fixed x the noise is antithetic, with mean 0."""
    rows, units = usable_rows(sample), training_units(sample)
    train = rows.of_set(TRAIN)
    generator = generator_named(recipe.generator) if recipe else None
    for index in range(count):
        if recipe is None:
            drawn = train[bootstrap_rows(len(train), units, index)]
            yield rows.unfilled[drawn], rows.target[drawn]
        elif isinstance(generator, Curve) and not fresh_x:
            noise = recipe.noise * (-1) ** index
            yield rows.inputs[train], generator.targets_at(rows.inputs[train], noise, FRESH_SEEDS + index // 2)
        else:
            yield _new_sample(rows, recipe, len(train), index)


def _is_large(request: FitRequest) -> bool:
    return training_for(request).problem.design.size > MAX_KEPT_CELLS


def _check_refit_size(request: FitRequest) -> None:
    """Refuse to refit a large model that is not linear, since each fit may store and search all its rows."""
    if not request.model.linear and _is_large(request):
        raise Refusal(f"Beyond {MAX_KEPT_CELLS:,} cells (rows × terms), only a linear model is refitted many times.")


def _trainings(sample: Sample, expansion: Expansion, recipe: Recipe | None, fresh_x: bool) -> Iterator[Training]:
    rows = usable_rows(sample)
    for inputs, target in other_samples(sample, recipe, fresh_x, OTHER_SAMPLES):
        if len(target):
            with suppress(OneClass):
                yield Training.on(rows, inputs, target, expansion)


@analysis
def _kept_trainings(sample: Sample, expansion: Expansion, recipe: Recipe | None, fresh_x: bool) -> list[Training]:
    """The samples with their factorizations cached, so that changing a setting refits them quickly."""
    return list(_trainings(sample, expansion, recipe, fresh_x))


@analysis
def other_fits(request: FitRequest, recipe: Recipe | None, fresh_x: bool) -> list[Solution]:
    _check_refit_size(request)
    trainings = _trainings if _is_large(request) else _kept_trainings
    solutions: list[Solution] = []
    for trained in trainings(request.sample, expansion_of(request.settings), recipe, fresh_x):
        checkpoint(done=len(solutions) / OTHER_SAMPLES)
        solutions.append(trained.solve(request.settings))
    if not solutions:
        raise Refusal("The other samples hold too few classes to fit.")
    return solutions


@analysis
def bias_variance(
    request: FitRequest, over: str, values: tuple[float, ...], recipe: Recipe, fresh_x: bool
) -> BiasVariance:
    _check_refit_size(request)
    training_for(request)  # refuses where there are no rows
    rows, generator = usable_rows(request.sample), generator_named(recipe.generator)
    parameter = parameter_of(request.model, over)
    assert isinstance(generator, Curve)
    assert parameter is not None
    inputs = generator.draw(300, recipe.noise, FRESH_SEEDS - 1)[0]
    mean, noise = generator.moments(inputs, recipe.noise)
    mean_deviation, mean_square = np.zeros((2, len(values), len(inputs)))
    for index, seen in enumerate(other_samples(request.sample, recipe, fresh_x, SIMULATIONS)):
        checkpoint(done=index / SIMULATIONS)
        deviations = outputs_along(rows, seen, request.settings, parameter, values, inputs).predictions - mean
        mean_deviation += deviations / SIMULATIONS
        mean_square += deviations**2 / SIMULATIONS
    bias_squared = (mean_deviation**2).mean(axis=1)
    variance = np.maximum(mean_square.mean(axis=1) - bias_squared, 0)
    return BiasVariance(np.array(values), bias_squared, variance, float(noise.mean()))


@analysis
def learning_curve(request: FitRequest, recipe: Recipe | None) -> LearningCurve:
    """Error against training size, on new draws from a generator or else on subsets of the training rows."""
    _check_refit_size(request)
    rows = usable_rows(request.sample)
    train, validation = rows.of_set(TRAIN), rows.of_set(VALIDATION)
    spare = 0 if len(validation) else max(1, len(train) // 5)
    most = max(200, 2 * len(train)) if recipe else len(train) - spare
    draws = 15 if most * rows.inputs.shape[1] < 10_000 else 5
    units, parts = training_units(request.sample), []
    for draw in range(0 if recipe or most < 1 else draws):
        places = np.roll(np.random.default_rng(draw).permutation(len(train)), spare).argsort().astype(float)
        parts.append([train[part] for part in held_out_parts(places, units, request.dealing, [spare])])
        most = min(most, len(parts[-1][1]) if len(parts[-1][0]) or not spare else 0)  # whole groups differ in size
    fewest = max(2, len(rows.labels))
    if most <= fewest:
        raise Refusal("A learning curve needs more training rows.")
    sizes = np.unique(np.geomspace(fewest, most, 16).round().astype(int))
    errors = np.empty((draws, len(sizes), 2))
    for draw in counted(range(draws)):
        if recipe:
            pool, scored = _new_sample(rows, recipe, 4 * most, draw), _new_sample(rows, recipe, 500, -1)
        else:
            at, order = parts[draw][0] if spare else validation, parts[draw][1]
            pool, scored = (rows.unfilled[order], rows.target[order]), (rows.unfilled[at], rows.target[at])
        if len(pool[1]) < most:
            raise Refusal("The generator draws none of the classes that are left.")
        for column, size in enumerate(sizes):
            errors[draw, column] = _errors(rows, request, (pool[0][:size], pool[1][:size]), scored)
    medians = np.median(errors, axis=0)
    return LearningCurve(sizes.astype(float), medians[:, 0], medians[:, 1])


def _errors(rows: Rows, request: FitRequest, *seen_and_scored: tuple[Matrix, Vector]) -> list[float]:
    seen = seen_and_scored[0]
    try:
        solution = Training.on(rows, *seen, expansion_of(request.settings)).solve(request.settings)
    except OneClass:
        return [float(np.mean(target != seen[1][0])) for _, target in seen_and_scored]
    return [float(row_losses(rows, solution.predict(inputs), target).mean()) for inputs, target in seen_and_scored]


@analysis
def other_curves(
    request: FitRequest, recipe: Recipe | None, fresh_x: bool, at: Slice, left: float, right: float
) -> tuple[Vector, Matrix]:
    """The x values, and a column of predictions for each sample."""
    x = np.linspace(left, right, 160)
    inputs = inputs_on(at, x)
    return x, np.column_stack([solution.outputs(inputs) for solution in other_fits(request, recipe, fresh_x)])


@analysis
def other_boundaries(
    request: FitRequest, recipe: Recipe | None, at: Slice, limits: Limits, aspect: float
) -> tuple[Matrix, Matrix, int]:
    """The boundaries of all samples, that of their majority vote, and how many samples there are."""
    solutions = other_fits(request, recipe, True)
    x, y = grid_over(limits, aspect, 2500)
    classes = np.arange(len(usable_rows(request.sample).labels))

    def votes(across: Vector, up: Vector) -> Matrix:
        inputs = inputs_on(at, across, up)
        chosen = [solution.predict(inputs)[:, None] == classes for solution in solutions]
        return np.asarray(np.sum(chosen, axis=0), dtype=float)

    lines = []
    for solution in counted(solutions):
        scores = scores_over(solution, at)
        lines.append(boundaries(scores, x, y, scores(x.ravel(), y.ravel()), is_smooth=bool(solution.model.linear)))
    return joined(lines), boundaries(votes, x, y, votes(x.ravel(), y.ravel()), is_smooth=False), len(solutions)
