"""Clustered standard errors, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from linviz.analysis.reports.answers import fit_answer
from linviz.analysis.statistics.clustered import clustered
from linviz.analysis.statistics.coefficient_table import coefficient_table
from linviz.catalog.parameters import Settings
from linviz.jobs.requests import FitRequest
from linviz.reading import read_text
from linviz.scene.scene import Columns, Dataset, Dealing, Scene
from linviz.views.marks import Band
from tests.views.drawn import draw, with_options

RANDOM = np.random.default_rng(0)
GROUPS = RANDOM.integers(12, size=150)
X = RANDOM.normal(size=150) + RANDOM.normal(size=12)[GROUPS]
Y = X + RANDOM.normal(size=150) + 2 * RANDOM.normal(size=12)[GROUPS]
DESIGN, BY_GROUP = sm.add_constant(X), {"cov_type": "cluster", "cov_kwds": {"groups": GROUPS}}
HIGH = (Y > 2).astype(int)


def request_for(model, target, feature="x", groups=GROUPS, **settings):
    text = "g,x,y\n" + "".join(f"g{g},{x},{y}\n" for g, x, y in zip(groups, X, target, strict=True))
    data = Dataset("", read_text(text).table, dealing=Dealing(groups="g"))
    settings = Settings(model=model, pairs=tuple(sorted(settings.items())))
    return FitRequest.of(Scene(data, Columns("y", (feature,)), settings))


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("kind", ["least-squares", "logistic", "balanced"])
def test_the_table_agrees_with_statsmodels(kind):
    if kind == "least-squares":
        request, expected = request_for(kind, Y), sm.OLS(Y, DESIGN).fit(use_t=True, **BY_GROUP)
    else:
        balanced = kind == "balanced"
        request = request_for("logistic", HIGH, **{"lambda": 0.0} | ({"class-weights": kind} if balanced else {}))
        weights = 1 / np.bincount(HIGH)[HIGH] if balanced else None
        expected = sm.GLM(HIGH, DESIGN, sm.families.Binomial(), var_weights=weights).fit(tol=1e-12, **BY_GROUP)
    table = coefficient_table(request, False)
    columns = dict(zip(table.header, zip(*table.rows, strict=True), strict=True))
    assert columns["clustered SE"] == pytest.approx(expected.bse, rel=1e-6)
    assert columns["clustered p"] == pytest.approx(expected.pvalues, rel=1e-5)
    assert np.c_[columns["clustered 95% from"], columns["clustered 95% to"]] == pytest.approx(expected.conf_int(), 1e-5)


def test_one_group_and_terms_that_only_tell_the_groups_apart_get_no_p():
    assert np.isnan(clustered(request_for("least-squares", Y, groups=0 * GROUPS)).p).all()
    assert np.isnan(clustered(request_for("least-squares", Y, feature="g")).p).all()


@pytest.mark.parametrize("groups", ["g", None])
def test_bands_and_intervals_say_that_they_ignore_groups(groups):
    table = request_for("least-squares", Y).table
    scene = Scene(
        Dataset("", table, dealing=Dealing(groups=groups)), Columns("y", ("x",)), Settings(model="least-squares")
    )
    (band,) = draw(with_options(scene, {"confidence": True})).all(Band)
    assert band.label == ("95% confidence, ignoring groups" if groups else "95% confidence")
    assert any(one.code == "intervals-ignore-groups" for one in fit_answer(scene, table)["notices"]) == bool(groups)
