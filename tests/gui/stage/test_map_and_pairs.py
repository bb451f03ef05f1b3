"""The error map and the scatter matrix under the mouse."""

import pytest

from linviz.catalog.common import DEGREE, LAMBDA
from linviz.scene.edits import set_display
from linviz.views.marks import Handle, Heat
from tests.views.drawn import scene_from


def test_the_map_sets_both_settings_and_a_pair_becomes_the_large_plot(launch):
    app = launch(set_display(scene_from("surface", "ridge"), views=("error-map", "data", "pairs")))
    colors = app.drawn("error-map").one(Heat)
    app.drag(app.at(1, 1, "error-map"), app.at(10, 3, "error-map"))
    assert (app.value("Penalty λ"), app.scene.settings[DEGREE]) == (pytest.approx(10, 0.1), 3)
    assert app.drawn("error-map").one(Heat).values is colors.values
    best = app.drawn("error-map").one(Handle, label="best")
    app.click(app.at(best.x, best.y, "error-map"))
    assert (app.scene.settings[LAMBDA], app.scene.settings[DEGREE]) == (best.x, best.y)
    app.click(app.at(0.5, 0.1, "pairs"))
    assert list(app.views) == ["data", "error-map", "pairs"]
    assert (app.drawn().frame.x.label, app.drawn().frame.y.label) == ("x2", "y")
