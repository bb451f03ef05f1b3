import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from IPython.lib.pretty import pretty

import linviz
from linviz.catalog import all_models
from linviz.cli import main
from tests.scenes import noisy_cells


@pytest.fixture
def printed(tmp_path, capsys):
    def run(cells, command, *words):
        pd.DataFrame(cells).to_csv(tmp_path / "table.csv", index=False)
        assert main([command, str(tmp_path / "table.csv"), *words]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("model", all_models())
def test_every_model_reports_and_predicts_as_the_command_does(model, printed, tmp_path):
    cells = noisy_cells(3 * (all_models()[model].task == "classification"))
    fit = linviz.fit(cells, model=model, features=["u", "v"], test=0.2, seed=3)
    words = f"--model {model} --features u,v --test 0.2 --seed 3".split()
    wanted = json.loads(printed(cells, "fit", *words, "--json", "--predict", str(tmp_path / "table.csv")))
    assert fit.report(cells) == wanted
    assert fit.summary() + "\n" == printed(cells, "fit", *words)
    if model == "kmeans":
        wanted["predictions"] = list(map(int, wanted["predictions"]))
    if model == "memorize":
        with pytest.raises(linviz.Refusal, match="no coefficients"):
            assert fit.coefficients
    assert fit.predict(cells).tolist() == wanted["predictions"]
    assert len(fit.predict({"u": [], "v": []})) == 0


def test_paths_and_curves_are_the_commands(printed):
    cells = noisy_cells()
    fit = linviz.fit(cells, model="ridge", standardize=False, transform={"u": "log"}, where="v > 1", seed=2)
    words = ["--model=ridge", "--no-standardize", "--transform=u=log", "--where=v > 1", "--seed=2", "--json"]
    assert fit.path(np.array([2, 0.5])) == json.loads(printed(cells, "path", "--lambdas=2,0.5", *words))
    wanted = json.loads(printed(cells, "tune", "--over=degree", "--values=1,2", "--folds=4", *words))
    assert fit.tune("degree", range(1, 3), folds=4) == wanted


def test_coefficients_are_in_the_datas_units_and_outlast_changes():
    x = np.array([1.0, 2, 4, 7])
    fit = linviz.fit({"x": x, "y": 3 + 2 * x}, standardize=True)
    x[:] = 0
    assert (fit.intercept, fit.coefficients) == (pytest.approx(3), {"x": pytest.approx(2)})
    assert fit.predict({"x": 10}) == pytest.approx([23])
    flowers = linviz.fit("iris")
    np.testing.assert_array_equal(np.transpose([*flowers.coefficients.values()]), flowers.report()["coefficients"])


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [2, 10], pd.Categorical([2, 10]), ["2", "10"]])
def test_labels_keep_their_type_and_rows_their_order(labels):
    frame = pd.DataFrame({"x": [0, 9, 1, 8], "y": pd.Series(labels).iloc[[0, 1, 0, 1]]})
    fit = linviz.fit(frame, model="logistic", lam=0.1)
    assert (fit.predict(frame) == frame.y).all()
    with pytest.warns(UserWarning, match="is missing"):
        assert fit.predict({"x": [9, None, 0]}).tolist() == [labels[1], None, labels[0]]


