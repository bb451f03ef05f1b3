"""A module in any room registers its views and overlays, whatever its file is called."""

import sys

import pytest

from linviz.scene.sources import opening_scene
from linviz.views import statistics
from linviz.views.registry import all_views, shown_views, with_view

MODULE = """
from dataclasses import replace

from linviz.views.evaluation import residuals
from linviz.views.view import Layer, Overlay

VIEW = replace(residuals.VIEW, name="newcomer")
OVERLAY = Overlay({order}, lambda scene: True, Layer(lambda context: (), cached=True, transient=True))
"""


def test_a_view_that_is_already_on_show_swaps_places():
    first, second, third = (view.name for view in shown_views(opening_scene()))
    assert with_view(opening_scene(), 0, third).display.views == (third, second, first)


@pytest.mark.parametrize(("file", "order", "is_on_top"), [("aaa", 10_000, True), ("zzz", 0, False)])
def test_a_new_module_is_found_and_its_overlay_lies_where_it_says(tmp_path, monkeypatch, file, order, is_on_top):
    (tmp_path / f"{file}.py").write_text(MODULE.format(order=order))
    monkeypatch.setattr(statistics, "__path__", [*statistics.__path__, str(tmp_path)])
    found = {view.name: view for view in all_views.__wrapped__()}
    del sys.modules[f"{statistics.__name__}.{file}"]
    assert "newcomer" in found
    is_new = [layer.cached and layer.transient for layer in found["data"].layers]
    assert sum(is_new) == 1
    assert is_new[-1] == is_on_top
