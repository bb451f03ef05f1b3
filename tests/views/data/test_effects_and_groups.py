import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from linviz.analysis.fitting.fit import fit
from linviz.files.library import example_scene
from linviz.jobs.requests import FitRequest
from linviz.scene.sources import set_where
from linviz.scene.terms import formula_text, with_formula
from linviz.views.marks import Band, Boxes, Line, Points
from linviz.views.registry import view_named
from linviz.views.view import Hover
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, with_options

CELLS = pd.DataFrame(noisy_cells(rows=90))
LEVELS = ["blue", "green", "red"]


def effects(formula, along, **options):
    scene = with_formula(scene_with(noisy_cells(rows=90)), formula)
    return draw(with_options(scene, {"effect-of": along, **options}), "effects")


def heights(drawn):
    return np.array([y for _, (_, y, _) in sorted(drawn.rows.items())])


@pytest.mark.parametrize(
    "formula", ["y ~ u + v", "y ~ u * v", "y ~ bs(u, df=5) + np.log(v)", "y ~ u + I(u ** 2) + u:v + v"]
)
def test_a_number_has_its_curve_its_band_and_partial_residuals(formula):
    drawn, oracle = effects(formula, "u"), smf.ols(formula, CELLS).fit()
    line, band = drawn.one(Line, color="fit"), drawn.one(Band)
    inside = (line.x >= CELLS.u.min()) & (line.x <= CELLS.u.max())
    expected = oracle.get_prediction(pd.DataFrame({"u": line.x[inside], "v": CELLS.v.mean()}))
    assert line.y[inside] == pytest.approx(expected.predicted_mean)
    assert np.column_stack([band.low, band.high])[inside] == pytest.approx(expected.conf_int())
    assert heights(drawn) == pytest.approx((oracle.predict(CELLS.assign(v=CELLS.v.mean())) + oracle.resid).to_numpy())


@pytest.mark.parametrize("formula", ["y ~ u + color", "y ~ u * color"])
def test_text_has_a_bar_and_an_interval_for_each_level(formula):
    drawn, oracle = effects(formula, "color"), smf.ols(formula, CELLS).fit()
    expected = oracle.get_prediction(pd.DataFrame({"color": LEVELS, "u": CELLS.u.mean()}))
    assert [name for _, name in drawn.frame.x.ticks] == LEVELS
    assert drawn.one(Line, color="fit").y[::3] == pytest.approx(expected.predicted_mean)
    assert drawn.one(Boxes).sides[:, 2:] == pytest.approx(expected.conf_int())
    assert [LEVELS[round(x)] for _, (x, _, _) in sorted(drawn.rows.items())] == CELLS.color.tolist()


def test_each_group_has_its_line_and_its_band():
    formula = "y ~ u * color + v"
    drawn, oracle = effects(formula, "u", **{"group-by": "color"}), smf.ols(formula, CELLS).fit()
    for slot, level in enumerate(LEVELS):
        line = drawn.one(Line, color=slot)
        expected = oracle.get_prediction(pd.DataFrame({"u": line.x, "v": CELLS.v.mean(), "color": level}))
        assert line.y == pytest.approx(expected.predicted_mean)
        assert drawn.one(Band, color=slot).low == pytest.approx(expected.conf_int()[:, 0])


def press(scene, title):
    return next(one for one in view_named(scene, "data").buttons(scene) if one.title == title).edit(scene)


def slopes(scene):
    return [(line.y[-1] - line.y[0]) / (line.x[-1] - line.x[0]) for line in draw(scene).all(Line, width=3.0)]


def test_simpsons_paradox_in_the_penguins():
    scene = with_formula(example_scene("penguins"), "bill_depth_mm ~ bill_length_mm")
    scene = with_options(scene, {"group-by": "species"})
    assert len({(mark.color, mark.symbol) for mark in draw(scene).all(Points, fill="solid") if mark.label}) == 3
    assert slopes(scene) == pytest.approx([-0.085], abs=1e-3)
    parallel, own = press(scene, "Parallel lines"), press(scene, "Own slopes")
    assert slopes(parallel) == pytest.approx([0.2] * 3, abs=1e-3)
    assert slopes(own) == pytest.approx([0.179, 0.222, 0.205], abs=1e-3)
    assert formula_text(press(own, "Parallel lines")) == formula_text(parallel)
    assert formula_text(press(own, "One line")) == formula_text(scene)


def test_the_pointer_reads_each_groups_line():
    scene = with_formula(scene_with(noisy_cells(rows=90)), "y ~ u * color")
    dots = draw(scene, hover=Hover("data", 2.5, 7.0)).all(Points, size=11)
    expected = smf.ols("y ~ u * color", CELLS).fit().predict(pd.DataFrame({"u": 2.5, "color": LEVELS}))
    assert [dot.y[0] for dot in dots] == pytest.approx(expected.tolist())


def test_own_slopes_keep_the_degree_and_an_excluded_group_has_no_line():
    scene = with_options(scene_with(noisy_cells(rows=90), features=["u"], degree=2), {"group-by": "color"})
    scene = set_where(press(scene, "Own slopes"), 'color != "green"')
    assert len(fit(FitRequest.of(scene)).solution.coefficients) == 6
    assert [line.color for line in draw(scene).all(Line, width=3.0)] == [0, 2]
    red, line = CELLS[CELLS.color == "red"], draw(scene).one(Line, color=2)
    assert line.y == pytest.approx(np.polyval(np.polyfit(red.u, red.y, 2), line.x))
