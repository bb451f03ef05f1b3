"""What the linear regression models share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from linviz.catalog.common import BATCH_SIZE, DESCENT_SOLVERS, LAMBDA, SEED, SOLVER, STEP_SIZE
from linviz.catalog.model import Model, Problem, Task
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.descent import descend
from linviz.core.lasso import Homotopy
from linviz.core.notices import Notice
from linviz.core.pacing import checkpoint
from linviz.core.ridge import Spectrum
from linviz.core.steps import Status, Step

SQUARED_LOSS = r"\frac{1}{2}\|y - X\beta\|^2"
LASSO_END = "the end of the lasso path, which has the least sum of absolute coefficients"


def spectrum(problem: Problem) -> Spectrum:
    return problem.remember(Spectrum, lambda: Spectrum(problem.design, problem.target, problem.free_intercept))


def homotopy(problem: Problem) -> Homotopy:
    return problem.remember(Homotopy, lambda: Homotopy(problem.design, problem.target, problem.free_intercept))


def range_around(knots: Vector, margin_below: float) -> tuple[float, float]:
    """A range of λ from below a path's last positive knot to above its first, of at most eight decades."""
    if len(knots) < 2:
        return 1e-3, 1e3
    high = min(2 * float(knots[0]), LAMBDA.high)
    return float(np.clip(knots[-2] / margin_below, high / 1e8, high / 100)), high


def penalized(problem: Problem, weights: Vector) -> Vector:
    """The weights that a penalty acts on."""
    return weights[int(problem.free_intercept) :]


def residuals(problem: Problem, weights: Vector) -> Vector:
    checkpoint(problem.design.size)
    return problem.target - problem.design @ weights


def squared_penalty(problem: Problem, lam: float, weights: Vector) -> float:
    """(λ/2)‖β‖²"""
    scaled = np.sqrt(lam) * penalized(problem, weights)
    return float(scaled @ scaled) / 2


def intercept_argument(problem: Problem) -> str:
    """The end of a scikit-learn call: a penalized intercept is one more column there."""
    return "" if problem.free_intercept else ", fit_intercept=False"


def rank_notices(problem: Problem, rank: int, shown: str) -> list[Notice]:
    """For an unpenalized fit. `shown` says which of many solutions it gives."""
    parameters = problem.design.shape[1]
    message = f"The design has rank {rank} but {parameters} parameters, so many solutions fit equally well."
    return [Notice("rank-deficient", f"{message} Shown is {shown}.")] if rank < parameters else []


class LinearRegression(Model):
    """A model that predicts Xβ, and is unpenalized at λ = 0."""

    task: ClassVar[Task] = "regression"

    def solution_shown(self, settings: Settings) -> str:
        """Which of many equally good unpenalized fits it gives."""
        return "the one of least norm"

    def strength(self, settings: Settings) -> float:
        return settings[LAMBDA]

    def step_at(self, problem: Problem, settings: Settings, weights: Vector, status: Status = "converged") -> Step:
        return Step(weights, self.objective(problem, settings, weights), status)

    def objective(self, problem: Problem, settings: Settings, weights: Vector) -> float:
        return self.loss(problem, settings, weights) + self.penalty(problem, settings, weights)

    def loss(self, problem: Problem, settings: Settings, weights: Array) -> float:
        errors = residuals(problem, weights)
        return float(errors @ errors) / 2

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        if self.strength(settings) > 0:
            return []
        return rank_notices(problem, spectrum(problem).rank, self.solution_shown(settings))

    def sweep(
        self, problem: Problem, settings: Settings, parameter: Parameter[Value], values: Sequence[float], design: Matrix
    ) -> Array:
        if parameter.name != LAMBDA.name:
            return super().sweep(problem, settings, parameter, values, design)
        path = self.path(problem, settings, np.array(values, dtype=float))
        checkpoint(len(values) * design.size)
        return path @ design.T


class ExactRegression(LinearRegression):
    """A squared loss with a penalty whose whole path is computed exactly. A fit is one point of it."""

    @abstractmethod
    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array: ...

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        yield self.step_at(problem, settings, self.path(problem, settings, np.array([self.strength(settings)]))[0])


class QuadraticRegression(ExactRegression):
    """Least squares and ridge: a closed form, which Newton's method and gradient descent can be watched to reach."""

    has_hat_matrix = True

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        return spectrum(problem).path(lambdas)

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return squared_penalty(problem, self.strength(settings), weights)

    def facts(self, problem: Problem, settings: Settings, weights: Array) -> dict[str, float]:
        return {"rank": spectrum(problem).rank} if self.strength(settings) == 0 else {}

    def solution_shown(self, settings: Settings) -> str:
        descends = settings[SOLVER] in DESCENT_SOLVERS
        return "the one that the descent reached" if descends else super().solution_shown(settings)

    def is_iterative(self, settings: Settings) -> bool:
        return settings[SOLVER] != "auto"

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        start = np.zeros(problem.design.shape[1]) if problem.start is None else problem.start
        if settings[SOLVER] in DESCENT_SOLVERS:
            yield from self._descend(problem, settings, start)
            return
        if settings[SOLVER] == "newton":
            # A quadratic is its own second-order model, so one step from anywhere lands on the minimum.
            yield self.step_at(problem, settings, start, "running")
        yield from super().steps(problem, settings)

    def _descend(self, problem: Problem, settings: Settings, start: Vector) -> Iterator[Step]:
        rows, lam = len(problem.target), self.strength(settings)
        shrinkage = np.full(len(start), lam)
        shrinkage[: int(problem.free_intercept)] = 0.0

        def gradient(weights: Vector, batch: Indices | None) -> Vector:
            chosen = slice(None) if batch is None else batch
            design, target = problem.design[chosen], problem.target[chosen]
            slope: Vector = rows / len(target) * ((design @ weights - target) @ design) + shrinkage * weights
            return slope

        # The Hessian includes the column of ones, which the fit's own spectrum sets aside.
        whole = problem.remember("uncentered spectrum", lambda: Spectrum(problem.design, problem.target))
        largest = float(whole.singular.max(initial=0.0))
        return descend(
            lambda weights: self.objective(problem, settings, weights),
            gradient,
            start,
            rows=rows,
            curvature=largest * largest + lam,
            step_size=settings[STEP_SIZE],
            batch_size=settings[BATCH_SIZE] if settings[SOLVER] == "sgd" else None,
            seed=settings[SEED],
        )
