import re
import tracemalloc

import numpy as np
import pytest
from scipy.interpolate import BSpline

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.weights.equation import equation
from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_transform
from linviz.scene.points import move_to_set
from linviz.scene.scene import Split
from linviz.scene.tables.table import TEST, TRAIN
from tests.scenes import noisy_cells, scene_with, table_of

POWERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


def fitted(scene):
    return fit(FitRequest.of(scene))


def codes(scene):
    return {notice.code for notice in fitted(scene).notices}


def by_hand(shown, cells):
    """Each line of the equation, from nothing but its text."""
    known = {"sin": np.sin, "cos": np.cos, "pi": np.pi} | cells
    for line in (*shown.definitions, *shown.lines()):
        name, text = re.sub(r"\[(\w+)\]", r"_\1", line).split(" = ")
        text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", r"**\g<0>", text).translate(POWERS).replace("−", "-")
        text = re.sub(r"(?<=\d)(\xa0|(?=π))|[·×]", "*", text).replace("π", "pi*").replace("\xa0", " ")
        known[name] = eval(text, known)
    return np.column_stack([known[side] for side in shown.sides])


def test_the_worked_example():
    scene = scene_with({"latitude": [42, 39, 30, 19, 9], "temperature": [33, 38, 62, 67, 83]})
    assert fitted(scene).solution.coefficients == pytest.approx([97.396, -1.4675], abs=1e-3)
    sydney = predict_table(FitRequest.of(scene), table_of({"latitude": [-33]}))
    assert sydney.values == pytest.approx([145.8], abs=0.05)


@pytest.mark.parametrize("model", ["least-squares", "lasso", "softmax"])
@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"degree": 4}, {"degree": 3, "standardize": False}, {"basis": "fourier", "degree": 5}],
    ids=str,
)
def test_the_equation_evaluated_by_hand_gives_the_fit(model, intercept, settings):
    cells = noisy_cells(3 * (model == "softmax"))
    scene = scene_with(cells, model, features="uv", intercept=intercept, lam=0.05, **settings)
    outputs = fitted(scene).solution.outputs(np.column_stack([cells["u"], cells["v"]])).reshape(60, -1)
    shown = by_hand(equation(FitRequest.of(scene)), cells)
    np.testing.assert_allclose(shown, outputs, atol=5e-3 * np.ptp(outputs, axis=0).max())


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("x", [np.arange(1990.0, 2020), 1.7e9 + 60 * np.arange(30.0)], ids=["years", "timestamps"])
def test_years_and_timestamps_are_ordinary_inputs(x, standardize):
    y = np.sin(np.arange(30) / 5)
    scene = scene_with({"x": x, "y": y}, degree=6, standardize=standardize)
    wanted = np.polynomial.Polynomial.fit(x, y, 6)(x)
    np.testing.assert_allclose(fitted(scene).solution.predict(x[:, None]), wanted, atol=1e-7)
    np.testing.assert_allclose(by_hand(equation(FitRequest.of(scene)), {"x": x})[:, 0], wanted, atol=0.01)


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_a_text_feature_has_a_column_per_level_and_is_not_expanded(intercept):
    cells = noisy_cells()
    scene = scene_with(cells, features=["color", "u"], degree=3, standardize=False, intercept=intercept)
    coded = ["blue", "green", "red"] if intercept == "none" else ["green", "red"]
    columns = [cells["color"] == color for color in coded]
    design = np.column_stack(
        [np.full(60, intercept == "free"), *columns, *(cells["u"] ** power for power in (1, 2, 3))]
    )
    assert fitted(scene).encoding.names[-3:] == ("color=green", "color=red", "u")
    np.testing.assert_allclose(fitted(scene).solution.coefficients, np.linalg.lstsq(design, cells["y"])[0], atol=1e-9)
    np.testing.assert_allclose(
        predict_table(FitRequest.of(scene), scene.data.table).values, design @ fitted(scene).solution.coefficients
    )


