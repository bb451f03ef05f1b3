"""A formula's columns are held against patsy's, and its fits against plain least squares on those."""

import numpy as np
import patsy
import pytest
from scipy.interpolate import CubicSpline

from linviz.analysis.evaluation.validation import fit_without
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.weights.equation import equation
from linviz.base.notices import Refusal
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Split
from linviz.scene.tables.table import TRAIN
from linviz.scene.terms import with_formula
from tests.scenes import noisy_cells, scene_with, table_of

CELLS = {"n": np.arange(60.0) * 7 % 4, "side": ["left", "right"] * 30, **noisy_cells()}


def request_for(formula, cells=CELLS, **settings):
    return FitRequest.of(with_formula(scene_with(cells, **settings), formula))


def columns_of(request):
    trained = training_for(request)
    return trained.features.raw.expand(trained.inputs)


def fitted(request):
    return predict_table(request, request.table).values


def projected(columns, target):
    return columns @ np.linalg.lstsq(columns, target)[0]


@pytest.mark.parametrize(
    "right",
    [
        "u*v + I(u / v) + np.log(u) + I(v**2)",
        "(u + v + n)**3 - u:v",
        "color*u",
        "u + u:color",
        "color:u",
        "color*side - 1",
        "0 + u + color",
        "color + color:side",
        "side/u",
        "C(n)*side + I(u > 2):v",
        "bs(u, df=6) + bs(v, knots=[1, 2], degree=2):side",
    ],
)
def test_columns_are_those_of_patsy(right):
    """patsy orders its terms otherwise than R, and keeps a first spline where R does not."""
    own, theirs = columns_of(request_for(f"y ~ {right}")), patsy.dmatrix(right, CELLS)
    theirs = np.asarray(theirs)[:, int("Intercept" in theirs.design_info.column_names) :]
    assert own.shape == theirs.shape
    gaps = np.abs(own[:, :, None] - theirs[:, None, :]).max(axis=0)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-12


def test_columns_come_in_the_order_of_r():
    result = fit(request_for("y ~ v:u + side*color + u"))
    assert result.solution.features.names() == [
        *("side=right", "color=green", "color=red", "u"),
        *("v·u", "side=right·color=green", "side=right·color=red"),
    ]


def test_a_natural_spline_spans_scipys_and_runs_straight_beyond_its_ends():
    request, knots = request_for("y ~ ns(u, df=4)"), np.quantile(CELLS["u"], np.linspace(0, 1, 5))
    cardinal = CubicSpline(knots, np.eye(5), bc_type="natural")
    spline = CubicSpline(knots, np.linalg.lstsq(cardinal(CELLS["u"]), CELLS["y"])[0], bc_type="natural")
    new = np.array([-3, 2.2, 9])
    inside = new.clip(knots[0], knots[-1])
    wanted = spline(inside) + (new - inside) * spline(inside, 1)
    np.testing.assert_allclose(predict_table(request, table_of({"u": new})).values, wanted)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "right", ["poly(u, 3)*color", "color + color:poly(u, 2)", "poly(u, 2):v", "poly(u, 2)*poly(v, 2)", "poly(u, 2) - 1"]
)
def test_coefficients_of_powers_are_in_the_datas_units(right, standardize):
    request = request_for(f"y ~ {right}", standardize=standardize)
    columns = np.column_stack([np.full(60, not request.through_origin), columns_of(request)])
    wanted = np.linalg.lstsq(columns, CELLS["y"])[0]
    np.testing.assert_allclose(fit(request).solution.coefficients, wanted, rtol=1e-7, atol=1e-9)
    np.testing.assert_allclose(fitted(request), columns @ wanted)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("raw", [True, False])
