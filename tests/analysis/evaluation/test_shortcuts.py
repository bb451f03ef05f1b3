"""The shortcuts against a fit for each degree, each row and each fold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.analysis.evaluation.shortcuts import left_out_residuals, nested_outputs
from linviz.analysis.evaluation.validation import Folds, error_curve, held_out_sets, reduced_folds
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Training
from linviz.analysis.statistics.held_out import error_and_spread, held_out_error
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.jobs.requests import FitRequest, expansion_of
from linviz.scene.scene import Split
from linviz.scene.sources import set_split
from linviz.scene.tables.table import TRAIN
from tests.scenes import noisy_cells, scene_with

CELLS = noisy_cells(rows=24)
TABLES = {
    "wider than the rows": (CELLS, [0, 1, 2, 3, 7]),
    "three years": ({"year": 2000.0 + np.arange(24) % 3, "u": CELLS["u"], "y": CELLS["y"]}, [3, 1, 2]),
    "a lone level": ({"u": CELLS["u"], "g": ["a", "b"] * 11 + ["a", "c"], "y": CELLS["y"]}, [1, 2]),
    "only text": ({"color": CELLS["color"], "y": CELLS["y"]}, [0, 1, 2]),
    "high degree": ({"u": CELLS["u"], "y": CELLS["y"]}, [1, 9, 16]),
}


def refitted(rows, seen, settings, degrees, inputs):
    each = [settings.set(DEGREE, degree) for degree in degrees]
    return np.array([Training.on(rows, *seen, expansion_of(one)).solve(one).outputs(inputs) for one in each])


def posed(cells, **settings):
    request = FitRequest.of(scene_with(cells, features=list(cells)[:-1], **settings))
    return usable_rows(request.sample), request.settings


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "settings", [{}, {"intercept": "none"}, {"intercept": "penalized"}, {"standardize": False}, {"model": "ridge"}]
)
def test_nested_degrees(table, settings):
    (rows, settings), degrees = posed(TABLES[table][0], **settings), TABLES[table][1]
    given = rows, (rows.inputs[:20], rows.target[:20]), settings, degrees, rows.inputs
    assert_allclose(nested_outputs(*given), refitted(*given), rtol=1e-8)


@pytest.mark.parametrize("table", TABLES)
def test_leaving_one_out(table):
    (rows, settings), degrees = posed(TABLES[table][0]), TABLES[table][1]
    without = [(np.delete(rows.inputs, row, axis=0), np.delete(rows.target, row)) for row in range(24)]
    wanted = np.hstack(
        [refitted(rows, seen, settings, degrees, rows.inputs[[row]]) for row, seen in enumerate(without)]
    )
    found = left_out_residuals(rows, (rows.inputs, rows.target), settings, degrees)
    assert_allclose(rows.target - found, wanted, rtol=1e-8)


@pytest.mark.parametrize(
    ("count", "degree", "has_lone_level"),
    [(30_000, 1, False), (12_000, 3, False), (12_000, 2, True), (23, 1, False), (61, 2, False)],
)
@pytest.mark.parametrize("model", ["ridge", "lasso", "elastic-net"])
def test_penalized_on_all_folds_at_once(model, count, degree, has_lone_level):
    chance, lambdas = np.random.default_rng(0), (1e-4, 30.0, 1e5)
    u, v, levels = 1e6 + chance.lognormal(size=count), chance.normal(size=count), chance.choice(["a", "b"], count)
    cells = {"u": u, "g": levels.tolist(), "v": v, "y": 1e3 + np.sin(u) + v**2 + chance.normal(size=count)}

    def request_for(cells):
        scene = scene_with(cells, features=["u", "g", "v"], model=model, degree=degree)
        return FitRequest.of(set_split(scene, Split(test=0.2)))

    train = usable_rows(request_for(cells).sample).of_set(TRAIN)
    if has_lone_level:
        cells["g"][train[0]] = "c"
    request = request_for(cells)
    rows, settings, folds = usable_rows(request.sample), request.settings, Folds(4)

    def errors(seen, scored):
        trained = Training.on(rows, rows.inputs[seen], rows.target[seen], expansion_of(settings))
        outputs = [trained.solve(settings.set(LAMBDA, lam)).outputs(rows.inputs[scored]) for lam in lambdas]
        return np.mean((np.array(outputs) - rows.target[scored]) ** 2, axis=1)

    held_out = held_out_sets(request.sample, folds)[0]
    by_fold = [errors(np.setdiff1d(train, part), part) for part in held_out]
    curve = error_curve(request, LAMBDA.name, lambdas, folds)
    assert_allclose(curve.train, errors(train, train), rtol=1e-9)
    assert_allclose(curve.validation, np.average(by_fold, axis=0, weights=list(map(len, held_out))), rtol=1e-9)
    reduced = reduced_folds(request, folds, lambdas)
    assert bool(reduced and reduced.errors(settings, lambdas)) != has_lone_level
    assert_allclose(error_and_spread(request, folds, "error"), held_out_error(request, folds, "error")[:2], rtol=1e-9)
