"""Best subset by size against brute force, and principal components regression against scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linviz.analysis.evaluation.validation import Folds, error_curve, held_out_sets
from linviz.analysis.fitting.fit import fit
from linviz.analysis.weights.subsets import subset_table
from linviz.catalog.common import LAMBDA
from linviz.catalog.models.best_subset import KEEP
from linviz.core.regression.best_subset import subsets_by_size
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_value
from linviz.views.marks import Backdrop, Boxes, Grip, Points
from tests.files.export.test_script import assert_repeats
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw


def correlated(seed, rows=30, columns=6):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns))
    return x, x @ random.normal(size=columns) + 2 * random.normal(size=rows)


def scene_of(x, y, model, **settings):
    return scene_with({f"x{at}": column for at, column in enumerate(x.T)} | {"y": y}, model, **settings)


def design(x, chosen):
    return np.column_stack([np.ones(len(x)), x[:, list(chosen)]])


def brute_force(x, y, size):
    def rss(chosen):
        return np.sum((y - design(x, chosen) @ np.linalg.lstsq(design(x, chosen), y)[0]) ** 2)

    return min((rss(chosen), chosen) for chosen in combinations(range(x.shape[1]), size))


@pytest.mark.parametrize("seed", range(4))
def test_every_size_is_the_best_of_its_size(seed):
    x, y = correlated(seed, columns=8)
    found = subsets_by_size(design(x, range(8)), y, free_intercept=True)
    for size in range(9):
        rss, chosen = brute_force(x, y, size)
        assert tuple(np.flatnonzero(found.weights[size, 1:])) == chosen
        assert 2 * found.losses[size] == pytest.approx(rss)


def test_keep_overrules_lambda_until_lambda_is_set():
    x, y = correlated(0)
    scene = set_value(scene_of(x[:, :1], y, "best-subset", degree=4, lam=1e9), KEEP, 2)
    result, z = fit(FitRequest.of(scene)), (x[:, :1] - x[:, 0].mean()) / x[:, 0].std()
    assert result.solution.step.objective == pytest.approx(brute_force(z ** np.arange(1, 5), y, 2)[0] / 2)
    assert (result.penalty, result.facts["keep"]) == (0, 2)
    assert fit(FitRequest.of(set_value(scene, LAMBDA, 1e9))).facts["keep"] == 0
    assert [notice.code for notice in fit(FitRequest.of(set_value(scene, KEEP, 9))).notices] == ["k-capped"]


def test_each_fold_selects_for_itself():
    x, y = correlated(1, columns=4)
    request, squares = FitRequest.of(scene_of(x, y, "best-subset")), np.zeros(3)
    for held in held_out_sets(request.sample, Folds(5))[0]:
        seen = np.setdiff1d(np.arange(len(y)), held)
        for size in range(3):
            columns = design(x, brute_force(x[seen], y[seen], size)[1])
            squares[size] += np.sum((y[held] - sm.OLS(y[seen], columns[seen]).fit().predict(columns[held])) ** 2)
    assert_allclose(error_curve(request, "keep", (0, 1, 2), Folds(5)).validation, squares / len(y))


def test_the_subsets_view_shows_the_members_and_a_click_takes_a_size():
    x, y = correlated(2)
    scene = scene_of(x, y, "best-subset", keep=3)
    drawn, best = draw(scene, "subsets"), [brute_force(x, y, size)[1] for size in range(7)]
    # statsmodels does not count σ as a parameter.
    bics = [sm.OLS(y, design(x, chosen)).fit().bic + np.log(len(y)) for chosen in best]
    assert_allclose(subset_table(FitRequest.of(scene)).bic, bics)
    assert drawn.one(Points, symbol="star", color="series2").x == [np.argmin(bics)]
    names = {round(mark.y, 6): mark.text for mark in drawn.marks if getattr(mark, "text", "").startswith("x")}
    cells = drawn.one(Boxes, color="series0").sides
    shown = {(round(sides[:2].mean()), names[round(sides[2:].mean(), 6)]) for sides in cells}
    assert shown == {(len(chosen), f"x{term}") for chosen in best for term in chosen}
    assert drawn.one(Backdrop).drag(scene, Grip(4.8, 0.5)).settings[KEEP] == 5


@pytest.mark.parametrize(("k", "rows"), [(1, 30), (4, 30), (3, 5)])
def test_pcr_is_least_squares_on_the_components(k, rows):
    x, y = correlated(3, rows)
    oracle = make_pipeline(StandardScaler(), PCA(k), LinearRegression()).fit(x, y)
    coefficients = fit(FitRequest.of(scene_of(x, y, "pcr", k=k))).solution.coefficients
    probes = np.eye(7, 6, -1)
    assert_allclose(design(probes, range(6)) @ coefficients, oracle.predict(probes))


def test_pcr_takes_the_components_of_the_chosen_terms():
    x, y = correlated(4, columns=1)
    powers = ((x - x.mean()) / x.std()) ** np.arange(1, 5)
    oracle = make_pipeline(StandardScaler(), PCA(2), LinearRegression()).fit(powers, y)
    assert_allclose(fit(FitRequest.of(scene_of(x, y, "pcr", degree=4))).solution.outputs(x), oracle.predict(powers))


@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize(("model", "settings"), [("best-subset", {"keep": 2}), ("pcr", {"k": 3})])
def test_scripts_repeat_them(model, settings, intercept):
    assert_repeats(scene_with(noisy_cells(), model, degree=2, intercept=intercept, **settings))


def test_the_script_repeats_a_greedy_search():
    scene = scene_of(*correlated(5, 40, 24), "best-subset", keep=3)
    assert [notice.code for notice in fit(FitRequest.of(scene)).notices] == ["greedy"]
    assert_repeats(scene)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("model", "settings"), [("best-subset", {"keep": 2}), ("pcr", {"k": 1})])
def test_a_penalized_intercept_is_no_term_and_no_component(model, settings, standardize):
    x, y = correlated(6)
    free, penalized = (
        fit(FitRequest.of(scene_of(x, y + 50, model, intercept=intercept, standardize=standardize, **settings)))
        for intercept in ("free", "penalized")
    )
    assert_allclose(penalized.solution.coefficients, free.solution.coefficients)
