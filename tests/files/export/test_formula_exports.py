import numpy as np
import pytest

from linviz.catalog import all_models
from linviz.files.export.latex import equation_latex
from linviz.files.scenes import load_lesson, save_lesson
from linviz.scene.edits import set_fill
from linviz.scene.formulas.syntax import quoted_name
from linviz.scene.scene import Split
from linviz.scene.sources import set_dealing
from linviz.scene.terms import with_formula
from tests.files.export.test_script import assert_repeats
from tests.scenes import AWKWARD_NAMES, lesson_of, noisy_cells, scene_with

LEFT = {"regression": "I(y / 2)", "classification": "I(y > 7.5)"}


def scene_for(formula, model="ridge", cells=None, **settings):
    scene = scene_with(cells or noisy_cells(rows=90), model, split=Split(0.2, 0.1), **settings)
    return with_formula(scene, formula, all_models()[model].task)


@pytest.mark.parametrize("model", all_models())
def test_every_model_takes_terms_and_its_script_repeats_them(model):
    assert_repeats(scene_for(f"{LEFT.get(all_models()[model].task, '')} ~ poly(u, 2) + u:log(v)", model), 1e-4)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "formula",
    [
        "log(y) ~ color + color:poly(u, 2) + ns(v, df=3)",
        "y ~ bs(u, df=5) + I(v > 2 | !color == 'red') + factor(I(u > 2) + (v > 1)) + I(-v^2 / pi) - 1",
        "y ~ poly(u, 3):v",
        "y ~ 1",
    ],
)
def test_the_script_builds_every_kind_of_term(formula, standardize):
    assert_repeats(scene_for(formula, standardize=standardize))


@pytest.mark.parametrize(
    ("model", "classes", "settings"),
    [
        ("least-squares", 0, {"degree": 3}),
        ("least-squares", 0, {"degree": 2, "intercept": "none", "standardize": False}),
        ("poisson", 0, {"degree": 2}),
        ("poisson", 0, {"intercept": "none"}),
        ("logistic", 2, {"class_weights": "balanced"}),
        ("logistic", 3, {"reference": "dog"}),
    ],
    ids=str,
)
def test_standard_errors_with_groups_gaps_and_aliased_terms(model, classes, settings):
    cells = {"site": np.arange(150) % 25} | noisy_cells(classes, rows=150)
    cells["u"][::9] = np.nan
    plain = scene_with(cells, model, features=("u", "color", "v"), split=Split(0.2), lam=0, **settings)
    for scene in (plain, with_formula(plain, "y ~ poly(u, 2)*color + v + I(2 * v)", plain.task)):
        found = assert_repeats(set_dealing(set_fill(scene, True), groups="site"), 1e-4)
        assert np.isfinite(found["standard_errors"] + found["clustered_errors"]).sum() >= 4


def test_names_and_levels_stay_text_in_a_script():
    u, v, color, y = noisy_cells(rows=90).values()
    levels = np.array(AWKWARD_NAMES)[np.unique(color, return_inverse=True)[1] + 2]
    cells = dict(zip(AWKWARD_NAMES[1:], (u, v, levels, y), strict=True))
    a, b, g, target = map(quoted_name, cells)
    assert_repeats(scene_for(f"I({target} / {a}) ~ bs({b}, df=4) + poly({a}, 2)*{g}", cells=cells))


def test_latex_defines_z_and_escapes_a_calculation():
    latex = equation_latex(scene_for("y ~ poly(u, 2)*color + I(v^0.5)"))
    assert r"z_{u}^{2} \cdot \text{color=red}" in latex
    assert r"\text{(v\textasciicircum{}0.5)}" in latex
    assert "z_{u} &= (u - " in latex


def test_a_formula_is_saved(tmp_path):
    lesson = lesson_of(scene_for("I(y > 7) ~ bs(u, knots=c(2, 3))*color", "logistic"))
    save_lesson(lesson, tmp_path / "a.linviz")
    assert load_lesson(tmp_path / "a.linviz") == lesson
