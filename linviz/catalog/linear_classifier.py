"""What softmax, logistic regression and the SVM have in common: a penalty, descent, and a path."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from linviz.catalog.common import BATCH_SIZE, DESCENT_SOLVERS, LAMBDA, PENALTY, SEED, SOLVER, STEP_SIZE
from linviz.catalog.model import Model, Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import rank_notices, spectrum
from linviz.catalog.scripting import NOT_UNIQUE, block, effective_lambda, estimator, minimized, paying
from linviz.catalog.separation import separation_notice
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import Penalty, squared_norm
from linviz.core.cross_entropy import CrossEntropy, softmax
from linviz.core.descent import descend
from linviz.core.margin_losses import MarginLoss, log_odds, logistic_loss
from linviz.core.notices import Notice
from linviz.core.pacing import checkpoint
from linviz.core.row_space import RowSpace
from linviz.core.steps import Step, last


def penalty_of(problem: Problem, settings: Settings) -> Penalty:
    return Penalty(settings[LAMBDA], problem.free_intercept, settings[PENALTY] == "l1")


def row_space(problem: Problem) -> RowSpace:
    return problem.remember("row space", lambda: RowSpace(problem.design, problem.free_intercept))


def shared_space(problem: Problem, penalty: Penalty) -> RowSpace | None:
    """The row space, unless the penalty has no use for it."""
    return None if penalty.l1 and penalty.lam > 0 else row_space(problem)


def column_energy(problem: Problem) -> float:
    """The largest sum of squares among the penalized columns: the scale against which λ counts."""
    columns = problem.design[:, int(problem.free_intercept) :]
    spreads = columns.var(axis=0) if problem.free_intercept else (columns**2).mean(axis=0)
    return float(len(columns) * spreads.max(initial=0.0)) or 1.0


class LinearClassifier(Model):
    task = "classification"

    @abstractmethod
    def exact_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        """The steps of the solver that `auto` stands for."""

    @abstractmethod
    def descent_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]: ...

    def start(self, problem: Problem, settings: Settings) -> Matrix:
        if problem.start is not None:
            return problem.start
        return np.zeros((problem.design.shape[1], len(self.vector_names(problem, settings))))

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        solve = self.descent_steps if settings[SOLVER] in DESCENT_SOLVERS else self.exact_steps
        return solve(problem, settings, self.start(problem, settings))

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return penalty_of(problem, settings)(weights)

    def penalty_power(self, settings: Settings) -> float:
        return 1.0 if settings[PENALTY] == "l1" else 2.0

    def is_iterative(self, settings: Settings) -> bool:
        return True

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        """The optimum at each λ, whatever the solver on show. Each fit starts from that of the next larger λ."""
        zeros = self.start(replace(problem, start=None), settings)
        path, previous = np.empty((len(lambdas), *zeros.shape)), zeros
        for index in np.argsort(lambdas)[::-1]:
            lam = float(lambdas[index])
            # At 0 there may be no optimum, and then the answer depends on the start.
            steps = self.exact_steps(problem, settings.set(LAMBDA, lam), previous if lam > 0 else zeros)
            path[index] = previous = last(steps).weights
        return path

    def descend(
        self,
        problem: Problem,
        settings: Settings,
        start: Matrix,
        loss: Callable[[Matrix], float],
        gradient: Callable[[Matrix, Indices | None], Matrix],
        *,
        sharpness: float,
        smooth: bool,
    ) -> Iterator[Step]:
        """Descend on loss + penalty. `sharpness` bounds the curvature of one row's loss in its scores."""
        penalty = penalty_of(problem, settings)
        checkpoint(problem.design.size * min(problem.design.shape))
        norm = problem.remember("squared norm", lambda: squared_norm(problem.design))
        return descend(
            lambda weights: loss(weights) + penalty(weights),
            lambda weights, batch: penalty.total_gradient(weights, gradient(weights, batch)),
            start,
            rows=len(problem.design),
            curvature=sharpness * norm + 2 * penalty.lam,
            step_size=settings[STEP_SIZE],
            batch_size=settings[BATCH_SIZE] if settings[SOLVER] == "sgd" else None,
            seed=settings[SEED],
            smooth=smooth and not (penalty.l1 and penalty.lam > 0),
        )


