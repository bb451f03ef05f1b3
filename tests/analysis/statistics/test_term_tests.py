"""Tests of whole terms and of nested fits, and a chosen reference level, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.stats import chi2

import linviz
from linviz.analysis.evaluation.validation import Folds
from linviz.analysis.statistics.coefficient_table import coefficient_table
from linviz.analysis.statistics.comparison import compare
from linviz.controls.term_menu import term_entries
from linviz.jobs.requests import FitRequest
from linviz.scene.pins import pin_fit
from linviz.scene.terms import formula_text, terms_of, with_formula
from tests.files.export.test_script import assert_repeats
from tests.scenes import noisy_cells
from tests.views.drawn import draw

FRAME = pd.DataFrame(noisy_cells(rows=120)).assign(
    high=lambda frame: (frame.y > frame.y.median()).astype(int),
    n=lambda frame: np.random.default_rng(0).poisson(np.exp(frame.y - 7)),
    year=lambda frame: 2000 + frame.u,
    size=np.arange(120) % 3 * 2 + 4,
)
FAMILIES = {"logistic": ("high", sm.families.Binomial()), "poisson": ("n", sm.families.Poisson())}


def found(*arguments, **options):
    return {
        test.pop("term"): test for test in linviz.fit(FRAME, *arguments, **options).report()["inference"]["term_tests"]
    }


def f_test(full, reduced):
    return pytest.approx(smf.ols(f"y ~ {full}", FRAME).fit().compare_f_test(smf.ols(f"y ~ {reduced}", FRAME).fit()))


def test_each_term_outside_an_interaction_gets_the_f_test_of_dropping_it():
    tests = {term: tuple(test.values()) for term, test in found("y ~ poly(u, 3) + v*color").items()}
    cubic = "u + I(u**2) + I(u**3)"
    assert tests == {
        "poly(u, 3)": f_test(f"{cubic} + v*color", "v*color"),
        "v:color": f_test(f"{cubic} + v*color", f"{cubic} + v + color"),
    }


@pytest.mark.parametrize("standardize", [True, False])
def test_ticked_features_are_terms_and_a_degree_joins_the_numeric_ones(standardize):
    tests = found(target="y", features=["u", "color", "v"], degree=2, standardize=standardize)
    quadratic = "u*v + I(u**2) + I(v**2)"
    assert tuple(tests["u, v"].values()) == f_test(f"{quadratic} + color", "color")
    assert tuple(tests["color"].values()) == f_test(f"{quadratic} + color", quadratic)


@pytest.mark.filterwarnings("ignore:The design has rank")
def test_a_term_that_others_repeat_has_nothing_to_test():
    tests = found("y ~ u + year + color")
    assert tests["u"] == {"statistic": None, "p": None, "degrees_of_freedom": 0}
    assert tuple(tests["color"].values()) == f_test("u + color", "u")


@pytest.mark.filterwarnings("ignore:The counts vary")
@pytest.mark.parametrize("model", FAMILIES)
def test_a_likelihood_is_tested_by_its_ratio(model):
    target, family = FAMILIES[model]
    formulas = [f"{target} ~ u + color", f"{target} ~ u"]
    full, reduced = (smf.glm(one, FRAME, family=family).fit().deviance for one in formulas)
    wanted = pytest.approx((reduced - full, chi2.sf(reduced - full, 2)))
    assert tuple(found(formulas[0], model=model)["color"].values())[:2] == wanted
    requests = [FitRequest.of(linviz.fit(FRAME, one, model=model)._scene) for one in formulas]
    for order in (requests, requests[::-1]):
        second = compare("ab", order, Folds()).models[1]
        assert ((second.lr, second.lr_p), second.f) == (wanted, None)
    scene = with_formula(pin_fit(linviz.fit(FRAME, formulas[1], model=model)._scene), formulas[0])
    assert {"held out", "AIC", "p of LR", f"{reduced - full:.2f}"} <= set(draw(scene, "comparison", (800, 400)).texts)
    assert any(note.startswith("color as a whole: LR χ²(2) = ") for note in coefficient_table(requests[0], False).notes)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ('u * relevel(color, ref="red")', 'C(color, Treatment("red")) * u'),
        ('relevel(factor(size), "6")', "C(size, Treatment(6))"),
    ],
)
def test_a_chosen_reference_level_is_the_baseline(ours, theirs):
    fit, peer = linviz.fit(FRAME, f"y ~ {ours}"), smf.ols(f"y ~ {theirs}", FRAME).fit()
    assert_allclose(sorted([fit.intercept, *fit.coefficients.values()]), sorted(peer.params))
    assert_repeats(fit._scene)


def test_an_unknown_reference_level_is_refused_with_the_known_ones():
    with pytest.raises(linviz.Refusal, match=r"no level “pink”\. The levels are “blue”; “green”; “red”"):
        linviz.fit(FRAME, 'y ~ relevel(color, ref="pink")')


def test_the_menu_of_a_term_chooses_its_reference_level_and_takes_it_back():
    def choose(scene, level):
        (menu,) = (one for one in term_entries(scene, terms_of(scene)[1], []) if one.title == "Reference level")
        return next(one for one in menu.entries if one.title == level).edit(scene)

    scene = linviz.fit(FRAME, target="y", features=["u", "color"])._scene
    assert formula_text(choose(scene, "red")) == 'y ~ u + relevel(color, ref="red")'
    assert choose(choose(scene, "red"), "blue") == scene


@pytest.mark.filterwarnings("ignore:The counts vary")
@pytest.mark.parametrize("model", ["least-squares", *FAMILIES])
def test_with_groups_a_term_is_tested_on_the_clustered_covariance(model):
    frame, (target, family) = FRAME.assign(site=FRAME.index % 12), FAMILIES.get(model, ("y", None))
    theirs = smf.glm(f"{target} ~ u + color", frame, family=family).fit(
        cov_type="cluster", cov_kwds={"groups": frame.site}
    )
    wanted = theirs.wald_test_terms(scalar=True).table.statistic["color"] / 2
    fitted = linviz.fit(frame, f"{target} ~ u + color", model=model, groups="site")
    found = fitted.report()["inference"]["clustered"]
    assert found.keys() == {"standard_errors", "p", "term_tests", "groups", "note"}
    assert found["term_tests"][1]["statistic"] == pytest.approx(wanted, rel=1e-5)
    assert "clustered F" in fitted.summary()
    notes = coefficient_table(FitRequest.of(fitted._scene), False).notes
    assert any(note.startswith("color as a whole: clustered F(2, 11) = ") for note in notes)
    assert notes[-1] == "Measured against color=blue"
