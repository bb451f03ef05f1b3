"""Ridge regression."""

from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, solvers
from linviz.catalog.families.regression import RIDGE_PATH, quadratic_regression, rank_facts, spectrum
from linviz.catalog.families.scripting import intercept_argument, ridge_estimator
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem


def facts(problem: Problem, settings: Settings) -> dict[str, float]:
    freedom = spectrum(problem).degrees_of_freedom(settings[LAMBDA])
    return rank_facts(problem, settings) | {"effective_degrees_of_freedom": freedom}


MODEL = quadratic_regression(
    name="ridge",
    title="Ridge",
    order=2,
    summary="Least squares with a penalty on large coefficients, so all of them shrink toward zero.",
    parameters=(LAMBDA, solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES),
    knob=LAMBDA,
    loss=SQUARED,
    penalty=HALF_SQUARED,
    path=RIDGE_PATH,
    facts=facts,
    equivalent=lambda problem, settings: f"Ridge(alpha={settings[LAMBDA]:.6g}{intercept_argument(problem)})",
    script=lambda problem, settings: ridge_estimator(problem, settings[LAMBDA]),
)
