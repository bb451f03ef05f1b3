"""The right panel: the verdict, the bars and the folded equation."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider

from linviz.controls import errors
from linviz.files.library import example_scene
from linviz.scene.edits import choose_model
from linviz.worker.scheduler import Pending
from tests.gui.driver import run_events, shown_in

ARCH = (0.2, 0.45, 0.52, 0.76, 0.72, 0.83, 0.68, 0.66, 0.37, 0.22)


def bar_length(app, color):
    """The longest run of this color in a row of the bars' pixels."""
    bars = app.window.model_panel.errors
    corner = bars.mapTo(app.window, QPoint())
    patch = app.screen()[corner.y() : corner.y() + bars.height(), corner.x() : corner.x() + bars.width()]
    return (patch == app.session.theme.color(color).getRgb()[:3]).all(axis=2).sum(axis=1).max() / bars.width()


def test_ten_clicked_points_at_degree_9_overfit_until_the_best_degree_is_taken(app):
    panel = app.window.model_panel
    app.push("Clear")
    app.pick("Model", "Least squares")
    app.enter("Degree", "9")
    for index, height in enumerate(ARCH):
        app.click(app.at_share(0.07 + 0.095 * index, height))
    assert panel.verdict.verdict.headline == "Overfits"
    assert bar_length(app, "train") < 0.1 < 0.9 < bar_length(app, "validation")
    wild_top = app.limits("error")[3]
    app.push("★ Best degree")
    assert app.limits("error")[3] < wild_top / 10
    assert panel.verdict.verdict.headline == "About right"
    assert 0.1 < bar_length(app, "train") < bar_length(app, "validation") < 0.4


def test_no_control_moves_while_the_readouts_grow_and_shrink(launch):
    app = launch(choose_model(example_scene("diabetes"), "lasso"))
    panel = app.window.model_panel

    def places():
        run_events()
        controls = (one for one in shown_in(panel) if isinstance(one, QAbstractButton | QAbstractSlider))
        return [(one.mapTo(app.window, QPoint()), one.size()) for one in controls]

    app.type("p")
    app.click(app.place_of(panel.equation))
    before, seen, slider = places(), set(), app.slider("Penalty λ")
    with app.holding(app.place_of(slider, 0.5)) as move_to:
        for share in (0.05, 0.8, 1.0):
            move_to(app.place_of(slider, share))
            seen.add((panel.equation.text.text(), panel.verdict.verdict.headline))
            assert places() == before
    assert places() == before
    assert len(seen) == 3


def test_the_equation_folds_to_two_lines_and_opens_on_a_click(app):
    text = app.window.model_panel.equation.text
    assert "more\xa0terms" in text.text()
    assert text.height() < 3 * text.fontMetrics().height()
    app.click(app.place_of(text, 0.99))
    run_events()
    assert all(part in text.text() for part in ("z²", "z⁵", "z⁹", "z = (x"))
    assert text.height() >= text.heightForWidth(text.width())


def test_the_bars_fade_while_their_numbers_are_awaited(app, monkeypatch):
    def pending(*_):
        raise Pending

    bars = app.window.model_panel.errors
    with monkeypatch.context() as patch:
        patch.setattr(errors, "guessing", pending)
        app.session.touch()
        app.wait_until(lambda: not bars.isEnabled())
        assert bar_length(app, "validation") == 0
    app.session.touch()
    app.settle()
    assert bar_length(app, "validation") > 0.5