def test_each_set_is_scored_on_its_own_rows():
    cells = noisy_cells()
    scene = scene_with(cells, "ridge", split=Split(0.3, 0.2))
    residuals = cells["y"] - predict_table(FitRequest.of(scene), scene.data.table).values
    for index, score in enumerate(fitted(scene).scores.values()):
        rows = scene.data.table.sets.values == index
        error = np.mean(residuals[rows] ** 2)
        assert score == pytest.approx((rows.sum(), error, 1 - error / cells["y"][rows].var()))


def test_missing_cells_and_those_outside_a_transform_are_skipped_and_counted():
    scene = set_transform(scene_with({"x": [1, np.e, np.nan, -1, 0], "y": [1, 3, 0, 0, 0]}), "x", "log")
    assert fitted(scene).counts["skipped"] == 3
    message = fitted(scene).notices[0].message
    assert "1 with no “x” (in row 3); 2 where log(x) is undefined (first in row 4: -1)" in message
    assert fitted(scene).solution.coefficients == pytest.approx([1, 2])


@pytest.mark.parametrize("model", all_models().values(), ids=all_models())
@pytest.mark.parametrize(
    ("x", "y"),
    [([2], [1]), ([2, 2, 2, 2], [0, 1, 1, 0]), ([1, 2, 3], [1, 1, 1]), ([1, 2, 4], [0, 1, 0]), ([0, 0], [0, 1])],
    ids=["one point", "equal x", "constant target", "more terms than points", "zeros"],
)
@pytest.mark.parametrize("settings", [{"degree": 5}, {"degree": 5, "basis": "spline", "intercept": "none"}], ids=str)
def test_a_degenerate_state_gives_finite_numbers_or_a_sentence(model, x, y, settings):
    scene = scene_with({"x": x, "y": y}, model.name, features=["x"], **settings)
    if model.task == "classification" and len(set(y)) == 1:
        with pytest.raises(Refusal, match="only one class"):
            fitted(scene)
        return
    result = fitted(scene)
    assert np.isfinite(result.solution.outputs(np.array(x, dtype=float)[:, None]).max(axis=-1)).all()
    assert np.isfinite([result.loss or 0, result.penalty, *(score.error for score in result.scores.values())]).all()
    if model.linear:
        assert not re.search("undefined|∞", " ".join(equation(FitRequest.of(scene)).lines()))


@pytest.mark.parametrize("model", all_models())
def test_no_points(model):
    with pytest.raises(Refusal, match="no points yet"):
        fitted(scene_with({"x": [], "y": []}, model))


def test_no_training_rows():
    scene = move_to_set(scene_with({"x": [1, 2], "y": [1, 2]}), [0, 1], TEST)
    with pytest.raises(Refusal, match="Every row is held out"):
        fitted(scene)
    assert "constant-target" in codes(move_to_set(scene, [0], TRAIN))


