"""The tables behind the views."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.decomposition import PCA
from sklearn.metrics import roc_curve

from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.files.export.listings import TABLE_FORMATS, as_csv
from linviz.files.export.sheets import predictions_csv
from linviz.scene.edits import toggle_test
from linviz.scene.scene import Split
from linviz.views.registry import suited_views, view_named
from linviz.views.view import Context
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import scene_from

CELLS = noisy_cells(rows=30)
NUMBERS = pd.DataFrame({name: CELLS[name] for name in "uvy"})


def table(scene, view):
    return pd.read_csv(io.StringIO(as_csv(view_named(scene, view).listing(Context.of(scene)))))


@pytest.mark.parametrize("model", ["least-squares", "best-subset", "poisson", "logistic", "knn", "kmeans", "pca"])
def test_every_table_is_a_rectangle_without_formulas_or_hidden_rows(model):
    cells = noisy_cells(2 * (all_models()[model].task == "classification"), rows=30)
    scene, written = scene_with({"=u": cells.pop("u"), **cells}, model, split=Split(0.2, 0.2)), 0
    for view in (view for view in suited_views(scene).values() if view.listing and view.name != "error-map"):
        try:
            text, *_ = (kind.write(view.listing(Context.of(scene))) for kind in TABLE_FORMATS)
        except Refusal:
            continue
        header, *rows = csv.reader(io.StringIO(text))
        assert {len(row) for row in rows} == {len(header)}, view.name
        assert not any(cell.startswith("=") or cell == "test" for row in (header, *rows) for cell in row), view.name
        written += 1
    assert written >= 2


def test_residuals_include_test_rows_once_revealed():
    scene = scene_with(CELLS, split=Split(0, 0.2))
    found = table(toggle_test(scene), "residuals")
    assert (len(table(scene, "residuals")), len(found)) == (24, 30)
    np.testing.assert_allclose(found.fitted + found.residual, CELLS["y"][found.row - 1])


def test_influence_subsets_and_folds_agree_with_statsmodels():
    cells = {name: CELLS[name] for name in "uvy"}
    wanted = sm.OLS(NUMBERS.y, sm.add_constant(NUMBERS[["u", "v"]])).fit()
    influence, scene = wanted.get_influence(), scene_with(cells)
    np.testing.assert_allclose(table(scene, "influence")["Cook's distance"], influence.cooks_distance[0])
    np.testing.assert_allclose(table(scene, "qq")["studentized residual"], influence.resid_studentized_external)
    last = table(scene_with(cells, "best-subset"), "subsets").iloc[-1]
    assert (last.terms, last.RSS) == ("u, v", pytest.approx(wanted.ssr))
    folds, curve = table(scene, "folds"), table(scene, "error").set_index("degree")
    assert curve.loc[1, "train MSE"] == pytest.approx(wanted.ssr / 30)
    assert curve.loc[1, "held-out MSE"] == pytest.approx(np.average(folds.RMSE**2, weights=folds.rows))


def test_a_deviance_is_listed_as_one():
    scene = scene_with(CELLS, "poisson", lam=1)
    folds, curve = table(scene, "folds"), table(scene, "error")
    wanted = np.interp(0, np.log(curve["lambda"]), curve["held-out mean deviance"])
    assert np.average(folds["mean deviance"], weights=folds.rows) == pytest.approx(wanted, rel=0.01)


def test_bias_and_variance_add_up():
    found = table(scene_from("sine", "least-squares"), "bias-variance")
    np.testing.assert_allclose(found[["squared bias", "variance", "noise"]].sum(axis=1), found["sum"])


def test_the_roc_and_the_confusion_matrix_agree_with_the_predictions():
    scene = scene_with(noisy_cells(2), "logistic")
    rows, found = pd.read_csv(io.StringIO(predictions_csv(scene))), table(scene, "roc")
    alarms, hits, _ = roc_curve(rows.y == "dog", rows["P(dog)"], drop_intermediate=False)
    np.testing.assert_allclose([1 - found.specificity, found.sensitivity], [alarms, hits], atol=1e-12)
    assert (
        table(scene, "confusion").set_index("actual").values == pd.crosstab(rows.y, rows["predicted y"]).values
    ).all()


def test_centers_sizes_and_loadings():
    scene = scene_with(CELLS, "kmeans", features="uv", standardize=True)
    clusters, found = pd.read_csv(io.StringIO(predictions_csv(scene))).groupby("cluster"), table(scene, "data")
    np.testing.assert_allclose(found[["u", "v"]], clusters[["u", "v"]].mean())
    assert found["training rows"].tolist() == clusters.size().tolist()
    found = table(scene_with(CELLS, "pca", features="uv", standardize=False), "biplot")
    np.testing.assert_allclose(abs(found[["PC1", "PC2"]].T), abs(PCA().fit(NUMBERS[["u", "v"]]).components_))
