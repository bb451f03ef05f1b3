"""What the window shows and does while the worker has not answered."""

import pytest

from linviz.catalog.common import DEGREE
from linviz.gui.commands import menus
from linviz.gui.plots.content import Content
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.scene.edits import set_value
from linviz.scene.history import Work
from linviz.scene.sources import opening_scene
from linviz.views.view import Context, Frame, Layer, View
from linviz.worker.scheduler import Pending
from tests.scenes import configured, lesson_of
from tests.worker.gated_jobs import gated


def pending(*_):
    raise Pending


def test_a_figure_waits_for_the_layers_that_the_screen_does_without(qapp):
    view = View("slow", "Slow", "", lambda _: True, lambda _: Frame("Slow"), [Layer(pending, transient=True)])
    with pytest.raises(Pending):
        figure_image(Page(Context.of(opening_scene()), [Content(view)]), Figure())


def test_the_errors_on_a_slide_fade_while_they_are_out_of_date(app, monkeypatch):
    app.press("F5")
    errors, before = app.window.slide_foot.errors["train"][1], app.window.slide_foot.grab().toImage()
    with monkeypatch.context() as patch:
        patch.setattr(Context, "scores", property(pending))
        app.session.touch()
        app.wait_until(lambda: not errors.isEnabled())
        assert app.window.slide_foot.grab().toImage() != before
    app.session.touch()
    app.settle()
    assert errors.isEnabled()


def test_a_command_that_still_waits_is_not_carried_over_to_the_next_step(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(menus, "take_best", lambda scene: gated(tmp_path) and set_value(scene, DEGREE, 7))
    app = launch(Work.of(lesson_of(*(configured(opening_scene(), degree=degree) for degree in (1, 3)))))
    app.is_hurried = True
    app.type("*")
    app.press("PgDown")
    (tmp_path / "go").touch()
    app.settle()
    assert app.number("Degree") == "3"
