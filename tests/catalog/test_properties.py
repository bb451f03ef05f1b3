"""What must hold for every model. A model that joins the catalog is tested here without being named."""

import pickle
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linviz.analysis.fitting.fit import fit, training_for
from linviz.base.notices import Refusal
from linviz.catalog import all_models, model_named
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Settings
from linviz.core.robust.potentials import POTENTIALS
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.scene import Columns, Dataset, Scene
from linviz.scene.tables.table import Column, Table
from tests.scenes import text_column


def variants():
    """Each model as it comes, and again with each other penalty, metric or potential that it offers."""
    for name, model in all_models().items():
        yield Settings(model=name)
        for parameter in model.parameters:
            if parameter.name in ("penalty", "metric", "potential"):
                others = [choice for choice, _ in parameter.choices if choice != parameter.default]
                yield from (Settings(model=name).updated({parameter.name: each, "lambda": 0.5}) for each in others)


def for_each(condition=lambda model: True):
    chosen = [settings for settings in variants() if condition(model_named(settings.model))]
    names = ["-".join([each.model, *(value for _, value in each.pairs if isinstance(value, str))]) for each in chosen]
    return pytest.mark.parametrize("settings", chosen, ids=names)


@cache
def sample(seed):
    """Inputs, a numeric target with two wild rows, and three classes that overlap."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(48) % 3)
    inputs = random.normal(size=(48, 3)) + 0.8 * np.eye(3)[labels]
    return inputs, inputs @ [2, -1, 0] + random.normal(size=48) + 15 * (np.arange(48) < 2), labels


def request_for(settings, inputs, values, labels, names="abc"):
    columns = [Column(f"x{index}", column) for index, column in enumerate(inputs.T)]
    values = np.abs(values) if model_named(settings.model).deviance else values  # counts are not negative
    targets = {"regression": Column("y", values), "classification": text_column("y", [names[i] for i in labels])}
    target = targets.get(model_named(settings.model).task)
    table = Table.of([*columns, target] if target else columns)
    chosen = Columns(target and target.name, tuple(column.name for column in columns))
    return FitRequest.of(Scene(Dataset("Sample", table), chosen, settings))


def outputs(request, inputs):
    return fit(request).solution.outputs(inputs)


def probes(inputs):
    return np.vstack([inputs, inputs[::-1] + 0.3])


@for_each(
    lambda model: model.loss and model.task != "projection" and not model.is_constrained(Settings(model=model.name))
)
@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
def test_no_small_move_lowers_the_objective(settings, intercept):
    request = request_for(settings.updated({"lambda": 1.5, "degree": 2, "intercept": intercept}), *sample(0))
    model, solution, problem = request.model, fit(request).solution, training_for(request).problem

    def objective(weights):
        return model.objective(problem, solution.settings, weights)

    weights, least = solution.weights, solution.step.objective
    assert solution.step.status == "converged"
    assert_allclose(objective(weights), least)
    directions = np.vstack([np.eye(weights.size), np.random.default_rng(0).normal(size=(10, weights.size))])
    moves = np.multiply.outer([1e-3, -1e-3], directions).reshape(-1, *weights.shape)
    assert min(objective(weights + move) for move in moves) >= least * (1 - 1e-8)


@for_each(lambda model: model.path)
def test_the_path_passes_through_the_separate_fits(settings):
    request, lambdas = request_for(settings, *sample(1)), [0.3, 20.0, 2.0]
    problem = training_for(request).problem
    path = request.model.path.weights(problem, request.model.complete(problem, request.settings), np.array(lambdas))
    assert_allclose(path, [fit(request.setting(LAMBDA, lam)).solution.weights for lam in lambdas], atol=1e-5)


@for_each()
@pytest.mark.parametrize("decimals", [0, 9], ids=["ties", "distinct"])
def test_row_order_changes_nothing(settings, decimals):
    inputs, values, labels = sample(2)
    inputs, order = inputs.round(decimals), np.random.default_rng(0).permutation(48)
    shuffled = request_for(settings, inputs[order], values[order], labels[order])
    expected = outputs(request_for(settings, inputs, values, labels), probes(inputs))
    assert_allclose(outputs(shuffled, probes(inputs)), expected, atol=1e-6)


@for_each(lambda model: model.task == "classification")
@pytest.mark.parametrize("classes", [2, 3])
def test_label_names_change_nothing(settings, classes):
    inputs, values, labels = sample(3)
    settings = settings.updated({"lambda": 0.5, "reference": "m"})
    forward, backward = (
        fit(request_for(settings, inputs, values, labels % classes, names)) for names in ("mno", "mlk")
    )
    answers = [result.solution.predict(probes(inputs)) for result in (forward, backward)]
    assert_array_equal(answers[0], np.where(answers[1] < 0, -1, classes - 1 - answers[1]))
    assert forward.loss == pytest.approx(backward.loss)


@for_each(lambda model: parameter_of(model, "standardize"))
@pytest.mark.parametrize("degree", [1, 2])
def test_units_change_nothing_when_standardized(settings, degree):
    inputs, values, labels = sample(4)
    settings = settings.updated({"standardize": True, "degree": degree, "lambda": 0.5})

    def converted(rows):
        return (rows + np.array([0, 2000, -5])) * [1e-9, 1, 1e12]

    expected = outputs(request_for(settings, inputs, values, labels), probes(inputs))
    request = request_for(settings, converted(inputs), values, labels)
    assert_allclose(outputs(request, converted(probes(inputs))), expected, atol=1e-5)


@for_each(lambda model: any("irls" in dict(parameter.choices) for parameter in model.parameters))
@pytest.mark.parametrize("seed", range(3))
def test_irls_never_raises_its_objective(settings, seed):
    inputs, values, labels = sample(seed)
    trace = fit(request_for(settings.updated({"solver": "irls"}), inputs, values, labels % 2)).trace
    assert len(trace) > 2
    assert (np.diff(trace) <= 1e-12 * trace[0]).all()


@pytest.mark.parametrize("name", POTENTIALS)
def test_omega_is_the_slope_over_x(name):
    potential, x = POTENTIALS[name](0.7, 1.4), np.random.default_rng(0).normal(0, 2, size=50)
    slopes = (potential.value(x + 1e-6) - potential.value(x - 1e-6)) / 2e-6
    assert_allclose(potential.peak_weight * potential.relative_weight(x), slopes / x, atol=1e-6)


def degenerate(kind):
    inputs, values, labels = sample(5)
    rows = {"one row": [0], "two rows": [0, np.argmax(labels != labels[0])], "duplicate rows": np.arange(24) % 4}
    if kind in rows:
        return inputs[rows[kind]], values[rows[kind]], labels[rows[kind]]
    inputs = {
        "duplicate columns": inputs[:, [0, 0, 1]],
        "constant columns": np.full((48, 2), 0.1),
        "zero columns": np.zeros((48, 2)),
        "wide": np.random.default_rng(0).normal(size=(7, 12)),
        "tiny": inputs * 1e-9,
        "huge": inputs * 1e12,
        "mixed scales": inputs * [1e-9, 1, 1e12],
        "timestamps": inputs + 1.7e12,
    }[kind]
    return inputs, values[: len(inputs)], labels[: len(inputs)]


@pytest.mark.parametrize("name", all_models())
@pytest.mark.parametrize(
    "kind",
    [
        *("one row", "two rows", "duplicate rows", "duplicate columns", "constant columns", "zero columns"),
        *("wide", "tiny", "huge", "mixed scales", "timestamps"),
    ],
)
def test_degenerate_data_gives_a_finite_answer_or_a_named_refusal(name, kind):
    data, model = degenerate(kind), model_named(name)
    setups = [
        {},
        {"standardize": False, "lambda": 1.0, "intercept": "penalized"},
        {"standardize": False, "lambda": 0.1, "intercept": "none", "penalty": "l1", "potential": "tukey"},
        {"standardize": False, "lambda": 1e-6 if name in ("svm", "kernel-ridge", "kernel-svm") else 0.0},
    ]
    for request in {request_for(Settings(model=name).updated(setup), *data) for setup in setups}:
        if kind == "one row" and model.task == "classification":
            with pytest.raises(Refusal, match="only one class"):
                fit(request)
            continue
        result = fit(request)
        solution = pickle.loads(pickle.dumps(result.solution))
        for numbers in (solution.outputs(data[0]), solution.weights, result.trace, [result.loss or 0, result.penalty]):
            assert np.isfinite(numbers).all()
        assert solution.step.status == "converged" or result.notices