def test_degenerate_states_are_named():
    assert codes(scene_with({"x": [2, 2, 2], "y": [1, 2, 6]})) == {"constant-features", "rank-deficient"}
    assert fitted(scene_with({"x": [2, 2, 2], "y": [1, 2, 6]})).solution.coefficients == pytest.approx([3, 0])
    constant = scene_with({"x": [1, 2, 3], "y": [0.1, 0.1, 0.1]})
    assert (codes(constant), fitted(constant).scores["train"].r2) == ({"constant-target"}, None)
    assert codes(scene_with({"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}, "logistic")) == {"separable"}


def test_more_terms_than_points_give_the_fit_of_least_norm():
    x, y = np.array([0.2, 0.5, 1.0]), np.array([1.0, 0, 2])
    scene = scene_with({"x": x, "y": y}, degree=6, standardize=False, intercept="penalized")
    assert codes(scene) == {"rank-deficient"}
    np.testing.assert_allclose(fitted(scene).solution.coefficients, np.linalg.pinv(np.vander(x, 7, True)) @ y)


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ({f"x{index}": np.linspace(0, 1, 100) for index in range(65)}, {"degree": 20}, "Degree 20 on 64 features"),
        (
            {"x": np.arange(5000), "y": [f"name {index}" for index in range(5000)]},
            {"model": "softmax"},
            "5,000 different labels",
        ),
        ({"x": [f"name {index}" for index in range(5000)], "y": np.arange(5000)}, {"features": "x"}, "5,000 levels"),
        ({name: np.linspace(0, 1, 5000) for name in "abcdey"}, {"degree": 15}, "50,000,000 cells"),
        ({"x": [1, 1e200], "y": [1, 2]}, {}, "too large"),
    ],
    ids=["terms", "classes", "levels", "cells", "magnitude"],
)
def test_limits_are_refused_before_allocating(cells, settings, message):
    scene = scene_with(cells, **settings)
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match=message):
            fitted(scene)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_a_feature_called_t_is_not_defined_by_itself():
    shown = equation(FitRequest.of(scene_with({"t": [1, 2, 3], "y": [1, 4, 2]}, basis="fourier")))
    assert (shown.terms, shown.definitions) == (("sin(πt′)",), ("t′ = (t − 1) / 2",))


def test_each_input_of_a_spline_has_knots_that_reproduce_its_terms():
    cells = {"u": np.append(-1e5, np.arange(19.0)), "v": np.arange(20.0) ** 2 % 23, "y": np.sin(np.arange(20))}
    request = FitRequest.of(scene_with(cells, basis="spline", degree=6))
    terms = fit(request).solution.features.terms.expand(np.column_stack([cells["u"], cells["v"]]))
    for index, (name, line) in enumerate(zip("uv", equation(request).definitions[2:], strict=True)):
        knots = np.array(line.partition(f"in t[{name}] with knots ")[2].split(", "), dtype=float)
        t = (cells[name] - cells[name].min()) / np.ptp(cells[name])
        splines = BSpline.design_matrix(t, np.pad(knots, 3, mode="edge"), 3).toarray()
        np.testing.assert_allclose(splines[:, 1:], terms[:, index::2], atol=1e-3)


def test_without_an_intercept_the_first_text_feature_keeps_all_its_levels():
    cells = {"g": list("aabbcc"), "h": list("pqpqpq"), "y": [1, 2, 5, 6, 9, 10]}
    scene = scene_with(cells, "least-squares", features=("g", "h"), intercept="none")
    assert fitted(scene).encoding.names == ("g=a", "g=b", "g=c", "h=q")
    assert fitted(scene).solution.coefficients[-4:] == pytest.approx([1, 5, 9, 1])
    assert not codes(scene)  # the levels span a constant, so R² is centered
    assert not codes(scene_with(cells, "least-squares", features=("g", "h")))


@pytest.mark.parametrize("solver", ["auto", "gd"])
@pytest.mark.parametrize("model", ["logistic", "softmax"])
@pytest.mark.parametrize(
    ("x", "labels", "words"),
    [
        ([0, 1, 4, 5, 8, 9], "aabbcc", "The classes are separable"),
        ([0, 1, 2, 3, 9, 10], "ababcc", "“c” is separable from the rest"),
        ([0, 1, 2, 3, 9, 10, 11, 12], "ababcdcd", "(“a” from “c”, “a” from “d”, “b” from “c”, “b” from “d”)"),
        ([-1, 0, 0, 1], "aabb", "Some rows are separable"),
        ([0] * 201 + [1], "a" * 200 + "bb", "Some rows are separable"),  # every a is safe, but one b is among them
    ],
)
def test_the_notice_says_which_classes_separate(x, labels, words, model, solver):
    scene = scene_with({"x": x, "y": list(labels)}, model, lam=0, solver=solver)
    (notice,) = fit(FitRequest.of(scene)).notices
    assert words in notice.message
