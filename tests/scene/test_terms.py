import random

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.fitting.fit import fit
from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.common import DEGREE
from linviz.jobs.requests import FitRequest
from linviz.scene.checks import check_lesson
from linviz.scene.formulas.factors import factor_from
from linviz.scene.formulas.syntax import Mistake
from linviz.scene.sources import choose_target
from linviz.scene.terms import formula_text, interact, reshape, set_left_side, simplified, tick_terms, with_formula
from tests.scenes import AWKWARD_NAMES, configured, lesson_of, noisy_cells, scene_with

SCENE = scene_with({"id": np.arange(60.0), "name": [f"n{at}" for at in range(60)], **noisy_cells()}, features="uv")


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("y ~ .", "y ~ u + v + color"),
        ("Y~.^2-u:v-1", "y ~ u + v + color + u:color + v:color - 1"),
        ("y ~ v:u + u + u:v", "y ~ u + v:u"),
        ("y ~ -1 + u + 1", "y ~ u"),
        ("np.log(y) ~ C(u) + bs(v, knots=[2, 1])", "log(y) ~ factor(u) + bs(v, knots=c(1, 2))"),
        ("y / u ~ . + poly(v, degree=2, raw=TRUE)", "I(y / u) ~ v + color + poly(v, 2, raw=TRUE)"),
        ("y ~ 1", "y ~ 1"),
    ],
)
def test_a_formula_is_expanded_as_in_r(text, expanded):
    assert formula_text(with_formula(SCENE, text)) == expanded


@pytest.mark.parametrize(
    ("text", "underlined", "says"),
    [
        ("y ~ u + colr", "colr", "Did you mean “color”"),
        ("y ~ u + 2", "2", "inside I"),
        ("y ~ u > 2", "u > 2", "inside I"),
        ("y ~ log(color)", "color", "holds text"),
        ("y ~ poly(u, 21)", "21", "1 to 20"),
        ("y ~ poly(u, -1)", "-1", "1 to 20"),
        ("y ~ ns(u, dg=3)", "ns(u, dg=3)", "no option “dg”"),
        ("y ~ u + log(y)", "log(y)", "is the target"),
        ("~ u", "~", "Name the target"),
        ("y ~ bs(u, 200):bs(v, 200)", "bs(u, 200):bs(v, 200)", "40,000 terms"),
    ],
)
def test_a_mistake_is_explained_and_placed(text, underlined, says):
    with pytest.raises(Mistake, match=says) as caught:
        with_formula(SCENE, text)
    assert text[slice(*caught.value.span)] == underlined


def test_terms_past_the_limit_are_refused_as_they_are_multiplied_out():
    wide = scene_with({f"x{at}": np.array([0.5, 1.5, 0.7]) for at in range(41)})
    for right in (".^40", "*".join(f"x{at}" for at in range(40))):
        with pytest.raises(Mistake, match="25,000"):
            with_formula(wide, f"x40 ~ {right}")


def test_random_text_is_refused_or_fitted_and_saved():
    operands = ["u", "v", "color", ".", "1", "0", "2", "log(u)", "I(u>2)", "poly(u,2)", "ns(v,3)", "C(color)", "'red'"]
    pieces = [*"+++**:::-^/(),~=", "I(", "bs(", "poly(", ",df=", "`", "==", ""]
    generator, fitted = random.Random(1), 0
    for _ in range(800):
        parts = [generator.choice(one) for _ in range(generator.randint(1, 4)) for one in (operands, pieces)]
        text = generator.choice(["y ~", "log(y) ~", "y > 7 ~", ""]) + "".join(parts[:-1]) + generator.choice(["", ")"])
        try:
            scene = with_formula(SCENE, text)
            fit(FitRequest.of(scene))
        except Refusal:
            continue
        fitted += 1
        check_lesson(lesson_of(scene))
        again = with_formula(SCENE, formula_text(scene)).columns.terms
        assert list(map(set, again)) == list(map(set, scene.columns.terms))
    assert fitted > 50


def test_any_name_is_read_back_from_the_formula():
    scene = scene_with(dict.fromkeys((*AWKWARD_NAMES, "a`b", "pi", "y"), np.array([1.5, 2, 4])))
    assert simplified(with_formula(scene, formula_text(scene))).columns == scene.columns


def test_the_degree_is_the_simple_case():
    cubic = configured(SCENE, degree=3)
    assert formula_text(cubic) == "y ~ poly(u, v, degree=3)"
    assert simplified(with_formula(SCENE, formula_text(cubic))) == cubic
    alone = tick_terms(cubic, [("v",)], False)
    assert (formula_text(alone), alone.columns.terms, alone.settings[DEGREE]) == ("y ~ poly(u, 3)", None, 3)
    assert formula_text(tick_terms(alone, [("v",)], True)) == "y ~ poly(u, 3) + v"


def test_a_new_form_reaches_every_term_and_a_new_target_leaves_them():
    crossed = interact(SCENE, ("u",), ("color",))
    logged = reshape(crossed, "u", factor_from("log(u)"))
    assert formula_text(logged) == "y ~ log(u) + v + color + log(u):color"
    assert formula_text(choose_target(logged, "v")) == "v ~ log(u) + color + log(u):color"
    above = set_left_side(logged, "I(y > 7)")
    assert (above.task, fit(FitRequest.of(above)).classes) == ("classification", ("FALSE", "TRUE"))
    assert set_left_side(above, "y").columns == logged.columns


@pytest.mark.parametrize("change", [{"terms": (("exec(u)",),)}, {"terms": (("u",),)}, {"response": "poly(y, 2)"}])
def test_a_file_with_unsound_terms_is_refused(change):
    with pytest.raises(Refusal):
        check_lesson(lesson_of(replace(SCENE, columns=replace(SCENE.columns, **change))))


def test_an_edit_that_needs_a_formula_keeps_the_powers_or_is_refused():
    cubic = configured(tick_terms(SCENE, [("color",)], True), degree=3)
    assert formula_text(reshape(cubic, "v", factor_from("factor(v)"))) == "y ~ poly(u, 3) + factor(v) + color"
    assert formula_text(reshape(cubic, "v", factor_from("poly(v, 2)"))) == "y ~ poly(u, 3) + poly(v, 2) + color"
    assert formula_text(tick_terms(cubic, [("I(u / v)",)], True)) == "y ~ poly(u, v, degree=3) + I(u / v) + color"
    with pytest.raises(Refusal, match="Write this interaction in the formula"):
        interact(cubic, ("u",), ("color",))
    with pytest.raises(Refusal, match="cannot keep this basis"):
        reshape(configured(cubic, basis="spline"), "v", factor_from("factor(v)"))


def test_the_formula_says_what_the_basis_and_the_degree_fit():
    assert formula_text(configured(SCENE, degree=0)) == "y ~ 1"
    text = formula_text(configured(SCENE, basis="spline", degree=5))
    assert text == "y ~ spline(u, 5) + spline(v, 5)"
    with pytest.raises(Mistake, match="Basis setting"):
        with_formula(SCENE, text)


def test_a_model_that_always_has_an_intercept_refuses_to_lose_it():
    scene = scene_with(noisy_cells(2), "lda")
    with pytest.raises(Refusal, match="always has an intercept"):
        with_formula(scene, "y ~ u - 1")
    assert with_formula(scene, "y ~ u - 1", model=model_named("logistic")).columns.features == ("u",)
