"""The lasso."""

from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.paths import Knots, Path
from linviz.catalog.abilities.penalties import L1
from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.families.regression import (
    LASSO_END,
    homotopy,
    linear_regression,
    range_around,
    rank_check,
    sparse_freedom,
)
from linviz.catalog.families.scripting import intercept_argument, sparse_regression
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem

PATH = Path(
    lambda problem, _, lambdas: homotopy(problem).path(lambdas),
    span=lambda problem, _: range_around(homotopy(problem).knots(), margin_below=30),
    knots=lambda problem, _: Knots(homotopy(problem).knots(), homotopy(problem).events()),
    freedom=lambda problem, _, lam, weights: sparse_freedom(problem, weights),
)


def equivalent(problem: Problem, settings: Settings) -> str:
    return f"Lasso(alpha={settings[LAMBDA] / len(problem.target):.6g}{intercept_argument(problem)})"


MODEL = linear_regression(
    name="lasso",
    title="Lasso",
    order=3,
    summary="Least squares with a penalty on the coefficients' absolute values, which sets some to exactly zero.",
    parameters=(LAMBDA, *FEATURES),
    knob=LAMBDA,
    loss=SQUARED,
    penalty=L1,
    path=PATH,
    checks=(rank_check(lambda _: LASSO_END),),
    equivalent=equivalent,
    script=lambda problem, settings: sparse_regression(problem, settings[LAMBDA], 1.0),
)
