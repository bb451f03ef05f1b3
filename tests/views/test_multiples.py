"""Any view can be repeated, and the panels share the axes that measure the same thing."""

import numpy as np
import pytest

from linviz.analysis.text.model_names import model_names
from linviz.base.notices import Refusal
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


def named(*formulas):
    scene = scene_with(
        {name: np.arange(30.0) ** (1 + 0.1 * i) for i, name in enumerate(["horsepower", "weight", "year", "age", "y"])},
        "ridge",
    )
    for formula in formulas:
        scene = pin_fit(with_formula(scene, f"y ~ {formula}"))
    return model_names(compared_models(scene))


def test_a_model_is_not_said_to_lack_a_column_that_it_has_in_another_shape():
    curved = "ns(horsepower, df=2) + weight + year"
    assert named("horsepower", curved, f"{curved} + age") == ["horsepower", "without age", f"{curved} + age"]
    assert named("bs(age, df=6)", "bs(age, knots=c(25, 40, 60))")[1] == "bs(age, knots=c(25, 40, 60))"


def test_a_subset_of_a_fixed_size_is_named_for_it():
    subset = pin_fit(configured(choose_model(scene_with(noisy_cells(rows=20), "ridge"), "best-subset"), keep=1))
    assert model_names(compared_models(choose_model(subset, "least-squares")))[0] == "best subset, N = 1"
