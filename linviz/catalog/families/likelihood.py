"""What the classifiers that minimize the cross-entropy have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.abilities.class_weights import class_weight_argument, is_balanced, loss_weights, summed_script
from linviz.catalog.abilities.iteration import ITERATIVE, descends
from linviz.catalog.abilities.losses import Loss, MarginLoss
from linviz.catalog.abilities.paths import Path, cached_path, warm_started
from linviz.catalog.abilities.penalties import SQUARED_OR_L1
from linviz.catalog.abilities.probabilities import SOFTMAX
from linviz.catalog.abilities.thresholds import ON_PROBABILITY
from linviz.catalog.common import LAMBDA, PENALTY, SOLVER
from linviz.catalog.families.linear_classifier import descent, norm_penalty, row_space, squared_penalty_range, start_of
from linviz.catalog.families.regression import least_norm_unless_descended, rank_check, spectrum
from linviz.catalog.families.scripting import NOT_UNIQUE, block, effective_lambda, estimator, minimized, penalized
from linviz.catalog.families.separation import separation_notice
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Check, OfProblem, Problem
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.likelihood.cross_entropy import CrossEntropy
from linviz.core.likelihood.logistic import bound_steps
from linviz.core.likelihood.softmax import Solver, coded_steps, squared_penalty_path
from linviz.core.margin_losses import log_odds, logistic_bound, logistic_loss
from linviz.core.newton import newton_steps
from linviz.core.steps import Step, last


@dataclass(frozen=True)
class Likelihood:
    """The loss, solvers and path that follow from a way of turning weight vectors into class scores."""

    coding: OfProblem[Matrix]
    """What each weight vector (row) adds to each class's score (column)."""

    @property
    def classifier(self) -> partial[Model]:
        """Makes a model with the abilities that follow from the likelihood."""
        return partial(
            Model,
            task="classification",
            loss=Loss(
                lambda problem, settings, weights: self._cross_entropy(problem, settings).evaluate(weights).loss,
                margin=MarginLoss("logistic", lambda _: logistic_loss, self._log_odds, bound=logistic_bound),
            ),
            penalty=SQUARED_OR_L1,
            probabilities=SOFTMAX,
            threshold=ON_PROBABILITY,
            solver=self.steps,
            path=Path(partial(cached_path, self._path), self._lambda_span),
            iteration=ITERATIVE,
        )

    @property
    def checks(self) -> tuple[Check, ...]:
        return self._separation, rank_check(least_norm_unless_descended, lambda rows: row_space(rows).design.shape[1])

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        """Only Newton from zeros can tell whether the classes are separable, so it also follows other solvers."""
        detects_separation = settings[SOLVER] in ("auto", "newton") and problem.start is None
        solver = bound_steps if settings[SOLVER] == "irls" else newton_steps
        steps = self._descent(problem, settings) if descends(settings) else self._exact_steps(problem, settings, solver)
        for step in steps:
            is_unchecked = (
                settings[LAMBDA] == 0 and not detects_separation and step.status in ("converged", "not-converged")
            )
            yield replace(step, status="separable") if is_unchecked and self.is_separable(problem, settings) else step

    def is_separable(self, problem: Problem, settings: Settings) -> bool:
        return self._unpenalized(problem, settings).status == "separable"

    def _cross_entropy(self, problem: Problem, settings: Settings) -> CrossEntropy:
        return CrossEntropy(
            problem.design, problem.labels, self.coding(problem, settings), loss_weights(problem, settings)
        )

    def _log_odds(self, problem: Problem, settings: Settings, weights: Matrix) -> Matrix:
        return log_odds(problem.design @ weights @ self.coding(problem, settings), problem.labels)

    def _exact_steps(self, problem: Problem, settings: Settings, solver: Solver = newton_steps) -> Iterator[Step]:
        coding, penalty = self.coding(problem, settings), norm_penalty(problem, settings)
        space = None if penalty.l1 and penalty.lam > 0 else row_space(problem)  # l1 has no use for it
        start, row_weights = start_of(problem, len(coding)), loss_weights(problem, settings)
        return coded_steps(problem.design, problem.labels, coding, penalty, start, space, solver, row_weights)

    def _path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        if settings[PENALTY] == "l1" or not lambdas.any():
            return warm_started(self._exact_steps, problem, settings, lambdas)
        coding, row_weights = self.coding(problem, settings), loss_weights(problem, settings)
        fits = np.empty((len(lambdas), problem.design.shape[1], len(coding)))
        penalized = lambdas > 0
        fits[penalized] = squared_penalty_path(
            row_space(problem), problem.labels, coding, lambdas[penalized], row_weights
        )
        if not penalized.all():
            fits[~penalized] = self._unpenalized(problem, settings).weights
        return fits

    def _unpenalized(self, problem: Problem, settings: Settings) -> Step:
        steps = partial(self._exact_steps, replace(problem, start=None), settings.set(LAMBDA, 0.0))
        key = "unpenalized", self.coding(problem, settings).tobytes(), is_balanced(settings)
        return problem.remember(key, lambda: last(steps()))

    def _descent(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        loss = self._cross_entropy(problem, settings)
        start = start_of(problem, len(loss.coding))
        descend = partial(descent, row_curvature=0.25 if len(loss.coding) == 1 else 0.5, smooth=True)
        return descend(problem, settings, start, lambda weights: loss.evaluate(weights).loss, loss.batch_gradient)

    def _separation(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        if final.status != "separable":
            return []
        newton = final if settings[SOLVER] in ("auto", "newton") else self._unpenalized(problem, settings)
        return [separation_notice(problem, problem.design @ newton.weights @ self.coding(problem, settings))]

    def _lambda_span(self, problem: Problem, settings: Settings) -> tuple[float, float]:
        if settings[PENALTY] != "l1":
            return squared_penalty_range(problem, settings)
        # Every weight is 0 once λ exceeds the steepest slope of the loss at the fit that uses no feature.
        loss = self._cross_entropy(problem, settings)
        shares = np.average(loss.truth, axis=1, weights=loss.row_weights, keepdims=True)
        baseline = shares if problem.free_intercept else np.full_like(shares, 1 / len(shares))
        steepest = float(np.abs(loss.gradient(baseline)[int(problem.free_intercept) :]).max(initial=0.0)) or 1.0
        return 1e-4 * steepest, 1.5 * steepest


NO_PENALTY = "1e300"
"""As C in a script. scikit-learn 1.8 warns at infinity, and deprecates `penalty=None`."""


def scikit_learn_call(problem: Problem, settings: Settings, squared_factor: float) -> str:
    """The call whose alpha, or 1/C, is λ for l1 and `squared_factor` × λ for the squared penalty."""
    l1 = settings[PENALTY] == "l1"
    alpha = settings[LAMBDA] * (1 if l1 else squared_factor)
    arguments = [f"C={1 / alpha:.6g}" if alpha else "C=np.inf"]
    # No one call suits all versions: 1.8 deprecates `penalty`, without which older ones fit l2, and 1.10 deprecates C.
    versions = [f"from version 1.10, alpha={alpha:.6g} in place of C"]
    if l1 and alpha:
        arguments.append('l1_ratio=1, solver="saga"')
        versions.append('before 1.8, add penalty="elasticnet"')
    if not problem.free_intercept:
        arguments.append("fit_intercept=False")
    return f"LogisticRegression({', '.join(arguments)}{class_weight_argument(settings)})  # {'; '.join(versions)}"


def scores_script(problem: Problem, settings: Settings, squared_factor: float | None, held: str = "") -> str:
    """A script whose `weights` have a column per class, right up to a shift that all classes share.

    `squared_factor` is None where scikit-learn has no equivalent. `held` is a constraint on the cvxpy variable `w`,
    for a penalty that depends on it.
    """
    lam, is_l1 = effective_lambda(problem, settings[LAMBDA]), settings[PENALTY] == "l1"
    if lam and (is_l1 or squared_factor is None):
        why = "scikit-learn's l1 solver stops short" if is_l1 else "scikit-learn has no equivalent"
        norm = f"cp.sum(cp.abs({penalized(problem)}))" if is_l1 else f"cp.sum_squares({penalized(problem)})"
        losses = "cp.log_sum_exp(X @ w, axis=1) - cp.sum(cp.multiply(X @ w, truth), axis=1)"
        return block(
            f"# With cvxpy, since {why}.",
            NOT_UNIQUE if is_l1 and spectrum(problem).rank < problem.design.shape[1] else "",
            "w, truth = cp.Variable((X.shape[1], len(classes))), np.eye(len(classes))[y]",
            summed_script(settings, losses),
            minimized(f"loss + {lam!r} * {norm}", held),
        )
    alpha = f"{squared_factor:g} * {lam!r}" if lam else "0.0"
    inverse = f"1 / ({alpha})" if lam else NO_PENALTY
    strength = block(
        "# From version 1.10, scikit-learn takes the penalty as alpha. Before, it took its inverse, C.",
        'has_alpha = "alpha" in LogisticRegression().get_params()',
        f'strength = {{"alpha": {alpha}}} if has_alpha else {{"C": {inverse}}}',
    )
    # Conjugate gradients cope with many unknowns, and with a singular Hessian. In scikit-learn 1.5,
    # newton-cholesky fits each of several classes against the rest, which is another model.
    unknowns = problem.design.shape[1] * len(problem.classes)
    is_direct = unknowns < 1000 and (lam or spectrum(problem).rank == problem.design.shape[1])
    solver = "newton-cholesky" if is_direct and len(problem.classes) == 2 else "newton-cg"
    both = "weights = np.column_stack([np.zeros(len(weights)), weights])  # of two classes, it scores the second"
    arguments = f'**strength, solver="{solver}", tol=1e-10, max_iter=1000{class_weight_argument(settings)}'
    return block(
        strength, estimator(problem, f"LogisticRegression({arguments})"), both if len(problem.classes) == 2 else ""
    )