def test_powers_without_their_margin_are_centered_as_in_r(raw, standardize):
    u, v, y = CELLS["u"], CELLS["v"], CELLS["y"]
    powers = np.vander(u, 3, increasing=True)
    poly = (powers if raw else np.linalg.qr(powers)[0])[:, 1:]
    columns = np.column_stack([np.ones(60), poly * v[:, None]])
    wanted = columns @ np.linalg.lstsq(columns, y)[0]
    request = request_for(f"y ~ poly(u, 2, raw={raw}):v", standardize=standardize)
    np.testing.assert_allclose(fitted(request), wanted)
    np.testing.assert_allclose(predict_table(request, table_of({"u": u[:3], "v": v[:3]})).values, wanted[:3])
    assert any(text.startswith("mean of") for text in equation(request).definitions) != raw


def test_poly_makes_the_columns_that_the_degree_makes():
    by_degree = FitRequest.of(scene_with(CELLS, "lasso", features=["u"], degree=5))
    by_formula = request_for("y ~ poly(u, 5)", model="lasso")
    np.testing.assert_allclose(fit(by_formula).solution.coefficients, fit(by_degree).solution.coefficients)
    assert equation(by_formula).definitions[0].replace("[u]", "") == equation(by_degree).definitions[0]


def test_high_powers_of_skewed_years_lose_no_rank():
    x = np.random.default_rng(0).exponential(size=300)
    cells = {"year": 2000 + x, "side": ["left", "right"] * 150, "y": np.sin(5 * x)}
    request = request_for("y ~ poly(year, 20) + side", cells)
    alone = FitRequest.of(scene_with(cells, features=["year", "side"], degree=20))
    assert not fit(request).notices
    np.testing.assert_allclose(fitted(request), fitted(alone), atol=1e-7)


def test_knots_and_levels_come_from_the_rows_that_a_fit_sees():
    request = request_for("y ~ bs(u, df=5) + color", split=Split(0.2, 0.2))
    is_seen = request.table.sets.values == TRAIN
    is_blue = CELLS["color"] == "blue"
    fold = fit_without(request, tuple(request.table.ids.values[is_blue]))
    for solution, rows, levels in ((fit(request).solution, is_seen, 3), (fold, is_seen & ~is_blue, 2)):
        spline, color = solution.features.terms.variables
        np.testing.assert_allclose(spline.knots, np.quantile(CELLS["u"][rows], np.linspace(0, 1, 4)))
        assert color.size == levels


def test_rows_outside_a_functions_domain_are_skipped_and_get_no_prediction():
    request = request_for("I(y / v) ~ log(n) + u")
    assert fit(request).counts["skipped"] == 15
    assert "15 rows are skipped where log(n) is undefined" in fit(request).notices[0].message
    kept = CELLS["n"] > 0
    columns = np.column_stack([np.ones(45), np.log(CELLS["n"][kept]), CELLS["u"][kept]])
    assert predict_table(request, request.table).answered.tolist() == kept.tolist()
    np.testing.assert_allclose(fitted(request)[kept], projected(columns, (CELLS["y"] / CELLS["v"])[kept]))


def test_a_knot_outside_the_rows_is_dropped_with_a_notice():
    request = request_for("y ~ bs(u, knots=c(2, 99))")
    assert [notice.code for notice in fit(request).notices] == ["knots-dropped"]
    np.testing.assert_allclose(fitted(request), fitted(request_for("y ~ bs(u, knots=2)")))


def test_text_can_be_compared_inside_a_term():
    own = columns_of(request_for('y ~ I(u * (color == "red")) + color'))
    np.testing.assert_allclose(own[:, 0], CELLS["u"] * (CELLS["color"] == "red"))


def test_too_many_cells_are_refused_before_a_column_is_built():
    cells = {name: np.linspace(0, 1, 6000) for name in "aby"}
    with pytest.raises(Refusal, match="10,000 terms for 6,000 rows"):
        fit(request_for("y ~ bs(a, df=100):bs(b, df=100)", cells))


def test_a_term_that_makes_no_column_is_named():
    (notice,) = fit(request_for("y ~ u + I(color == 'rde')")).notices
    assert notice.code == "empty-term"
    assert "rde" in notice.message
