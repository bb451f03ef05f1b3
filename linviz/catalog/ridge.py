"""Ridge regression."""

from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, solvers
from linviz.catalog.model import Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import SQUARED_LOSS, QuadraticRegression, intercept_argument, spectrum
from linviz.catalog.scripting import ridge_estimator
from linviz.core.arrays import Array


class Ridge(QuadraticRegression):
    name = "ridge"
    title = "Ridge"
    order = 2
    summary = "Least squares that also pays for large coefficients, so all of them shrink toward zero."
    parameters = (LAMBDA, solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES)
    knob = LAMBDA

    def formula(self, settings: Settings, classes: int) -> str:
        return SQUARED_LOSS + r" + \frac{\lambda}{2}\|\beta\|^2"

    def facts(self, problem: Problem, settings: Settings, weights: Array) -> dict[str, float]:
        freedom = spectrum(problem).degrees_of_freedom(settings[LAMBDA])
        return super().facts(problem, settings, weights) | {"effective_degrees_of_freedom": freedom}

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        return f"Ridge(alpha={settings[LAMBDA]:.6g}{intercept_argument(problem)})"

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name == LAMBDA.name:
            return spectrum(problem).lambda_range()
        return super().slider_range(problem, settings, parameter)

    def penalty_power(self, settings: Settings) -> float:
        return 2.0

    def script(self, problem: Problem, settings: Settings) -> str:
        return ridge_estimator(problem, settings[LAMBDA])


MODEL = Ridge()
