"""The diagram of cross-validation."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from linviz.base.numbers import number, percent
from linviz.scene.edits import set_display
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Boxes, Points
from linviz.views.parts.tuning import curve_for, fold_count, swept
from linviz.views.view import Context
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import cells, draw, scene_from, with_options


def at_round(scene, fold, method="5"):
    return set_display(with_options(scene, {"method": method, "fold": fold}), views=("folds", "data"))


def test_each_round_scores_the_marked_rows_with_a_fit_to_the_others():
    scene = scene_from("line", "least-squares", degree=1)
    (x, y), squares = cells(scene, "x", "y", row_set=TRAIN).T, []
    for fold in range(1, 6):
        is_held = np.isin(x, draw(at_round(scene, fold)).one(Points, label="held out").x)
        line = LinearRegression().fit(x[~is_held, None], y[~is_held])
        misses = (y[is_held] - line.predict(x[is_held, None])) ** 2
        assert number(misses.mean() ** 0.5) in draw(at_round(scene, fold), "folds").texts
        assert number(misses.mean() ** 0.5) not in (draw(at_round(scene, fold - 1), "folds").texts if fold > 1 else ())
        squares += misses.tolist()
    assert len(squares) == len(x)
    assert f"pooled over all 5 rounds: {number(np.mean(squares) ** 0.5)}" in draw(at_round(scene, 0), "folds").texts


def test_the_pooled_error_is_on_the_error_curve():
    scene = at_round(scene_with(noisy_cells(classes=3), "knn", features=["u", "v"], k=3), 0)
    curve = curve_for(scene, Context.of(scene).request, swept(scene))
    (error,) = curve.validation[curve.values == 3]
    assert f"pooled over all 5 rounds: {percent(error)}" in draw(scene, "folds").texts


@pytest.mark.parametrize(("method", "fold", "first"), [("auto", 0, 1), ("loo", 30, 26), ("loo", 2000, 51)])
def test_the_held_out_fold_moves_along_the_diagonal(method, fold, first):
    drawn = draw(at_round(scene_with(noisy_cells(), "ridge"), fold, method), "folds")
    left, _, low, _ = np.vstack([one.sides for one in drawn.all(Boxes, color="validation")[:-1]]).T
    assert (np.diff(left) > 0).all()
    assert (np.diff(low) < 0).all()
    assert [text for text in drawn.texts if text.startswith("round")] == [f"round {first + n}" for n in range(10)]


def test_the_rounds_pool_to_the_log_loss_of_the_error_curve():
    scene = at_round(scene_from("blobs", "softmax"), 0)
    curve = curve_for(scene, Context.of(scene).request, swept(scene))
    texts = draw(scene, "folds").texts
    assert "log loss" in texts
    assert texts[-1].endswith(number(np.interp(1.0, curve.values, curve.validation)))


def test_skipped_rows_make_no_folds():
    scene = scene_with({"x": [1, 2, np.nan, 4, 5, 6], "y": [1, 3, 2, np.nan, 4, 7]})
    assert fold_count(at_round(scene, 0)) == 4
