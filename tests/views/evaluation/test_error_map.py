"""The map of held-out error over two settings."""

import numpy as np
import pytest

from linviz.analysis.evaluation.error_map import error_map
from linviz.analysis.statistics.held_out import held_out_error
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.jobs.job import CACHE, scheduled_by
from linviz.jobs.requests import FitRequest
from linviz.scene.sources import opening_scene, regenerate
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.evaluation.error_map import VIEW
from linviz.views.marks import Grip, Handle, Heat, Text
from linviz.views.parts.tuning import folds_of, scoring_of
from linviz.views.view import Context
from tests.scenes import configured
from tests.views.drawn import cells, draw, scene_from, with_options


@pytest.mark.parametrize(("model", "method"), [("ridge", "auto"), ("ridge", "5"), ("kernel-ridge", "5")])
def test_each_cell_is_the_held_out_error_of_that_fit_and_the_star_the_lowest(model, method):
    scene = with_options(regenerate(scene_from("sine", model), size=30), {"method": method})
    listing = VIEW.listing(Context.of(scene))
    for x, y, error, _ in listing.rows[40::97]:
        request = FitRequest.of(configured(scene, **dict(zip(listing.header, (x, y), strict=False))))
        assert error == pytest.approx(held_out_error(request, folds_of(scene), scoring_of(scene, request)).error, 1e-5)
    star = draw(scene, "error-map").one(Handle, label="best")
    assert [star.x, star.y] == min(listing.rows, key=lambda row: row[2])[:2]


def test_the_marker_sets_both_and_recomputes_no_map():
    CACHE.clear()
    scene, computed = opening_scene(), []
    drawn = draw(scene, "error-map")
    moved = drawn.one(Handle, color="fit").drag(scene, Grip(0.12345, 3.3))
    assert (moved.settings[LAMBDA], moved.settings[DEGREE]) == (0.123, 3)
    with scheduled_by(lambda job: computed.append(job.analysis) or job.compute()):
        assert draw(moved, "error-map").one(Handle, color="fit").y == 3
        assert draw(configured(scene, **{"lambda": 1e30}), "error-map").one(Handle, color="fit").fill == "paper"
    assert error_map not in computed


def test_a_wild_corner_is_named_and_leaves_the_colors_to_the_rest():
    scene = configured(opening_scene(), basis="legendre")
    drawn, guess = draw(scene, "error-map"), cells(scene, "y", row_set=TRAIN).mean()
    guessing = np.mean((cells(scene, "y", row_set=VALIDATION) - guess) ** 2)
    assert max(row[2] for row in VIEW.listing(Context.of(scene)).rows) > 100 * guessing
    colors = drawn.one(Heat).values
    assert drawn.frame.color_bar.axis.ticks[-1][1] == f"≥{guessing**0.5:.3}"
    assert (colors.min(), colors[-1, 0]) == (0, 1)
    assert {text.text: (text.x, text.y) for text in drawn.all(Text)} == {"↖ overfits": (0, 1), "underfits ↘": (1, 0)}


def test_each_rough_form_is_finer_than_the_one_before_on_the_same_axes():
    forms = [draw(opening_scene(), "error-map", rough=rough) for rough in (2, 1, 0)]
    counts = [len(np.unique(drawn.one(Heat).values)) for drawn in forms]
    assert counts[0] < counts[1] < counts[2]
    assert len({drawn.frame.key for drawn in forms}) == 1
    assert [len(drawn.all(Handle, label="best")) for drawn in forms] == [0, 0, 1]