class LikelihoodClassifier(LinearClassifier):
    """A classifier that minimizes the cross-entropy."""

    gives_probabilities = True

    @abstractmethod
    def coding(self, problem: Problem, settings: Settings) -> Matrix:
        """What each weight vector (row) adds to each class's score (column)."""

    def cross_entropy(self, problem: Problem, settings: Settings) -> CrossEntropy:
        return CrossEntropy(problem.design, problem.labels, self.coding(problem, settings))

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        return self.telling_separation(problem, settings, super().steps(problem, settings))

    def telling_separation(self, problem: Problem, settings: Settings, steps: Iterator[Step]) -> Iterator[Step]:
        """Only Newton from zeros can tell whether the classes are separable, so any other run asks it at the end."""
        can_tell = settings[SOLVER] in ("auto", "newton") and problem.start is None
        for step in steps:
            in_doubt = settings[LAMBDA] == 0 and not can_tell and step.status in ("converged", "not-converged")
            yield replace(step, status="separable") if in_doubt and self.is_separable(problem, settings) else step

    def unpenalized(self, problem: Problem, settings: Settings) -> Step:
        zeros = self.start(replace(problem, start=None), settings)
        steps = self.exact_steps(problem, settings.set(LAMBDA, 0.0), zeros)
        return problem.remember(("unpenalized", self.vector_names(problem, settings)), lambda: last(steps))

    def is_separable(self, problem: Problem, settings: Settings) -> bool:
        return self.unpenalized(problem, settings).status == "separable"

    def descent_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        loss = self.cross_entropy(problem, settings)
        return self.descend(
            problem,
            settings,
            start,
            lambda weights: loss.evaluate(weights).loss,
            loss.batch_gradient,
            sharpness=0.25 if len(loss.coding) == 1 else 0.5,
            smooth=True,
        )

    def loss(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return self.cross_entropy(problem, settings).evaluate(weights).loss

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        if settings[LAMBDA] > 0:
            return []
        if final.status == "separable":
            is_newton = settings[SOLVER] in ("auto", "newton")
            weights = (final if is_newton else self.unpenalized(problem, settings)).weights
            return [separation_notice(problem, problem.design @ weights @ self.coding(problem, settings))]
        shown = "the one that the descent reached" if settings[SOLVER] in DESCENT_SOLVERS else "the one of least norm"
        return rank_notices(problem, row_space(problem).design.shape[1], shown)

    def margin_loss(self, settings: Settings) -> MarginLoss:
        return MarginLoss("logistic", logistic_loss)

    def margins(self, problem: Problem, settings: Settings, weights: Array) -> Matrix:
        return log_odds(problem.design @ weights @ self.coding(problem, settings), problem.labels)

    def probabilities(self, scores: Matrix) -> Matrix:
        return softmax(scores)

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name != LAMBDA.name:
            return super().slider_range(problem, settings, parameter)
        if settings[PENALTY] != "l1":
            return 1e-6 * column_energy(problem), 10 * column_energy(problem)
        # Every weight is 0 once λ exceeds the steepest slope of the loss at the fit that uses no feature.
        loss = self.cross_entropy(problem, settings)
        shares = loss.truth.mean(axis=1, keepdims=True)
        guesses = shares if problem.free_intercept else np.full_like(shares, 1 / len(shares))
        steepest = float(np.abs(loss.gradient(guesses)[int(problem.free_intercept) :]).max(initial=0.0)) or 1.0
        return 1e-4 * steepest, 1.5 * steepest

    def scikit_learn_call(self, problem: Problem, settings: Settings, squared_factor: float) -> str:
        """The call whose C is 1/λ for l1, and 1/(`squared_factor` × λ) for the squared penalty."""
        lam, l1 = settings[LAMBDA], settings[PENALTY] == "l1"
        arguments = ["C=np.inf" if lam == 0 else f"C={1 / (lam if l1 else squared_factor * lam):.6g}"]
        if l1 and lam > 0:
            arguments.append('l1_ratio=1, solver="saga"')
        if not problem.free_intercept:
            arguments.append("fit_intercept=False")
        return f"LogisticRegression({', '.join(arguments)})"

    def scores_script(self, problem: Problem, settings: Settings, squared_factor: float, held: str = "") -> str:
        """A script whose `weights` have a column per class, right up to a shift that all classes share.

        `held` is a constraint on the cvxpy variable `w`, for a penalty that depends on it.
        """
        lam, is_l1 = effective_lambda(problem, settings[LAMBDA]), settings[PENALTY] == "l1"
        if lam and (is_l1 or not self.equivalent(problem, settings)):
            why = "scikit-learn's l1 solver stops short" if is_l1 else "scikit-learn has no equivalent"
            norm = f"cp.sum(cp.abs({paying(problem)}))" if is_l1 else f"cp.sum_squares({paying(problem)})"
            return block(
                f"# With cvxpy, since {why}.",
                NOT_UNIQUE * (is_l1 and spectrum(problem).rank < problem.design.shape[1]),
                "w, truth = cp.Variable((X.shape[1], len(classes))), np.eye(len(classes))[y]",
                "loss = cp.sum(cp.log_sum_exp(X @ w, axis=1)) - cp.sum(cp.multiply(X @ w, truth))",
                minimized(f"loss + {lam!r} * {norm}", held),
            )
        strength = f"1 / ({squared_factor:g} * {lam!r})" if lam else "np.inf"
        # Conjugate gradients cope with many unknowns, and with a singular Hessian.
        unknowns = problem.design.shape[1] * len(problem.classes)
        is_direct = unknowns < 1000 and (lam or spectrum(problem).rank == problem.design.shape[1])
        solver = "newton-cholesky" if is_direct else "newton-cg"
        both = "weights = np.column_stack([np.zeros(len(weights)), weights])  # of two classes, it scores the second"
        return block(
            estimator(problem, f'LogisticRegression(C={strength}, solver="{solver}", tol=1e-10, max_iter=1000)'),
            both * (len(problem.classes) == 2),
        )