def test_a_categorical_feature_is_matched_by_label():
    fit = linviz.fit(pd.DataFrame({"g": pd.Categorical([4, 6, 4, 6]), "y": [1, 5, 3, 7]}), "y ~ g")
    np.testing.assert_allclose(fit.predict({"g": [6.0, 4.0]}), [6, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1}, "Did you mean lam"),
        ({"lambda_": 1}, "Did you mean lam"),
        ({"class_weight": "balanced"}, "Did you mean class_weights"),
        ({"data": {}}, "table comes first"),
        ({"zzz": 1}, "The options are"),
        ({"model": "ridge", "lam": -1}, "at least 0"),
        ({"model": "ridge", "lam": [1, 2]}, "one name or number"),
        ({"standardize": "no"}, "True or False"),
        ({"delimiter": ";"}, "table in memory"),
        ({"formula": "y ~ w"}, "“w”"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(linviz.Refusal, match=message):
        linviz.fit(noisy_cells(), **options)


def test_a_name_stays_text_in_a_notebook_and_on_a_western_console(monkeypatch):
    fit = linviz.fit({"<b>λ": [1, 2, 4], "y": [1, 3, 2]})
    assert "&lt;b&gt;λ" in fit._repr_html_()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert rb"<b>\u03bb" in fit.summary().encode("cp1252")


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"x": [1, 2, 3, 4], "y": list("aabb")}, {"model": "logistic"}, "without end"),
        ({"x": [1, 2, 4], "twice": [2, 4, 8], "y": [1, 3, 2]}, {}, "Shown is"),
        ({"x": [1, 2, 4], "y": [1, 3, 2]}, {"solver": "gd", "step_size": 50}, "diverged"),
        ({"x": [1, 2, 4], "y": [1, 3, 2]}, {"lam": 100}, "no effect"),
        ({"x": ["1", "2", "4", "?"], "y": [1, 3, 2, 5]}, {"formula": "y ~ x"}, "holds text"),
    ],
)
def test_doubtful_numbers_come_with_a_warning_at_the_callers_line(cells, options, message):
    with pytest.warns(UserWarning, match=message) as caught:
        linviz.fit(cells, **options)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_routine_notice_is_no_warning():
    assert linviz.fit({"x": [1, 2, 4, None], "y": [1, 3, 2, 5]}, "y ~ x - 1").report()["notices"]


def test_a_doubt_about_the_rows_to_predict_is_a_warning(tmp_path):
    fit = linviz.fit({"day": pd.date_range("2020-01-01", periods=3), "y": [1, 3, 2]})
    (file := tmp_path / "new.csv").write_text("day,n\n03/04/2020,1\n05/06/2020,2\n")
    with pytest.warns(UserWarning, match="can be read in two ways|No prediction for 2 of 2"):
        assert np.isnan(fit.predict(file)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("formula", ["y ~ g", 'y ~ I(g == "TRUE")'])
@pytest.mark.parametrize("cells", [[False, True, True], [0, 1, 1], ["false", "True", "TRUE"]])
def test_truth_values_are_matched_however_they_are_spelled(formula, cells):
    fit = linviz.fit({"g": ["FALSE", "TRUE"] * 2, "y": [1, 5, 3, 7]}, formula)
    np.testing.assert_allclose(fit.predict({"g": cells}), [2, 6, 6])


def test_the_rows_with_unseen_levels_are_counted():
    fit = linviz.fit({"g": [False, True] * 2, "y": [1, 5, 3, 7]}, "y ~ g")
    with pytest.warns(UserWarning, match="3 of 4 rows: no training row has “no” in “g”; .*“yes”"):
        fit.predict({"g": ["no", "yes", "yes", "true"]})


def test_the_scikit_learn_call_says_whether_it_needs_standardized_columns():
    assert "Ridge(alpha=1), on standardized columns" in linviz.fit("stackloss", model="ridge").summary()
    assert "on standardized" not in linviz.fit("stackloss", model="ridge", standardize=False).summary()


def test_a_path_may_start_at_home(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "r.csv").write_text("x,y\n1,3\n2,5\n3,7\n")
    np.testing.assert_allclose(linviz.fit("~/r.csv").predict("~/r.csv"), [3, 5, 7])


def test_an_example_is_predicted_by_its_name():
    predicted = linviz.fit("iris").predict("iris")
    assert (len(predicted), predicted[0]) == (150, "setosa")


def test_a_date_to_predict_may_be_iso_text():
    fit = linviz.fit({"day": pd.date_range("2020-01-01", periods=3), "y": [1, 2, 3]})
    with pytest.warns(UserWarning, match="is missing"):
        np.testing.assert_allclose(
            fit.predict({"day": ["2020-01-09T14:00+02:00", None, "2020-01-05"]}), [9.5, np.nan, 5]
        )
    with pytest.warns(UserWarning, match="can be read in two ways|cannot be read as a date"):
        assert np.isnan(fit.predict({"day": "03/04/2020"})).all()


def test_a_summary_is_a_str_that_displays_as_it_prints():
    summary = linviz.fit("stackloss").summary()
    assert isinstance(summary, str)
    assert pretty(summary) == repr(summary) == summary
