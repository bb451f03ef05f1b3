"""The split's panel says how rows are dealt and changes it, and the plots show what shuffling would hide."""

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.evaluation.shuffled import shuffled
from linviz.analysis.text.held_out_rows import held_out_words
from linviz.jobs.requests import FitRequest
from linviz.reading import read_text
from linviz.scene.points import move_to_set
from linviz.scene.scene import Columns, Dataset, Dealing, Split
from linviz.scene.sources import scene_of, set_dealing, set_split, set_test_where
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION
from linviz.views.marks import Line
from tests.scenes import configured
from tests.views.drawn import draw, with_options

CHICKS = np.arange(60) // 5
X = CHICKS + np.arange(60) % 5 / 100
Y = np.random.default_rng(0).normal(size=12)[CHICKS]


def chicks(model="least-squares"):
    rows = (f"{chick},{2001 + at // 12}-{at % 12 + 1:02}-01,{X[at]},{Y[at]}\n" for at, chick in enumerate(CHICKS))
    scene = scene_of(Dataset("", read_text("chick,date,x,y\n" + "".join(rows)).table), "y", model)
    return set_dealing(replace(scene, columns=Columns("y", ("x",))), groups="chick")


def test_the_panel_says_how_rows_are_held_out_and_changes_it(launch):
    app = launch(chicks())
    split = app.window.data_panel.split
    assert split.how.text().startswith("Folds hold out whole chicks.")
    app.drag(app.place_of(split.bar, 0.99), app.place_of(split.bar, 0.75))
    assert split.how.text() == "Held out: 3 whole chicks."
    app.pick("Hold out rows", "In order of “date”")
    held = round(60 * app.scene.data.split.validation)
    assert split.how.text() == f"Held out: the last {held} months."
    assert app.scene.data.table.sets.values.tolist() == [TRAIN] * (60 - held) + [VALIDATION] * held
    app.pick("Hold out rows", "At random")
    assert app.scene.data.table.sets.values[:-held].any()


def test_the_bar_keeps_a_test_rule(launch):
    app = launch(set_test_where(chicks(), "chick > 8"))
    bar = app.window.data_panel.split.bar
    app.drag(app.place_of(bar, 0.9), app.place_of(bar, 0.5))
    sets = app.scene.data.table.sets.values
    assert np.array_equal(sets == TEST, CHICKS > 8)
    assert np.count_nonzero(sets == VALIDATION) == 15


def test_sets_chosen_by_hand_are_not_called_whole_or_last():
    table = move_to_set(chicks(), [7], TEST).data.table
    assert held_out_words(table, Dealing(groups="chick")) == "Both trained on and held out: 1 chick."
    assert held_out_words(table, Dealing(order="date")).startswith("Some training rows are no earlier")


def test_the_shuffled_curve_shows_the_leak_without_touching_the_test_rows():
    scene = set_split(configured(chicks("knn-regression"), k=1), Split(validation=0.25, test=0.25))
    (flattering,) = draw(scene, "error").all(Line, label="if shuffled")
    (honest,) = draw(scene, "error").all(Line, color="validation", label="")
    assert flattering.y[0] == 0 < honest.y[0]
    before, after = scene.data.table.sets.values, shuffled(FitRequest.of(scene)).table.sets.values
    assert np.array_equal(before == TEST, after == TEST)
    assert np.count_nonzero(before == TRAIN) == np.count_nonzero(after == TRAIN)
    for other in (set_dealing(scene), with_options(scene, {"shuffled": False})):
        assert not draw(other, "error").all(Line, label="if shuffled")


def test_the_axis_menu_draws_residuals_by_group_and_against_time():
    scene, residuals = chicks(), Y - np.polyval(np.polyfit(X, Y, 1), X)
    choices = {one.title: one.edit(scene) for one in draw(scene, "residuals").frame.x_menu()[0]}
    (means,) = draw(choices["chick"], "residuals").all(Line, label="mean")
    assert means.y[::3] == pytest.approx(residuals.reshape(12, 5).mean(axis=1))
    in_time = draw(choices["date"], "residuals")
    assert in_time.frame.x.scale == "date"
    drawn = np.array([in_time.rows[row][:2] for row in range(60)])
    assert drawn == pytest.approx(np.column_stack([scene.data.table["date"].values, residuals]))


def test_the_target_is_not_offered_as_the_groups(launch):
    scene = set_dealing(chicks())
    menu = launch(replace(scene, columns=Columns("chick", ("x",)))).window.data_panel.split.dealing
    titles = [menu.itemText(index) for index in range(menu.count())]
    assert "In order of “date”" in titles
    assert "By groups of “chick”" not in titles
