import csv
import io
import re

import numpy as np
import pytest
import statsmodels.api as sm

from linviz.base.notices import Refusal
from linviz.base.pacing import paced
from linviz.catalog import all_models
from linviz.files.export import sheets
from linviz.files.export.sheets import coefficients_csv, path_csv, predictions_csv, rows_as_text, save_sheet
from linviz.reading import read_table, read_text
from linviz.scene.edits import choose_model, set_transform
from linviz.scene.points import move_to_set
from linviz.scene.sources import choose_generator, opening_scene
from linviz.scene.tables.table import TEST, Column, Table
from linviz.scene.terms import with_formula
from tests.scenes import configured, noisy_cells, scene_with, table_of

LINE = scene_with({"x": [0, 1, 2, np.nan], "y": [1, -1, -3, 5]})


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def test_every_row_is_there_with_its_set_and_prediction():
    header, *rows = cells(predictions_csv(move_to_set(LINE, [2], TEST)))
    assert header == ["x", "y", "set", "predicted y", "note"]
    assert [row[:3] for row in rows] == [
        ["0", "1", "train"],
        ["1", "-1", "train"],
        ["2", "-3", "test"],
        ["", "5", "train"],
    ]
    assert [float(row[3]) for row in rows[:3]] == pytest.approx([1, -1, -3])
    assert rows[3][3:] == ["", "“x” is missing."]


def test_another_tables_rows():
    header, row = cells(predictions_csv(LINE, table_of({"predicted y": ["old"], "X": [10]})))
    assert header[:3] == ["predicted y", "X", "predicted y (2)"]
    assert float(row[2]) == pytest.approx(-19)
    with pytest.raises(Refusal, match="no column called “x”"):
        predictions_csv(LINE, table_of({"u": [1]}))


def test_a_transformed_target_is_named():
    assert cells(predictions_csv(set_transform(scene_with(noisy_cells()), "y", "log")))[0][5] == "predicted log(y)"
    assert cells(predictions_csv(with_formula(scene_with(noisy_cells()), "I(y > 7) ~ u")))[0][5] == "predicted y > 7"


@pytest.mark.parametrize("model", ["softmax", "logistic", "knn"])
def test_probabilities_belong_to_the_classes_that_trained(model):
    data = noisy_cells(3)
    scene = move_to_set(scene_with(data, model), np.flatnonzero(data["y"] == "cat"), TEST)
    header, *rows = cells(predictions_csv(scene))
    assert header[-3:] == ["predicted y", "P(dog)", "P(eel)"]
    for *_, predicted, dog, eel in rows:
        assert float(dog) + float(eel) == pytest.approx(1)
        assert predicted == ("dog" if float(dog) > 0.5 else "eel")


def test_a_row_without_an_answer_has_an_empty_cell():
    scene = scene_with({"x": [1, 2], "class": ["a", "b"]}, "memorize")
    assert cells(predictions_csv(scene, table_of({"x": [2, 3]})))[1:] == [
        ["2", "b", ""],
        ["3", "", "The model has no answer for these inputs."],
    ]


@pytest.mark.parametrize("model", all_models().values(), ids=all_models())
def test_each_model_gives_a_full_sheet_or_a_sentence(model):
    scene = choose_model(opening_scene(model.task), model.name)
    scene = configured(choose_generator(scene, "counts") if model.deviance else scene, degree=2)
    sheets = [(predictions_csv, True), (coefficients_csv, model.linear)]
    for sheet, exists in [*sheets, (lambda scene: path_csv(scene, (2.0, 1.0)), model.path)]:
        if exists:
            assert len({len(row) for row in cells(sheet(scene))}) == 1
        else:
            with pytest.raises(Refusal, match=re.escape(f"{model.title} has no")):
                sheet(scene)


def test_coefficients():
    header, intercept, slope = cells(coefficients_csv(LINE))
    assert header[:8] == ["term", "coefficient", "SE", "t", "p", "95% from", "95% to", "VIF"]
    assert (intercept[0], slope[0]) == ("intercept", "x")
    assert (float(intercept[1]), float(slope[1])) == pytest.approx((1, -2))


def test_the_lasso_path_runs_from_nothing_to_least_squares():
    header, first, last = cells(path_csv(choose_model(LINE, "lasso")))
    assert header == ["lambda", "intercept", "x"]
    assert [*map(float, first[1:] + last)] == pytest.approx([-1, 0, 0, 1, -2])


