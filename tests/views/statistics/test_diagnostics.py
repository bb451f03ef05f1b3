"""What the plots that judge a regression draw, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from linviz.base.notices import Refusal
from linviz.scene.edits import set_features
from linviz.scene.pins import pin_fit
from linviz.scene.points import move_points, move_to_set
from linviz.scene.tables.table import VALIDATION
from linviz.views.marks import Line, Note, Points, Sheet
from linviz.views.registry import view_named
from linviz.views.view import Context, Hover
from tests.scenes import configured, noisy_cells, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options

STACK = scene_from("stackloss", "least-squares")
INPUTS, TARGET = cells(STACK, *STACK.columns.features), cells(STACK, "stack loss")[:, 0]
ORACLE = sm.OLS(TARGET, sm.add_constant(INPUTS)).fit()


def positions(drawn):
    return np.array([drawn.rows[row][:2] for row in sorted(drawn.rows)])


def listing_of(scene, view="inference"):
    listing = view_named(scene, view).listing(Context.of(scene))
    return dict(zip(listing.header, zip(*listing.rows, strict=True), strict=True))


def test_influence_is_the_studentized_residual_against_leverage():
    drawn, wanted = draw(STACK, "influence"), ORACLE.get_influence()
    np.testing.assert_allclose(positions(drawn).T, [wanted.hat_matrix_diag, wanted.resid_studentized_external])
    assert drawn.texts[:3] == [f"row {row + 1}" for row in np.argsort(-wanted.cooks_distance[0])[:3]]


def test_a_row_moved_onto_a_contour_has_that_cooks_distance():
    def moved(shift):
        return sm.OLS(TARGET + shift * (np.arange(21) == 20), ORACLE.model.exog).fit().get_influence()

    shifts = np.linspace(-5, 3, 33)
    distances, heights = np.array(
        [(m.cooks_distance[0][20], m.resid_studentized_external[20]) for m in map(moved, shifts)]
    ).T
    for level, contour in zip((0.5, 1), draw(STACK, "influence").all(Line, dashed=True), strict=True):
        x, y = vertices(contour)[vertices(contour)[:, 1] < 0].T
        height = np.interp(moved(0).hat_matrix_diag[20], x, y)
        assert np.interp(height, heights, distances) == pytest.approx(level, rel=2e-3)


def test_qq_sorts_the_studentized_residuals_against_normal_quantiles():
    wanted = sm.ProbPlot(ORACLE.get_influence().resid_studentized_external, a=0.5)
    found = positions(draw(STACK, "qq"))
    np.testing.assert_allclose(found[found[:, 0].argsort()].T, [wanted.theoretical_quantiles, wanted.sample_quantiles])


def test_the_trend_is_lowess_of_the_training_rows():
    scene = move_to_set(scene_with(noisy_cells(), "least-squares"), range(50, 60), VALIDATION)
    drawn = draw(scene, "residuals")
    (x, y), trend = positions(drawn)[:50].T, drawn.one(Line, label="trend")
    np.testing.assert_allclose(trend.y, sm.nonparametric.lowess(y, x, it=0, xvals=trend.x), atol=1e-10)


@pytest.mark.parametrize("view", ["residuals", "qq", "influence"])
def test_a_far_outlier_stays_in_the_frame_named_and_lit(view):
    scene = move_points(STACK, [6], {"stack loss": 5000.0})
    drawn = draw(scene, view, hover=Hover("data", 0, 0, 6), selection=frozenset([2]))
    x, y = positions(drawn).T
    shares = np.append(drawn.frame.x.share(x), drawn.frame.y.share(y))
    assert 0 < shares.min() < shares.max() < 1
    assert drawn.texts[0] == "row 7"
    assert [(mark.x[0], mark.y[0]) for mark in drawn.all(Points, color="accent")] == [(x[2], y[2]), (x[6], y[6])]


@pytest.mark.parametrize(
    ("x", "y", "said"),
    [([8, 8, 8, 8, 19], [5, 7, 6, 9, 12], "Leverage 1 at row 5"), ([1, 2, 3, 4, 5], [2, 4, 9, 8, 10], "Without row 3")],
)
def test_an_undefined_residual_is_drawn_and_explained(x, y, said):
    drawn = draw(scene_with({"x": x, "y": y}), "influence")
    assert np.isfinite(positions(drawn)).all()
    assert drawn.one(Note).text.startswith(said)


@pytest.mark.parametrize("view", ["qq", "influence"])
def test_an_exact_fit_has_nothing_to_judge(view):
    with pytest.raises(Refusal, match="exact"):
        draw(scene_with({"x": [1, 2, 3, 4], "y": [0.3, 0.6, 0.9, 1.2]}), view)


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_the_table_holds_vif_adjusted_r2_and_f(intercept):
    scene = scene_with({"x": INPUTS[:, 0], "y": TARGET}, "least-squares", degree=2, intercept=intercept)
    design = np.vander(INPUTS[:, 0], 3, increasing=True)[:, int(intercept == "none") :]
    wanted, table = sm.OLS(TARGET, design).fit(), listing_of(scene)
    np.testing.assert_allclose([table["SE"], table["p"]], [wanted.bse, wanted.pvalues])
    for at in (-2, -1):
        r2 = sm.OLS(design[:, at], np.delete(design, at, axis=1)).fit().rsquared
        assert table["VIF"][at] == pytest.approx(1 / (1 - r2))
    notes = " ".join(line for (line,) in draw(scene, "inference").one(Sheet).blocks[1].rows)
    assert f"adjusted R² {wanted.rsquared_adj:.4g}" in notes
    assert f"F(2, {wanted.df_resid:.0f}) = {wanted.fvalue:.4g}" in notes


def test_a_repeated_column_has_no_vif_and_leaves_the_others_theirs():
    u, v, w = INPUTS.T
    found = listing_of(scene_with({"u": u, "twice": 2 * u, "v": v, "w": w, "y": TARGET}))["VIF"]
    assert np.isnan(found[:3]).all()
    np.testing.assert_allclose(found[3:], [variance_inflation_factor(ORACLE.model.exog, at) for at in (2, 3)])


def test_the_bootstrap_is_that_of_refitting_drawn_rows():
    scene, design = with_options(STACK, {"samples": True}), ORACLE.model.exog
    draws = (np.random.default_rng(seed).choice(21, 21) for seed in range(200))
    refits = np.array([sm.OLS(TARGET[rows], design[rows]).fit().params for rows in draws])
    np.testing.assert_allclose(listing_of(scene, "coefficients")["bootstrap SE"], refits.std(axis=0, ddof=1))
    whiskers = vertices(draw(scene, "coefficients").one(Line))[:, 0].reshape(3, 2)
    np.testing.assert_allclose(whiskers.T, np.quantile(refits[:, 1:] * INPUTS.std(axis=0), [0.025, 0.975], axis=0))


@pytest.mark.parametrize(("model", "classes"), [("lasso", 0), ("ls-classifier", 3)])
def test_any_linear_model_has_a_bootstrap_table(model, classes):
    table = listing_of(with_options(scene_with(noisy_cells(classes), model), {"samples": True}))
    assert len(table["term"]) == 5 * max(classes, 1)
    assert min(table["bootstrap SE"]) > 0
    assert np.all(np.less(table["bootstrap 95% from"], table["estimate"]))
    assert np.all(np.less(table["estimate"], table["bootstrap 95% to"]))


@pytest.mark.parametrize(("model", "classes"), [("least-squares", 0), ("ls-classifier", 3)])
def test_an_undetermined_coefficient_has_no_bootstrap_error(model, classes):
    cells = noisy_cells(classes)
    table = listing_of(with_options(scene_with({"twice": 2 * cells["u"], **cells}, model), {"samples": True}))
    for name in ("bootstrap SE", "bootstrap 95% to"):
        assert np.isnan(table[name]).tolist() == [False, True, True, False, False, False] * max(classes, 1)


@pytest.mark.parametrize("view", ["inference", "coefficients"])
def test_a_new_threshold_reruns_no_bootstrap(monkeypatch, view):
    scene = with_options(scene_with(noisy_cells(2), "logistic"), {"samples": True})
    draw(scene, view)
    monkeypatch.delattr("linviz.analysis.statistics.bootstrap.last")
    draw(configured(scene, threshold=0.3), view)


@pytest.mark.parametrize("size", [(700, 500), (900, 150)])
def test_a_comparison_shows_the_models_notices_in_either_layout(size):
    drawn = draw(scene_with(noisy_cells(), features="uv", intercept="none"), "comparison", size)
    assert any("R² is uncentered" in text for text in drawn.texts)


@pytest.mark.parametrize(("model", "classes", "test"), [("least-squares", 0, "F"), ("logistic", 2, "LR χ²")])
def test_the_comparison_has_its_table(model, classes, test):
    scene = set_features(pin_fit(scene_with(noisy_cells(classes), model, features="u")), ("u", "v"))
    assert {"held out", "train", "AIC", test} <= set(draw(scene, "comparison", (900, 500)).texts)
