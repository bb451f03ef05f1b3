"""Marks that a slide can do without, and those that must not tell its answer early."""

import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit
from linviz.files.library import bundled_lesson
from linviz.views.marks import Handle, Note, Points
from linviz.views.view import Context
from tests.views.drawn import draw, scene_from, with_options


@pytest.mark.parametrize(
    ("source", "model", "option", "kind"),
    [
        ("weather-wide", "least-squares", "notices", Note),
        ("moons", "memorize", "notices", Note),
        ("two-blobs", "logistic", "threshold-handle", Handle),
    ],
)
def test_a_switch_removes_its_marks(source, model, option, kind):
    scene = scene_from(source, model)
    assert draw(scene).all(kind)
    assert not draw(with_options(scene, {option: False})).all(kind)


def test_a_solver_at_its_start_does_not_say_where_it_will_end():
    scene = bundled_lesson("robust").steps[-1].scene
    assert "local minimum" in draw(scene).one(Note).text
    assert not draw(scene, step=0).all(Note)


def test_every_weight_of_a_sparse_fit_has_a_dot():
    scene = scene_from("sparse", "lasso", degree=1, lam=4.0)
    kept = np.count_nonzero(fit(Context.of(scene).request).solution.weights[1:])
    assert len(draw(scene, "coefficients").one(Points).x) == kept > 12