def test_a_classifiers_path_agrees_with_its_coefficients():
    scene = scene_with(noisy_cells(3), "logistic", lam=0.5)
    header, *rows = cells(path_csv(scene, (3.0, 0.5)))
    assert header == ["lambda", "class", "intercept", "u", "v", "color=green", "color=red"]
    assert [row[:2] for row in rows] == [["3", "cat"], ["3", "dog"], ["0.5", "cat"], ["0.5", "dog"]]
    wanted = np.array(cells(coefficients_csv(scene)))[1:, 1:].astype(float).T
    np.testing.assert_allclose(np.array(rows)[2:, 2:].astype(float), wanted, rtol=1e-6)


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-inf"])
def test_a_formula_stays_text_and_a_negative_number_a_number(formula):
    scene = scene_with({formula: [-1.5, -2e-9, 3], "class": [formula, "-1", "-1"]})
    sheets = [predictions_csv(scene), coefficients_csv(scene), path_csv(scene, (1.0,))]
    for rows in [*map(cells, sheets), cells(rows_as_text(scene.data.table, [0, 1]), "\t")]:
        flat = [cell for row in rows for cell in row]
        assert formula not in flat
        assert f"'{formula}" in flat
    assert [row[:2] for row in cells(sheets[0])[1:3]] == [["-1.5", f"'{formula}"], ["-2e-09", "-1"]]


def test_copied_rows_paste_back():
    table = Table.of(
        [*table_of({"name": ["a", 'b "c"', "d,e"], "x": [1, 0.1, -3]}).columns, Column("day", [0, 1, 2.5], "date")]
    )
    pasted = read_text(rows_as_text(table, [1, 2])).table
    assert [[column.text(value) for value in column.values] for column in pasted.columns] == [
        ['b "c"', "d,e"],
        ["0.1", "-3"],
        ["1970-01-02", "1970-01-03 12:00:00"],
    ]


def test_a_saved_sheet_reads_back_to_the_last_digit(tmp_path):
    scene = scene_with({"größe": np.random.default_rng(0).random(25_000), "y": np.arange(25_000)})
    save_sheet(predictions_csv(scene), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert np.array_equal(read_table(tmp_path / "out.csv").table["größe"].values, scene.data.table["größe"].values)


@pytest.mark.parametrize(("rows", "columns"), [(100, 2), (4, 50), (4, 70)])
def test_a_long_or_wide_sheet_can_be_stopped_between_its_blocks(monkeypatch, rows, columns):
    monkeypatch.setattr(sheets, "CELLS_AT_ONCE", 50)
    numbers, shares = np.arange(rows * columns).reshape(rows, columns), []
    table = Table.of(Column(f"x{at}", values) for at, values in enumerate(numbers.T))
    with paced(lambda work, done: shares.append(done)):
        text = rows_as_text(table, range(rows))
    assert shares == [0, 0.25, 0.5, 0.75]
    assert cells(text, "\t")[1:] == numbers.astype(str).tolist()


def test_a_held_out_row_whose_level_did_not_train_keeps_its_scored_prediction_with_a_note():
    data = noisy_cells()
    scene = move_to_set(scene_with(data, features=["u", "color"]), np.flatnonzero(data["color"] == "red"), TEST)
    header, *rows = cells(predictions_csv(scene))
    assert header[-1] == "note"
    assert {(row[2], row[-1]) for row in rows if row[-1]} == {("red", "No training row has “red” in “color”.")}
    assert all(row[header.index("predicted y")] for row in rows)


def test_the_numbers_of_the_whole_fit_are_further_columns():
    data, classes = noisy_cells(), noisy_cells(2)
    design = sm.add_constant(np.column_stack([data["u"], data["v"]]))
    line, logit = sm.OLS(data["y"], design).fit(), sm.Logit(classes["y"] == "dog", design).fit(disp=0)
    for scene, wanted in (
        (
            scene_with(data, features="uv"),
            {"adjusted R2": line.rsquared_adj, "F": line.fvalue, "sigma": line.scale**0.5},
        ),
        (scene_with(classes, "logistic", features="uv"), {"deviance": -2 * logit.llf, "AIC": logit.aic}),
    ):
        text = coefficients_csv(scene)
        assert text.isascii()
        for row in csv.DictReader(io.StringIO(text)):
            assert {name: float(row[name]) for name in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("features", [["u"], []])
def test_an_intercept_that_was_not_fitted_is_0_and_has_no_test(features):
    assert cells(coefficients_csv(scene_with(noisy_cells(), features=features, intercept="none")))[1][:3] == [
        "intercept",
        "0",
        "",
    ]
