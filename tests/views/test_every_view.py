"""Every view with every model, on ordinary and degenerate data."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.catalog.common import INTERCEPT
from linviz.catalog.parameters import Settings
from linviz.scene.edits import set_fill
from linviz.scene.pins import pin_fit
from linviz.scene.points import clear_points, move_to_set
from linviz.scene.scene import Columns, Dataset, Scene
from linviz.scene.sources import FIRST_GENERATOR, is_supervised, opening_scene, regenerate
from linviz.scene.tables.table import TEST
from linviz.scene.terms import with_formula
from linviz.views.registry import all_views, suited_views
from linviz.views.view import Hover
from tests.scenes import configured, noisy_cells, scene_with, table_of
from tests.views.drawn import draw, scene_from, words_of

RANDOM = np.random.default_rng(0)
TABLES = {
    "one point": ({"u": [1.0], "v": [2.0]}, [1]),
    "one class or a constant target": ({"u": [1.0, 2, 4]}, [1, 1, 1]),
    "equal x": ({"u": [2.0] * 4}, [0, 1, 0, 1]),
    "equal rows": ({"u": [2.0] * 4, "v": [0.0] * 4}, [0, 1, 2, 1]),
    "more terms than points": ({f"x{index}": RANDOM.normal(size=4) for index in range(14)}, [0, 1, 1, 0]),
    "text only": ({"color": ["red", "blue", "red", "blue"]}, [0, 1, 1, 1]),
    "no features": ({}, [0, 1, 1]),
}


def scene_called(name, model):
    if name not in TABLES:
        scene = regenerate(scene_from("counts" if model.deviance else FIRST_GENERATOR[model.task], model.name), size=15)
        return clear_points(scene) if name == "no points" else scene
    features, target = TABLES[name]
    columns = Columns("y" if is_supervised(model.task) else None, tuple(features))
    return Scene(Dataset(name, table_of(features | {"y": target})), columns, Settings(model=model.name))


@pytest.mark.parametrize("name", ["generated", "no points", *TABLES])
@pytest.mark.parametrize("model", all_models().values(), ids=all_models())
def test_every_view_draws_or_refuses(model, name):
    _draw_every_view(scene_called(name, model), model, name)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("least-squares", "I(y / u) ~ log(u - 1) + bs(u, df=4)"),
        ("lasso", "y ~ poly(u, 2)*sqrt(v - 0.5)"),
        ("ridge", "y ~ factor(I(u > 2))*color"),
        ("logistic", "I(y > 7.5) ~ log(u - 1) + ns(v, df=2)"),
        ("svm", "I(y > 7.5) ~ log(u - 1)"),
        ("knn", "color ~ log(u - 1):v"),
        ("kmeans", "~ log(u - 1) + v"),
        ("pca", "~ poly(u, 2) + v"),
    ],
)
def test_every_view_takes_a_formula(model, formula):
    scene = with_formula(scene_with(noisy_cells(rows=40), model), formula, all_models()[model].task)
    _draw_every_view(scene, all_models()[model], formula)
    assert len(draw(scene).rows) == 40


@pytest.mark.parametrize(
    "model", [one for one in all_models().values() if INTERCEPT in one.parameters], ids=lambda one: one.name
)
def test_every_view_takes_a_model_without_any_weight(model):
    _draw_every_view(configured(scene_called("generated", model), degree=0, intercept="none"), model, "no weights")


@pytest.mark.parametrize(
    ("model", "formula"),
    [("ridge", "y ~ u + color"), ("least-squares", "y ~ u*v + is.na(u)"), ("knn", "color ~ u + v"), ("pca", "~ u + v")],
)
def test_every_view_takes_filled_rows(model, formula):
    cells = noisy_cells(rows=40)
    cells["u"][:5], cells["color"] = np.nan, [*cells["color"][:-3], "", "", ""]
    scene = with_formula(set_fill(scene_with(cells, model), True), formula, all_models()[model].task)
    _draw_every_view(scene, all_models()[model], formula)
    assert set(range(5)) <= set(draw(scene).rows)


def _draw_every_view(scene, model, name):
    assert sum(view.name == "data" and view.suits(scene) for view in all_views()) == 1
    for view in suited_views(scene).values():
        assert all(parameter.help for parameter in view.options(scene))
        is_slow = model.margin or model.is_iterative(scene.settings)
        if view.name in ("bias-variance", "learning-curve", "error-map") and name != "no points" and is_slow:
            continue  # hundreds of fits; the closed forms go through the same drawing
        try:
            drawn = draw(scene, view.name, (300, 200), hover=Hover(view.name, 0.5, 0.5))
        except Refusal as refusal:
            is_separable = (model.name, view.name) == ("logistic", "inference") and "separable" in str(refusal)
            needs_two = view.name in ("scores", "roc") and "there are 3" in str(refusal)
            assert name != "generated" or is_separable or needs_two, f"{view.name} refuses healthy data"
            continue
        assert drawn.marks, view.name
        assert not re.search(r"\b(nan|inf)\b", " ".join(words_of(drawn)), re.IGNORECASE), view.name
        assert np.isfinite([drawn.frame.x.low, drawn.frame.x.high, drawn.frame.y.low, drawn.frame.y.high]).all()


@pytest.mark.parametrize(
    ("source", "model", "features"),
    [
        ("sine", "ridge", None),
        ("surface", "ridge", None),
        ("sparse", "ridge", None),
        ("blobs", "svm", None),
        ("blobs", "memorize", ["x1"]),
        ("blobs", "kmeans", None),
        ("sparse", "pca", None),
    ],
)
def test_test_rows_stay_hidden_until_revealed(source, model, features):
    scene = scene_from(source, model, features)
    table = scene.data.table
    table = table.with_sets(TEST * (table.ids.values < 5))
    scene = replace(scene, data=replace(scene.data, table=table))
    assert set(draw(scene).rows) == set(range(5, len(table)))
    assert set(draw(replace(scene, display=replace(scene.display, test_revealed=True))).rows) == set(range(len(table)))


@pytest.mark.parametrize("basis", ["polynomial", "spline"])
@pytest.mark.parametrize("has_groups", [False, True])
def test_every_view_survives_a_pin_and_no_training_rows(basis, has_groups):
    scene = scene_with(noisy_cells(rows=12), "ridge", features=["u", "color"]) if has_groups else opening_scene()
    scene = pin_fit(configured(scene, basis=basis))
    held_out = move_to_set(scene, scene.data.table.ids.values.astype(int).tolist(), TEST)
    _draw_every_view(held_out, all_models()["ridge"], "no training rows")
