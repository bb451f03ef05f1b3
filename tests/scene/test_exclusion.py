import csv
import io
from statistics import NormalDist

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.fitting.fit import fit
from linviz.base.notices import Refusal
from linviz.controls.rules import clause, joined, values_for
from linviz.files.export.script import script_for
from linviz.files.export.sheets import predictions_csv
from linviz.files.scenes import decode, encode
from linviz.jobs.requests import FitRequest
from linviz.scene.exclusion import excluded_rows, keep_only, kept_table, toggle_rows
from linviz.scene.points import add_points, remove_points
from linviz.scene.scene import Split
from linviz.scene.sources import new_sample, opening_scene, set_test_where, set_where, take_all_back
from linviz.scene.tables.table import TEST, TRAIN, Column
from linviz.views.marks import Points
from tests.scenes import lesson_of, noisy_cells, scene_with
from tests.views.drawn import draw

CELLS = noisy_cells()
RULE, KEPT = 'color != "blue" & u < 3.5', (CELLS["color"] != "blue") & (CELLS["u"] < 3.5)
FEATURES = ["u", "v", "color"]


def fit_of(scene):
    return fit(FitRequest.of(scene))


def test_a_rule_gives_the_fit_and_the_split_of_a_table_without_the_other_rows():
    setup = {"features": FEATURES, "split": Split(validation=0.25, test=0.2, seed=3), "degree": 2}
    ruled = fit_of(set_where(scene_with(CELLS, "ridge", **setup), RULE))
    cut = fit_of(scene_with({name: cells[KEPT] for name, cells in CELLS.items()}, "ridge", **setup))
    assert ruled.encoding.names == ("u", "v", "color=red")
    assert (ruled.counts, ruled.scores, ruled.notices) == (cut.counts, cut.scores, ())
    assert ruled.solution.coefficients == pytest.approx(cut.solution.coefficients)


def test_rows_go_out_and_come_back():
    scene = scene_with(CELLS)
    out = toggle_rows(scene, [3, 4])
    assert fit_of(out).solution.coefficients == pytest.approx(
        fit_of(remove_points(scene, [3, 4])).solution.coefficients
    )
    assert toggle_rows(out, [4, 5]).data.left_out == (3, 4, 5)
    assert toggle_rows(out, [3, 4]) == scene == take_all_back(set_where(out, RULE))
    assert kept_table(keep_only(out, [1, 3]).data).ids.values.tolist() == [1, 3]


def test_a_new_point_does_not_inherit_a_deleted_ones_exclusion():
    point = {"u": np.ones(1), "v": np.ones(1), "y": np.ones(1)}
    scene = remove_points(toggle_rows(add_points(scene_with(CELLS), point, TRAIN), [60]), [60])
    assert not excluded_rows(add_points(scene, point, TRAIN).data).any()


def test_a_rule_outlasts_a_new_sample():
    scene = new_sample(set_where(opening_scene(), "x > 0.5"))
    assert kept_table(scene.data)["x"].values.min() > 0.5 > scene.data.table["x"].values.min()


def test_a_rule_takes_the_place_of_the_test_share():
    scene = set_test_where(scene_with(CELLS, split=Split(validation=0.2, test=0.3)), "u > 3")
    assert ((scene.data.table.sets.values == TEST) == (CELLS["u"] > 3)).all()
    assert fit_of(scene).counts["validation"] == round(0.2 * (CELLS["u"] <= 3).sum())


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda scene: set_where(scene, "u > 10"), "u > 10 keeps none"),
        (lambda scene: set_where(scene, "colour == 1"), "Did you mean “color”"),
        (lambda scene: set_test_where(scene, "u > 10"), "no test rows"),
        (lambda scene: set_test_where(scene, "u > 0"), "none is left to train on"),
        (lambda scene: toggle_rows(scene, range(60)), "no row to fit"),
        (lambda scene: toggle_rows(scene, ()), "Select some rows"),
        (lambda scene: toggle_rows(set_where(scene, RULE), [int(KEPT.argmin())]), "The rule"),
    ],
)
def test_refusals(edit, words):
    with pytest.raises(Refusal, match=words):
        edit(scene_with(CELLS))


