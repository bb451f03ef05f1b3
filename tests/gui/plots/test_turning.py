"""Turning a picture in three dimensions with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from linviz.gui.plots.facets import FacetsItem
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.views.marks import Facets
from tests.scenes import lesson_of, noisy_cells, scene_with


@pytest.mark.parametrize("view", ["surface", "bowl"])
def test_a_drag_turns_it_even_from_a_point_and_the_scene_keeps_the_angle(app, view):
    scene = set_display(scene_with(noisy_cells(), features="uv"), views=(view, "data", "error"))
    app.session.start_over(Work.of(lesson_of(scene)))
    app.settle()
    assert app.window.hint.text().startswith("Drag to turn the picture.  ·  ?")
    before = app.drawn(view)
    start = app.at(*before.rows[0][:2], view) if before.rows else app.at_share(0.5, 0.5, view)
    app.drag(start, start + QPoint(60, 20))
    (item,) = app.items(FacetsItem, view)
    assert len(item.quads) == len(before.one(Facets).x)
    assert not np.allclose(app.drawn(view).one(Facets).x, before.one(Facets).x)
    assert dict(app.scene.display.options.pairs)[f"{view}-turn"] > -30
    assert app.scene.data == scene.data
