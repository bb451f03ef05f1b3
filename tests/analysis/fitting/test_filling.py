"""Filling is checked against scikit-learn's imputer, refitted in each fold."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linviz
from linviz.analysis.data.slices import input_means
from linviz.analysis.evaluation.validation import Folds, error_curve, held_out_sets
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.held_out import held_out_error
from linviz.analysis.weights.equation import equation
from linviz.base.notices import Refusal
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_fill, set_transform
from linviz.scene.points import move_to_set
from linviz.scene.tables.table import TEST
from linviz.scene.terms import with_formula
from tests.files.export.test_script import assert_repeats
from tests.scenes import scene_with


def gappy(rows=40):
    random = np.random.default_rng(0)
    a, b = random.uniform(1, 9, (2, rows))
    g = random.choice(["p", "q", "r", ""], rows).tolist()
    y = a - b + random.normal(size=rows)
    a[::5], b[3::7] = np.nan, np.nan
    return {"a": a, "b": b, "g": g, "y": y}


def filled(cells, **options):
    return set_fill(scene_with(cells, **options), True)


@pytest.mark.parametrize("count", [4, 40])
@pytest.mark.parametrize(("model", "over"), [("least-squares", "degree"), ("ridge", "lambda")])
def test_each_fold_learns_its_own_means(model, over, count):
    cells, folds = gappy(), Folds(count)
    request = FitRequest.of(filled(cells, model=model, features=["a", "b"]))
    x, y, squares = np.column_stack([cells["a"], cells["b"]]), cells["y"], []
    for part in held_out_sets(request.sample, folds)[0]:
        seen = np.setdiff1d(np.arange(40), part)
        last = Ridge(1.0) if model == "ridge" else LinearRegression()
        oracle = make_pipeline(SimpleImputer(), StandardScaler(), last).fit(x[seen], y[seen])
        squares += list((oracle.predict(x[part]) - y[part]) ** 2)
    assert error_curve(request, over, (1.0,), folds).validation[0] == pytest.approx(np.mean(squares))
    if model == "least-squares":
        assert held_out_error(request, folds, "error").error == pytest.approx(np.mean(squares))


@pytest.mark.parametrize("rare", ["a", "z"])
def test_an_unseen_level_counts_as_the_training_shares_in_a_fold_too(rare):
    g, y = ["p"] * 3 + ["q"] * 6, [0.0] * 3 + [3.0] * 6
    assert linviz.fit({"g": g, "y": y}, "y ~ g", fill=True).predict({"g": [rare, None]}) == pytest.approx([2, 2])
    request = FitRequest.of(filled({"g": [*g, rare], "y": [*y, 12.0]}))
    assert error_curve(request, "degree", (1.0,), Folds(10)).validation[0] == pytest.approx((12 - 2) ** 2 / 10)


def test_an_unseen_level_equals_no_other_but_a_plot_holds_the_commonest():
    made = linviz.fit({"g": ["p"] * 3 + ["q"] * 6, "y": [0.0] * 3 + [3.0] * 6}, 'y ~ I(g == "q")', fill=True)
    assert made.predict({"g": ["new", "q"]}) == pytest.approx([0, 3])
    request = FitRequest.of(made._scene)
    assert fit(request).solution.outputs(input_means(request.sample)[None]) == pytest.approx([3])


def test_held_out_rows_teach_nothing_and_a_missing_target_is_skipped():
    scene = filled({"a": [1, 2, np.nan, 6, 50, 100], "y": [1, 2, 3, 5, np.nan, 7]})
    request = FitRequest.of(set_transform(move_to_set(scene, [5], TEST), "a", "log"))
    rows = usable_rows(request.sample)
    assert (rows.skipped, rows.filled_ids.tolist(), rows.inputs[2, 0]) == (1, [2], pytest.approx(np.log(3)))
    assert equation(request).definitions == ("log(a) = 1.0986 in rows without log(a)",)


def test_a_column_that_only_is_na_reads_skips_no_rows():
    made = linviz.fit({"a": [1, None, 3, None], "y": [1, 5, 1, 5]}, "y ~ is.na(a)")
    assert made.predict({"a": [None, 7]}) == pytest.approx([5, 1])


@pytest.mark.parametrize("formula", ["y ~ a + b + g", "y ~ log(a)*g + poly(b, 2) + is.na(a)", "y ~ b + I(!is.na(g))"])
@pytest.mark.parametrize("rows", [40, 1200])
def test_the_script_fills_alike(formula, rows):
    cells = gappy(rows)
    cells["g"][1] = "new"
    scene = move_to_set(filled(cells), [0, 1, 2, 3], TEST)
    assert len(assert_repeats(with_formula(scene, formula))["predicted"]) == rows


@pytest.mark.parametrize("terms", [{"features": ["x", "town"]}, {"formula": "y ~ x*town"}])
def test_a_refusal_for_size_names_the_column(terms):
    x = np.arange(60_000.0)
    with pytest.raises(Refusal, match="“town”"):
        linviz.fit({"x": x, "town": [f"t{row % 900}" for row in range(len(x))], "y": x}, **terms)
