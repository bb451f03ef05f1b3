import numpy as np
from PySide6.QtWidgets import QWidget

from linviz.views.marks import Points
from tests.scenes import scene_with

X, NOISE = np.random.default_rng(0).normal(size=(2, 60))


def test_one_click_keeps_incomplete_rows_and_another_skips_them_again(launch):
    app = launch(scene_with({"x": np.where(np.arange(60) < 4, np.nan, X), "y": X + NOISE}))
    panel = app.window.data_panel

    def marked():
        return sum(len(mark.x) for mark in app.drawn().marks if isinstance(mark, Points) and mark.label == "filled")

    app.push(panel.keep)
    assert (panel.skipped.text(), marked()) == ("4 rows are filled in: “x”.", 4)
    app.push(panel.keep)
    assert panel.skipped.text().startswith("4 rows are skipped")
    assert not marked()


def test_a_leak_is_pointed_out_and_one_click_takes_it_out(launch):
    app = launch(scene_with({"copy": 2 * X, "near": X + NOISE, "y": X}))
    verdict = app.find("Verdict", QWidget)
    assert verdict.verdict.headline == "Suspiciously easy"
    app.push(app.window.banners.about("leak").buttons["Take it out"])
    assert app.scene.columns.features == ("near",)
    assert not app.window.banners.shown
    assert verdict.verdict.headline != "Suspiciously easy"
