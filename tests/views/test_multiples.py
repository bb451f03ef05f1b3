"""Any view can be repeated, and the panels share the axes that measure the same thing."""

import pytest

from linviz.analysis.text.model_names import model_names
from linviz.core.notices import Refusal
from linviz.scene.edits import choose_model
from linviz.scene.pins import compared_models, pin_fit, set_repeat
from linviz.scene.terms import with_formula
from linviz.views.multiples import are_alike, panel_frame, panels_of
from linviz.views.registry import suited_views
from linviz.views.view import Context
from tests.scenes import configured, noisy_cells, scene_with


def ridge():
    return scene_with(noisy_cells(rows=20), "ridge", features=["u"])


def test_every_view_has_a_frame_for_each_panel_on_shared_axes():
    scene, shared = set_repeat(ridge(), "degree", (1, 2)), 0
    for view in suited_views(panels_of(scene)[1].scene).values():
        if view.name not in ("bias-variance", "learning-curve") and view.name in suited_views(scene):  # they are slow
            try:
                first, second = (panel_frame(Context.of(scene), view, index) for index in (0, 1))
            except Refusal:
                continue
            assert (first.title[:8], second.title[:8]) == ("degree 1", "degree 2")
            for one, other in ((first.x, second.x), (first.y, second.y)):
                assert one == other or not are_alike(one, other)
                shared += one.is_drawn and one == other
    assert shared > 10


def test_a_panel_says_when_the_view_does_not_apply_to_its_model():
    scene = set_repeat(ridge(), "model", ("ridge", "knn-regression"))
    with pytest.raises(Refusal, match="does not apply"):
        panel_frame(Context.of(scene), suited_views(scene)["path"], 1)


def test_a_formula_has_no_degree_to_repeat_or_to_be_named_for():
    cubic = set_repeat(pin_fit(configured(ridge(), degree=3)), "degree", (1, 2))
    spline = with_formula(cubic, "y ~ ns(u, df=3)")
    assert panels_of(spline) == []
    with pytest.raises(Refusal, match="formula"):
        set_repeat(spline, "degree", (1, 2))
    models = compared_models(choose_model(pin_fit(spline), "lasso"))
    assert model_names(models) == ["u, degree 3", "ns(u, df=3)", "lasso, ns(u, df=3)"]
