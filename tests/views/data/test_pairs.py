"""The scatter matrix."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from linviz.scene.edits import set_option, toggle_test
from linviz.scene.points import move_to_set
from linviz.scene.tables.table import TEST
from linviz.views.data.pairs import VIEW
from linviz.views.marks import Note, Points
from linviz.views.view import Context, Viewport
from tests.scenes import scene_with
from tests.views.drawn import cells, draw, scene_from

IRIS = ["sepal length", "sepal width", "petal length", "petal width"]


def test_correlations_agree_with_pandas_despite_gaps_offsets_and_constants():
    values = np.random.default_rng(0).normal(size=(50, 4)).cumsum(axis=1) * [1, 1e-9, 1, 0] + [0, 0, 1e6, 0.1]
    values[:9, 0] = values[5:20, 1] = np.nan
    frame = pd.DataFrame(values[:, [0, 1, 3, 2]], columns=[*"uvwy"])
    scene = scene_with({name: frame[name].to_numpy() for name in frame}, "ridge", features=[*"uvw"])
    listing = VIEW.listing(Context.of(replace(scene, columns=replace(scene.columns, fill=True))))
    assert np.array([row[1:] for row in listing.rows]) == pytest.approx(frame.corr().to_numpy(), nan_ok=True)


def test_test_rows_are_neither_drawn_nor_counted_until_revealed():
    hidden = move_to_set(scene_from("iris", "lda", IRIS), list(range(40)), TEST)
    for scene, first in ((hidden, 40), (toggle_test(hidden), 0)):
        expected, drawn = np.corrcoef(cells(scene, *IRIS)[first:].T), draw(scene, "pairs")
        assert np.array([row[1:] for row in VIEW.listing(Context.of(scene)).rows]) == pytest.approx(expected)
        assert f"r = {expected[0, 2]:.2f}" in drawn.texts
        assert sum(len(points.x) for points in drawn.all(Points)) == 6 * (150 - first)
        assert len({(points.color, points.symbol) for points in drawn.all(Points)}) == 3


def test_of_many_features_it_shows_those_closest_to_the_target_and_lists_all():
    scene = scene_from("diabetes", "ridge")
    drawn, listing = draw(scene, "pairs", (300, 200)), VIEW.listing(Context.of(scene))
    assert [text for text in drawn.texts if text in listing.header] == ["bmi", "ltg", "progression"]
    assert drawn.one(Note).text.startswith("The 2 of 10 columns")
    assert len(listing.rows) == 11


@pytest.mark.parametrize(
    ("source", "model", "features", "place", "axes"),
    [
        ("iris", "lda", IRIS, (0.4, 0.1), ("sepal width", "petal width")),
        ("iris", "kmeans", IRIS, (0.9, 0.9), ("sepal length", "petal width")),
        ("diabetes", "ridge", ["age", "bmi", "bp"], (0.4, 0.1), ("bmi", "progression")),
        ("diabetes", "ridge", ["age", "bmi", "bp"], (0.4, 0.4), ("bmi", "bp")),
    ],
)
def test_a_click_puts_that_pair_on_the_axes_of_the_large_plot(source, model, features, place, axes):
    scene = scene_from(source, model, features)
    clicked = VIEW.click(Context.of(scene)._replace(viewport=Viewport()), *place)
    frame = draw(clicked).frame
    assert (clicked.display.views[0], frame.x.label, frame.y.label) == ("data", *axes)
    assert (clicked.columns, clicked.settings) == (scene.columns, scene.settings)


def test_the_tables_other_columns_are_shown_and_a_click_fits_on_them():
    scene = scene_from("iris", "lda", IRIS[2:])
    assert [text for text in draw(scene, "pairs").texts if text in IRIS] == IRIS
    assert VIEW.click(Context.of(scene)._replace(viewport=Viewport()), 0.1, 0.6).columns.features == (*IRIS[:2],)
    assert VIEW.listing(Context.of(set_option(scene, *VIEW.options(scene), False))).header[1:] == IRIS[2:]
