"""The elastic net."""

from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.paths import Path
from linviz.catalog.abilities.penalties import Factors, Penalty
from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.families.regression import (
    LASSO_END,
    LEAST_NORM,
    homotopy,
    linear_regression,
    rank_check,
    sparse_freedom,
    spectrum,
)
from linviz.catalog.families.scripting import intercept_argument, sparse_regression
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Vector
from linviz.core.regression.elastic_net import ActiveSet
from linviz.core.regression.ridge import WIDEST_RANGE

L1_RATIO: Parameter[float] = Parameter(
    "l1-ratio",
    "Lasso share α",
    "linear",
    0.5,
    "The mix of the two penalties: 0 is ridge and 1 is the lasso.",
    high=1.0,
    symbol="α",
)


def formula(settings: Settings, classes: int) -> str:
    penalty = r"\lambda\left(\alpha\|\beta\|_1 + \frac{1 - \alpha}{2}\|\beta\|^2\right)"
    return rf"\begin{{array}}{{l}} {SQUARED.latex} \\ + {penalty} \end{{array}}"


def path(problem: Problem, settings: Settings, lambdas: Vector) -> Array:
    if settings[L1_RATIO] == 0:
        return spectrum(problem).path(lambdas)
    if settings[L1_RATIO] == 1:
        return homotopy(problem).path(lambdas)
    solver = problem.remember(ActiveSet, lambda: ActiveSet(problem.design, problem.target, problem.free_intercept))
    return solver.path(lambdas, settings[L1_RATIO])


def lambda_span(problem: Problem, settings: Settings) -> tuple[float, float]:
    low, high = spectrum(problem).lambda_range()
    share, all_zero = settings[L1_RATIO], homotopy(problem).largest_lambda
    if share and all_zero:
        # Whichever penalty first shrinks everything away sets the top.
        high = min(2 * all_zero / share, high / (1 - share) if share < 1 else LAMBDA.high, LAMBDA.high)
        low = min(low, high / 1e4)
    return max(low, high / WIDEST_RANGE), high


def freedom(problem: Problem, settings: Settings, lam: float, weights: Vector) -> float:
    return sparse_freedom(problem, weights, lam * (1 - settings[L1_RATIO]))


def equivalent(problem: Problem, settings: Settings) -> str:
    alpha = settings[LAMBDA] / len(problem.target)
    return f"ElasticNet(alpha={alpha:.6g}, l1_ratio={settings[L1_RATIO]:g}{intercept_argument(problem)})"


MIXED = Penalty(lambda settings: Factors(absolute=settings[L1_RATIO], squared=(1 - settings[L1_RATIO]) / 2))
MODEL = linear_regression(
    name="elastic-net",
    title="Elastic net",
    order=4,
    summary="Mixes the lasso with ridge: some coefficients are exactly zero, and correlated terms share the work.",
    parameters=(LAMBDA, L1_RATIO, *FEATURES),
    knob=LAMBDA,
    latex=formula,
    loss=SQUARED,
    penalty=MIXED,
    path=Path(path, lambda_span, freedom=freedom),
    checks=(rank_check(lambda settings: LASSO_END if settings[L1_RATIO] == 1 else LEAST_NORM),),
    equivalent=equivalent,
    script=lambda problem, settings: sparse_regression(problem, settings[LAMBDA], settings[L1_RATIO]),
)
