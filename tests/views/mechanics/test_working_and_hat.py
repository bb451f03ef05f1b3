"""The working, the hat matrix and the residuals, against the blackboard's formulas."""

import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.scene.edits import set_display, toggle_test
from linviz.scene.points import move_points
from linviz.scene.sources import regenerate
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Heat, Line, Note, Points, Sheet
from linviz.views.view import Hover
from tests.scenes import scene_with
from tests.views.drawn import cells, draw, scene_from, with_options

X, Y = np.array([42.0, 39, 30, 19, 9]), np.array([33.0, 38, 62, 67, 83])
DESIGN = np.column_stack([np.ones(5), X])


def blocks_of(scene, **context):
    return {block.title: block for block in draw(scene, "working", **context).one(Sheet).blocks}


def numbers(block):
    rows = [row[1:] for row in block.rows[1:]] if block.has_names else block.rows
    return np.array([[float(cell.replace("−", "-")) for cell in row] for row in rows]).squeeze()


@pytest.mark.parametrize(("intercept", "penalties"), [("free", [0, 30]), ("penalized", [30, 30])])
def test_the_working_is_the_normal_equations(intercept, penalties):
    blocks = blocks_of(scene_with({"x": X, "y": Y}, "ridge", lam=30.0, standardize=False, intercept=intercept))
    matrix = DESIGN.T @ DESIGN + np.diag(penalties)
    beta = np.linalg.solve(matrix, DESIGN.T @ Y)
    expected = {"X": DESIGN, "y": Y, "λI": np.diag(penalties), "XᵀX + λI": matrix, "Xᵀy": DESIGN.T @ Y, "β": beta}
    for title, values in (
        expected | {"eigenvalues": np.linalg.eigvalsh(matrix)[::-1], "ŷ = Xβ": DESIGN @ beta}
    ).items():
        np.testing.assert_allclose(numbers(blocks[title]), values, rtol=6e-4, err_msg=title)
    assert blocks["rank"].rows == [["2 of 2"]]


def test_the_working_follows_a_moved_point():
    scene = move_points(scene_with({"x": X, "y": Y}, standardize=False), [2], {"y": 10})
    expected = np.polyfit(X, Y + 10 * (X == 30), 1)[::-1]
    np.testing.assert_allclose(numbers(blocks_of(scene)["β"]), expected, rtol=6e-4)


def test_a_repeated_column_costs_a_rank_and_gives_an_exact_zero():
    blocks = blocks_of(scene_with({"x": X, "twice": 2 * X, "y": Y}))
    assert blocks["rank"].rows == [["2 of 3"]]
    assert list(numbers(blocks["eigenvalues"])) == [10, 5, 0]


@pytest.mark.parametrize("row", [0, 57, 99])
def test_the_hovered_row_is_lit_even_among_rows_left_out(row):
    block = blocks_of(scene_with({"x": np.arange(100.0) % 7, "y": np.arange(100.0)}), hover=Hover("data", 0, 0, row))[
        "y"
    ]
    assert len(block.rows) < 15
    assert block.rows[block.lit_row] == [str(row)]


def test_wx_is_multiplied_out_at_the_cursor():
    scene = scene_from("iris", "ls-classifier")
    inputs, labels = cells(scene, *scene.columns.features), cells(scene, "species")
    weights = np.linalg.lstsq(np.column_stack([np.ones(150), inputs]), 1.0 * (labels == np.arange(3)))[0].T
    blocks, x = blocks_of(scene, hover=Hover("data", 5.5, 2.0)), np.array([1, 5.5, 2])
    for title, values in {"W": weights, "x": x}.items():
        np.testing.assert_allclose(numbers(blocks[title]), values, rtol=6e-4)
    np.testing.assert_allclose(numbers(blocks["Wx → virginica"]), weights @ x, rtol=6e-4)
    wide = blocks_of(scene_from("iris", "ls-classifier", ["sepal length", "sepal width", "petal length"]))
    np.testing.assert_allclose(numbers(wide["each weight times its x"]), numbers(wide["W"]) * numbers(wide["x"]), 2e-3)


def test_the_working_can_keep_to_the_rank():
    scene = with_options(scene_with({"x": X, "y": Y}, "ridge"), {"rank-only": True})
    assert list(blocks_of(scene)) == ["XᵀX + λI", "eigenvalues of XᵀX + λI", "rank"]


def test_working_without_columns_says_so():
    scene = scene_with({"x": X, "y": Y}, degree=0, intercept="none")
    assert "no columns" in draw(scene, "working").one(Note).text


@pytest.mark.parametrize("lam", [0.0, 200.0])
def test_the_image_is_the_hat_matrix_in_the_order_of_x(lam):
    scene, design = scene_with({"x": X, "y": Y}, "ridge", lam=lam, standardize=False), DESIGN[::-1]
    expected = design @ np.linalg.solve(design.T @ design + np.diag([0, lam]), design.T)
    drawn = draw(scene, "hat-matrix", hover=Hover("hat-matrix", 4.5, 4.5))
    np.testing.assert_allclose(drawn.all(Heat)[0].values[::-1], expected, atol=1e-12)
    assert f"trace {np.trace(expected):.3g}" in drawn.frame.title
    assert f"H(1, 5) = {expected[0, 4]:.3g}".replace("-", "−") in drawn.texts


def test_the_hat_matrix_of_raw_powers_of_years_is_a_projection():
    cells = {"year": 2000.0 + np.arange(20), "y": np.arange(20.0) % 3}
    scene = scene_with(cells, "least-squares", degree=6, standardize=False)
    matrix = draw(scene, "hat-matrix").all(Heat)[0].values[::-1]
    np.testing.assert_allclose(matrix @ matrix, matrix, atol=1e-10)
    assert np.trace(matrix) == pytest.approx(7)


def test_hovering_shows_each_targets_pull_as_an_area():
    scene, hover = scene_with({"x": X, "y": Y}), Hover("data", 42, 33, 0)
    assert not draw(scene, hover=hover).all(Points, label="positive weight")
    row = (DESIGN @ np.linalg.pinv(DESIGN))[0]
    for asking in (with_options(scene, {"hat-row": True}), set_display(scene, views=("data", "hat-matrix"))):
        drawn = draw(asking, hover=hover)
        pulling, pushing = drawn.one(Points, label="positive weight"), drawn.one(Points, label="negative weight")
        areas = dict(zip([*pulling.x, *pushing.x], [*pulling.size**2, *-(pushing.size**2)], strict=True))
        np.testing.assert_allclose(np.array([areas[x] for x in X]) / areas[42], row / row[0])
        assert f"ŷ = {row @ Y:.3g}" in drawn.texts
        assert not drawn.all(Line, label="without this point")


def test_the_hat_matrix_states_its_limit():
    with pytest.raises(Refusal, match="limited to 500 rows"):
        draw(regenerate(scene_from("line", "ridge"), size=3000), "hat-matrix")


def test_residuals_stand_over_fitted_values_and_keep_test_rows_hidden():
    scene = scene_from("weather", "least-squares")
    x, y = cells(scene, "latitude", "temperature").T
    fitted = np.polyval(np.polyfit(*cells(scene, "latitude", "temperature", row_set=TRAIN).T, 1), x)
    assert set(draw(scene, "residuals").rows) == set(np.flatnonzero(scene.data.table.sets.values == TRAIN))
    rows = draw(toggle_test(scene), "residuals").rows
    np.testing.assert_allclose([rows[row][:2] for row in range(len(x))], np.column_stack([fitted, y - fitted]))
