"""Defaults and summaries that are easily wrong without a sign of it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.datasets import load_digits

import linviz
from linviz.files.export.script import script_for
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_transform
from linviz.scene.terms import with_formula
from linviz.views.marks import Line, Sheet, Text
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, vertices

UNIT = np.array([-1.0, 1, -1, 1])
MARKER = {"marker": np.arange(1.0, 13), "state": [{"h": "healthy", "d": "disease"}[one] for one in "hhhhdhhdhddd"]}


def standardizes(scene):
    return dict(FitRequest.of(scene).settings.pairs)["standardize"]


@pytest.mark.parametrize("model", ["knn", "knn-regression", "kmeans", "pca"])
def test_distances_are_standardized_where_one_sd_is_over_ten_times_another(model):
    def scene(scale, **settings):
        table = {"a": UNIT, "b": 500 + scale * UNIT, "constant": [0.1] * 4, "y": [0, 1, 1, 0]}
        return scene_with(table, model, features=["a", "b", "constant"], **settings)

    assert [standardizes(scene(scale)) for scale in (0.09, 1, 9.9, 10.1)] == [True, False, False, True]
    assert not standardizes(scene(100, standardize=False))


def test_the_sds_are_those_of_the_columns_as_the_model_sees_them():
    scene = scene_with({"a": UNIT, "b": 500 + 400 * UNIT, "y": [1, 2, 3, 4.5]}, "knn-regression", features="ab")
    assert standardizes(scene)
    assert not standardizes(set_transform(scene, "b", "log"))
    assert standardizes(with_formula(scene, "y ~ a + b"))
    assert not standardizes(with_formula(scene, "y ~ a + I(b / 100)"))


@pytest.mark.parametrize(("heading", "count", "expected"), [("v", 64, False), ("pixel", 40, False), ("v", 40, True)])
def test_pixels_are_not_standardized(heading, count, expected):
    pixels = {f"{heading}{index}": values for index, values in enumerate(load_digits().data.T[:count])}
    assert standardizes(scene_with(pixels, "pca", features=pixels)) == expected


def test_the_class_that_is_not_the_reference_is_positive():
    fit = linviz.fit(MARKER, model="logistic", reference="healthy", threshold=0.2, lam=0)
    report = fit.report(MARKER)
    assert (report["positive"], report["vectors"]) == ("disease", ["disease"])
    assert report["predictions"] == ["disease" if chance > 0.2 else "healthy" for chance, _ in report["probabilities"]]
    rates = [report["metrics"]["train"][key] for key in ("sensitivity", "specificity", "precision", "auc")]
    assert rates == pytest.approx([4 / 5, 4 / 7, 4 / 7, 31 / 35])
    assert fit.tune("lambda", [0], folds=2, score="error")["train_error"] == [pytest.approx(4 / 12)]


def test_the_script_and_the_pictures_have_the_same_positive_class():
    scene, found = scene_with(MARKER, "logistic", reference="healthy", threshold=0.2), {}
    exec(script_for(scene), found)
    assert [found["classes"][index] for index in found["predicted"]] == ["healthy"] * 5 + ["disease"] * 7
    assert "ROC for disease" in draw(scene, "roc").frame.title
    places = {mark.text: (mark.x, mark.y) for mark in draw(scene, "confusion").all(Text)}
    assert places["sensitivity 80%"] == (0.5, 1.5)  # the first class's row and column
    drawn = draw(scene)
    assert (np.diff(vertices(drawn.one(Line, color="fit"))[:, 1]) > 0).all()
    assert [drawn.rows[row][1] for row in range(12)] == [state == "disease" for state in MARKER["state"]]


def test_a_table_of_answers_says_whose_probability_it_gives():
    table = {"group": list("aaaabbbb"), "state": ["ill", "well", "well", "well", "ill", "ill", "ill", "well"]}
    header, *rows = draw(scene_with(table, "logistic", features=["group"], reference="well")).one(Sheet).blocks[0].rows
    assert header[-1] == "P(ill)"
    assert sorted((row[0], row[-1]) for row in rows) == [("a", "25%"), ("b", "75%")]


@pytest.mark.parametrize("model", ["logistic", "softmax", "lda"])
def test_auc_tells_apart_rows_whose_probabilities_round_to_1(model):
    table = {"x": [-3, -2, -1, 0.5, -0.5, 1, 2, 3, 600, 700, 800, 900], "y": list("nnnnyyyynnyy")}
    assert linviz.fit(table, model=model, test_where="x > 9").report()["metrics"]["test"]["auc"] == 1


@pytest.mark.parametrize("formula", ["y ~ color + u - 1", "y ~ u + I(1 - u) - 1", "y ~ color:u - 1"])
def test_r_squared_is_uncentered_only_where_the_columns_span_no_constant(formula):
    report, oracle = linviz.fit(noisy_cells(), formula).report(), smf.ols(formula, pd.DataFrame(noisy_cells())).fit()
    found = report["metrics"]["train"]["r2"], *(report["inference"][key] for key in ("adjusted_r2", "f", "f_p"))
    assert found == pytest.approx((oracle.rsquared, oracle.rsquared_adj, oracle.fvalue, oracle.f_pvalue))
    assert ("uncentered-r2" in [notice["code"] for notice in report["notices"]]) == (not oracle.k_constant)


@pytest.mark.parametrize(
    ("terms", "meant"),
    [("u + u^2", "I(u^2)"), ("u**3", "I(u^3)"), ("v:log(u)^2", "I(log(u)^2)"), ("(u:v)^2", "I((u * v)^2)")],
)
def test_a_bare_power_is_refused_with_the_spelling_that_is_meant(terms, meant):
    with pytest.raises(linviz.Refusal) as refusal:
        linviz.fit(noisy_cells(), f"y ~ {terms}")
    assert meant in str(refusal.value)
    linviz.fit(noisy_cells(), f"y ~ {meant}")
