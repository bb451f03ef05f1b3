import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.reports.answers import path_answer
from linviz.analysis.reports.readable import path_report
from linviz.analysis.weights.equation import equation
from linviz.analysis.weights.term_colors import TERM_COLORS
from linviz.catalog.common import LAMBDA
from linviz.files.export.latex import equation_latex
from linviz.files.migrations import migrate
from linviz.gui.theme import THEMES
from linviz.jobs.requests import FitRequest
from linviz.scene.pins import set_repeat
from linviz.views.marks import Boxes, Grip, MarginLabel, Points, Rule, Text
from linviz.views.multiples import panel_frame
from linviz.views.registry import view_named
from linviz.views.view import Context
from tests.scenes import configured
from tests.views.drawn import draw, scene_from, with_options


def colors_of(scene):
    return {label.text: label.color for label in draw(scene, "path").all(MarginLabel)}


def test_a_term_keeps_its_color_across_models_views_and_other_terms():
    colors = colors_of(scene_from("diabetes", "ridge"))
    assert len(set(colors.values())) == 10
    assert colors_of(scene_from("diabetes", "lasso")) == colors
    fewer = scene_from("diabetes", "lasso", ["ltg", "bmi"])
    assert colors_of(fewer) == {name: colors[name] for name in ("ltg", "bmi")}
    assert [bar.color for bar in draw(fewer, "coefficients").all(Boxes)] == [colors["ltg"], colors["bmi"]]
    assert draw(fewer, "shrinkage").one(Text, text="bmi").color == colors["bmi"]
    assert draw(fewer, "weight-space").frame.y.color == colors["bmi"]


def test_powers_differ_in_color_and_keep_it_as_the_degree_rises():
    low, high = (colors_of(scene_from("line", "ridge", degree=degree)) for degree in (5, 15))
    assert low.items() < high.items()
    assert len(set(high.values())) == 15
    assert {len(set(theme.terms)) for theme in THEMES.values()} == {TERM_COLORS}


@pytest.mark.parametrize("axis", ["size", "freedom"])
@pytest.mark.parametrize("model", ["ridge", "lasso", "elastic-net"])
def test_the_line_follows_the_pointer_on_every_axis(model, axis):
    scene = with_options(scene_from("diabetes", model), {"path-axis": axis})
    drawn = draw(scene, "path")
    drag, x = drawn.one(Rule, color="fit").drag, drawn.frame.x
    for share in (0.2, 0.5, 0.8):
        moved = draw(drag(scene, Grip(x.at_share(share), 0)), "path")
        assert x.share(moved.one(Rule, color="fit").x) == pytest.approx(share, abs=0.01)
    assert drag(scene, Grip(x.high, 0)).settings[LAMBDA] == 0


@pytest.mark.parametrize(("model", "squared_share"), [("ridge", 1), ("elastic-net", 0.5)])
def test_the_degrees_of_freedom_are_the_trace_of_the_hat_matrix(model, squared_share):
    scene = with_options(scene_from("diabetes", model, lam=1000.0), {"path-axis": "freedom"})
    request = FitRequest.of(scene)
    used = training_for(request).problem.design[:, 1:][:, fit(request).solution.weights[1:] != 0]
    hat = np.linalg.solve(used.T @ used + 1000 * squared_share * np.eye(used.shape[1]), used.T @ used)
    assert draw(scene, "path").one(Rule, color="fit").x == pytest.approx(1 + np.trace(hat), rel=0.01)


def test_the_size_is_a_share_of_that_of_least_squares():
    scene = with_options(scene_from("diabetes", "lasso", lam=1000.0), {"path-axis": "size"})
    own, free = (fit(FitRequest.of(one)).solution.weights[1:] for one in (scene, configured(scene, lam=0.0)))
    share = np.abs(own).sum() / np.abs(free).sum()
    assert draw(scene, "path").one(Rule, color="fit").x == pytest.approx(share, rel=0.01)


def test_against_lambda_compared_paths_share_only_the_vertical_scale():
    scene = with_options(scene_from("diabetes", "ridge"), {"path-axis": "lambda"})
    context = Context.of(set_repeat(scene, "model", ("ridge", "lasso")))
    ridge, lasso = (panel_frame(context, view_named(scene, "path"), index) for index in (0, 1))
    assert ridge.y == lasso.y
    assert lasso.x == draw(scene_from("diabetes", "lasso"), "path").frame.x != ridge.x


def test_two_class_softmax_shows_the_log_odds_once():
    scene = scene_from("two-blobs", "softmax", lam=2.0)
    logistic = scene_from("two-blobs", "logistic", lam=1.0)  # the difference pays half as much
    shown, expected = (equation(FitRequest.of(one)) for one in (scene, logistic))
    assert shown.sides == ("score(B) − score(A)",)
    assert shown.coefficients == pytest.approx(expected.coefficients, abs=1e-6)
    assert equation_latex(scene).count("=") == 1
    weights = fit(FitRequest.of(logistic)).solution.weights[1:, 0]
    assert sorted(draw(scene, "path").one(Points).y) == pytest.approx(sorted(weights), abs=1e-6)
    assert [bar.right[0] for bar in draw(scene, "coefficients").all(Boxes)] == pytest.approx(weights, abs=1e-6)
    answer = path_answer(scene, ["2"])
    assert answer["vectors"] == ("A", "B")
    assert [line for line in path_report(answer) if line.startswith("Class")] == ["Class B against A"]


def test_a_note_saved_on_compared_paths_keeps_its_axis_of_lambda():
    note = {"at": [1.0, 2.0], "view": "path", "axes": ["λ", "std. β, log scale"]}
    display = {"repeat": {"over": "model", "values": ["ridge", "lasso"]}, "annotations": [note]}
    migrate(
        {
            "steps": [
                {
                    "scene": {
                        "settings": {"model": "ridge"},
                        "columns": {"target": "y", "features": ["x"]},
                        "data": {"table": 0},
                        "display": display,
                    }
                }
            ]
        },
        2,
        [],
    )
    assert ("path-axis", "lambda") in display["options"]["pairs"]
    assert note == {"at": [1.0, 2.0], "view": "path"}