def test_saving_and_the_exports_follow(capsys):
    scene = toggle_rows(set_test_where(set_where(scene_with(CELLS, features=FEATURES), RULE), "v > 2.5"), [0, 1, 2])
    assert decode(encode(lesson_of(scene)), "saved").steps[0].scene == scene
    sets = [row["set"] for row in csv.DictReader(io.StringIO(predictions_csv(scene)))]
    assert [one == "excluded" for one in sets] == (~KEPT | (np.arange(60) < 3)).tolist()
    exec(script_for(scene), {})
    printed = capsys.readouterr().out.partition("test mean squared error:")[2].split()[0]
    assert float(printed) == pytest.approx(fit_of(scene).scores["test"].error)
    with pytest.raises(Refusal, match="damaged"):
        decode(encode(lesson_of(replace(scene, data=replace(scene.data, where="w > 1")))), "saved")


@pytest.mark.parametrize(
    ("classes", "model", "features", "view"),
    [
        (0, "ridge", ["u"], "data"),
        (0, "ridge", ["u", "v"], "data"),
        (0, "ridge", FEATURES, "data"),
        (0, "least-squares", FEATURES, "residuals"),
        (0, "ridge", FEATURES, "qq"),
        (0, "ridge", FEATURES, "surface"),
        (0, "ridge", ["u", "v"], "effects"),
        (3, "softmax", ["u"], "data"),
        (3, "softmax", ["u", "v"], "data"),
        (0, "kmeans", ["u", "v", "y"], "data"),
        (0, "pca", ["u", "v", "y"], "data"),
    ],
)
def test_excluded_rows_stay_in_sight(classes, model, features, view):
    drawn = draw(set_where(scene_with(noisy_cells(classes), model, features=features), RULE), view)
    faint = drawn.one(Points, label="excluded")
    assert faint.ids.tolist() == np.flatnonzero(~KEPT).tolist()
    assert faint.alpha < 0.5
    assert len(drawn.rows) == 60


def test_an_excluded_row_lies_where_the_fit_without_it_puts_it():
    faint = draw(toggle_rows(scene_with(CELLS, features=["u"]), [7]), "residuals").one(Points, label="excluded")
    predicted = np.polyval(np.polyfit(np.delete(CELLS["u"], 7), np.delete(CELLS["y"], 7), 1), CELLS["u"][7])
    assert (*faint.x, *faint.y) == pytest.approx((predicted, CELLS["y"][7] - predicted))


def test_a_row_left_out_stays_where_it_was_in_the_influence_plot():
    scene = scene_with(CELLS, features=FEATURES)
    assert draw(toggle_rows(scene, [7]), "influence").rows[7][:2] == pytest.approx(draw(scene, "influence").rows[7][:2])


def test_a_row_left_out_keeps_its_studentized_residual_and_ranks_among_the_others():
    scene = scene_with(CELLS, features=FEATURES)
    rows = draw(toggle_rows(scene, [7]), "qq").rows
    x, y, _ = rows.pop(7)
    assert y == pytest.approx(draw(scene, "qq").rows[7][1])
    assert x == pytest.approx(NormalDist().inv_cdf((sum(other[1] < y for other in rows.values()) + 0.5) / 60))


def test_conditions_from_the_lists_are_spelled_as_rules():
    assert joined("a > 1 | b > 1", "&", clause("unit price", "<", "-2")) == "(a > 1 | b > 1) & `unit price` < -2"
    assert [value for value, _ in values_for(Column("x", np.linspace(0.003, 0.95, 500)))][:3] == [
        "0.01",
        "0.02",
        "0.03",
    ]
    assert values_for(Column("day", np.array([1.0]), "date")) == [('"1970-01-02"', "1970-01-02")]
