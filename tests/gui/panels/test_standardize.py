import numpy as np

from linviz.analysis.fitting.fit import fit
from tests.scenes import scene_with


def neighbors(spread):
    """The class goes by `mm`, whose SD is 1."""
    cells = {"grams": spread * np.arange(8) / np.arange(8).std(), "mm": [1.0, 3] * 4, "kind": list("abababab")}
    return scene_with(cells, "knn", k=3)


def test_the_checkbox_shows_what_is_in_force_and_overrules_it(launch):
    app = launch(neighbors(500))
    assert app.find("Standardize").isChecked()
    assert fit(app.window.session.context.request).scores["train"].error == 0
    app.push("Standardize")
    assert not app.find("Standardize").isChecked()
    assert fit(app.window.session.context.request).scores["train"].error > 0.5


def test_dragging_a_point_does_not_turn_it_on(launch):
    app = launch(neighbors(9.99))
    app.drag(app.at_row(0), app.at(0, 2))
    grams, mm, _ = (column.values.std() for column in app.scene.data.table.columns)
    assert grams > 10 * mm
    assert not app.find("Standardize").isChecked()
