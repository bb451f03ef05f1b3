"""The lift and the basis functions, against scikit-learn and numpy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, scale

from linviz.analysis.data.lift import Lifting, lift
from linviz.analysis.data.space import Space
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.numbers import number
from linviz.controls.actions import scenes_between
from linviz.scene.terms import with_formula
from linviz.views.marks import Area, Facets, Line, Note, Rule
from linviz.views.registry import view_named, with_view
from linviz.views.view import Context
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, scene_from, vertices, with_options


def lifted(scene, inputs, pair=()):
    context = Context.of(scene)
    return lift(Lifting(context.source, context.request, Space(context.request.sample, inputs, False), pair, False))


def test_a_row_rises_by_its_curved_terms():
    cells = noisy_cells(classes=2)
    found = lifted(scene_with(cells, "logistic", features="uv", degree=2), (0, 1), (0, 1))
    terms = PolynomialFeatures(2, include_bias=False).fit_transform(scale(np.column_stack([cells["u"], cells["v"]])))
    oracle = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(terms, cells["y"])
    points = found.rows.points
    assert_allclose(points[:, 2], terms[:, 2:] @ oracle.coef_[0, 2:], atol=1e-6)
    assert_allclose(points[:, 2] + found.flat_part(points[:, :2]), oracle.decision_function(terms), atol=1e-6)


def test_a_formula_is_split_into_straight_and_curved_terms():
    cells = noisy_cells()
    found = lifted(with_formula(scene_with(cells, "least-squares"), "y ~ u + log(u)", "regression"), (0,))
    weights = np.linalg.lstsq(np.column_stack([np.ones(60), cells["u"], np.log(cells["u"])]), cells["y"])[0]
    assert_allclose(found.rows.points[:, 1], weights[2] * np.log(cells["u"]))
    assert found.flat[1] == pytest.approx(weights[1])


@pytest.mark.parametrize(("model", "settings"), [("logistic", {"degree": 3, "threshold": 0.8}), ("qda", {})])
def test_the_plane_parts_the_rows_as_the_model_does(model, settings):
    scene = scene_with(noisy_cells(classes=2), model, features=["u", "v", "color"][: 3 if settings else 2], **settings)
    context = Context.of(scene)
    space = Space(context.request.sample, (0, 1), False)
    found = lift(Lifting(context.source, context.request, space, (0, 1), not settings))
    points, predicted = found.rows.points, context.source.result().predict(usable_rows(space.sample).inputs)
    assert np.array_equal(points[:, 2] > -found.flat_part(points[:, :2]), predicted == 1)


def test_the_cut_drops_onto_the_boundary_and_the_button_plays_from_flat_to_lifted():
    scene = scene_from("circles", "logistic", degree=2)
    drawn = draw(scene, "lift")
    cut, boundary = vertices(drawn.one(Line, label="cut")), vertices(drawn.one(Line, width=2.5, label=""))
    assert_allclose(cut[:, 0], boundary[:, 0], atol=1e-12)
    assert (cut[:, 1] > boundary[:, 1]).all()
    flat = view_named(scene, "lift").buttons(scene)[0].edit(scene := with_view(scene, 0, "lift"))
    shares = [dict(one.display.options.pairs)["lift"] for one in scenes_between(flat, scene, 4)]
    assert shares == [0, 0.25, 0.5, 0.75]
    assert not draw(flat, "lift").one(Area).alpha


def test_from_the_side_the_plane_shows_the_curve():
    cells = noisy_cells()
    scene = scene_with(cells, "least-squares", features="u", degree=3)
    drawn = draw(view_named(scene, "lift").buttons(scene)[1].edit(scene), "lift")
    x, y = np.array([drawn.rows[row][:2] for row in range(60)]).T
    assert_allclose(np.corrcoef([x, y, cells["u"], cells["y"]])[[0, 1], [2, 3]], 1)
    curve = vertices(drawn.one(Line, label="the fitted curve"))
    assert_allclose(curve[:, 1], np.polyval(np.polyfit(x, y, 3), curve[:, 0]), atol=1e-9)


def test_a_straight_fit_says_what_to_do_and_still_has_a_surface():
    scene = scene_with(noisy_cells(classes=3), "softmax", features="uv")
    assert "Raise the degree" in draw(scene, "lift").one(Note).text
    assert draw(view_named(scene, "lift").buttons(scene)[0].edit(scene), "lift").rows
    drawn = draw(with_options(scene, {"lift-above": "eel"}), "surface")
    assert drawn.all(Facets)
    assert {color for _, _, color in drawn.rows.values()} == {0, 2}


@pytest.mark.parametrize(
    ("model", "formula"), [("least-squares", "y ~ poly(u, 5)"), ("ridge", "y ~ bs(u, df=6)"), ("kernel-ridge", "y ~ u")]
)
def test_the_basis_functions_add_up_to_the_curve(model, formula):
    scene = with_formula(scene_with(noisy_cells(rows=15), model), formula, "regression")
    drawn = draw(with_options(scene, {"terms": True}))
    lines = [vertices(line) for line in drawn.all(Line) if str(line.color).startswith("term")]
    x, total = lines[0][:, 0], sum(line[:, 1] - drawn.one(Rule, x=None).y for line in lines)
    rest = Context.of(scene).source.result().predict(x[:, None]) - total
    assert len(lines) == {"least-squares": 5, "ridge": 6, "kernel-ridge": 15}[model]
    assert_allclose(rest, rest[0])
    assert f"intercept {number(rest[0])}," in drawn.texts[0]


def test_a_kernel_models_titles_give_its_automatic_gamma():
    scene = scene_from("circles", "kernel-svm")
    assert all("γ = 0.5" in draw(scene, view).frame.title for view in ("data", "lift"))
