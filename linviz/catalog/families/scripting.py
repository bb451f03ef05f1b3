"""Pieces of the scripts that repeat a fit in other libraries. `Model.script` says which names they share."""

import textwrap
from collections.abc import Iterable

import numpy as np

from linviz.catalog.families.regression import spectrum
from linviz.catalog.problem import Problem
from linviz.core.linalg.factoring import RANK_TOLERANCE

WIDTH = 110
MAX_CONDITION = 300.0
NOT_UNIQUE = "# The columns are dependent, so under l1 another solver may give other weights with the same objective."
SOLVE = """\
import warnings
# Aim for eleven digits. cvxpy would warn at ten, so the check is made here, and asks for eight.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    for tolerance in (1e-11, 1e-8):
        problem.solve(solver=cp.CLARABEL, tol_gap_abs=tolerance, tol_gap_rel=tolerance, tol_feas=tolerance)
        if problem.status == cp.OPTIMAL:
            break
    else:
        warnings.warn("The solver stopped short of the minimum, so the weights may be inexact.")"""


def block(*lines: str) -> str:
    return "\n".join(line for line in lines if line)


def listed(values: Iterable[object], before: str, after: str = "") -> str:
    """A list literal, wrapped if it is long. Whatever a string holds, it stays a string."""
    # A repr never holds a raw NUL, so one can stand for the spaces that must not become line breaks.
    items = ", ".join(repr(value).replace(" ", "\0") for value in values)
    if len(before) + len(items) + len(after) > WIDTH:
        margin = " " * (len(before) - len(before.lstrip()))
        lines = textwrap.wrap(items, WIDTH - len(margin), break_long_words=False, break_on_hyphens=False)
        items = "".join(f"\n{margin}    {line}" for line in lines) + f",\n{margin}"
    return f"{before}[{items}]{after}".replace("\0", " ")


def effective_lambda(problem: Problem, lam: float) -> float:
    """0 where there is no weight to penalize."""
    return float(lam) if problem.design.shape[1] > problem.free_intercept else 0.0


def is_well_conditioned(problem: Problem) -> bool:
    """Whether coordinate descent can be expected to converge on this design."""
    columns = problem.design[:, int(problem.free_intercept) :]
    singular = np.linalg.svd(columns - problem.free_intercept * columns.mean(axis=0), compute_uv=False)
    singular = singular[singular > RANK_TOLERANCE * singular.max(initial=0)]
    return len(singular) > 0 and bool(singular[0] < MAX_CONDITION * singular[-1])


def estimator(problem: Problem, call: str, fitted_to: str = "y") -> str:
    """Fit a scikit-learn linear model, given as a call, and read its `weights`."""
    name, _, arguments = call[:-1].partition("(")
    imports = f"from sklearn.linear_model import {name}"
    if problem.free_intercept and problem.design.shape[1] > 1:
        fit = f"model = {call}.fit(X[:, 1:], {fitted_to})"
        return block(imports, fit, "weights = np.insert(model.coef_.T, 0, model.intercept_, axis=0)")
    arguments = f"{arguments}, fit_intercept=False".removeprefix(", ")
    return block(imports, f"model = {name}({arguments}).fit(X, {fitted_to})", "weights = model.coef_.T")


def intercept_argument(problem: Problem) -> str:
    """The end of a scikit-learn call: a penalized intercept is one more column there."""
    return "" if problem.free_intercept else ", fit_intercept=False"


def ridge_estimator(problem: Problem, lam: float, target: str = "y", row_weights: str = "") -> str:
    """Penalized least squares. `target` and `row_weights` are names in the script."""
    fitted_to = f"{target}, sample_weight={row_weights}" if row_weights else target
    if lam := effective_lambda(problem, lam):
        return estimator(problem, f'Ridge(alpha={lam!r}, solver="svd")', fitted_to)
    if not row_weights and is_well_conditioned(problem) and spectrum(problem).rank == problem.design.shape[1]:
        return estimator(problem, "LinearRegression()", fitted_to)
    return _least_squares(problem, target, row_weights)


def _least_squares(problem: Problem, target: str, row_weights: str) -> str:
    """The shortest solution. Where LinearRegression takes columns for dependent differs between its versions."""
    is_centered = problem.free_intercept and problem.design.shape[1] > 1
    weighted = f", weights={row_weights}" if row_weights else ""
    means = f"center, level = np.average(X[:, 1:], axis=0{weighted}), np.average({target}, axis=0{weighted})"
    return block(
        "# With NumPy, since the versions of scikit-learn differ on nearly dependent columns.",
        means if is_centered else "",
        f"A, b = X[:, 1:] - center, {target} - level" if is_centered else f"A, b = X, {target}",
        f"A, b = (A.T * np.sqrt({row_weights})).T, (b.T * np.sqrt({row_weights})).T" if row_weights else "",
        f"weights = np.linalg.lstsq(A, b, rcond={RANK_TOLERANCE})[0]",
        "weights = np.insert(weights, 0, level - center @ weights, axis=0)" if is_centered else "",
    )


def penalized(problem: Problem, name: str = "w") -> str:
    """The weights that a penalty acts on."""
    return f"{name}[1:]" if problem.free_intercept else name


def minimized(objective: str, constraints: str = "") -> str:
    """Solve for the cvxpy variable `w`, as `weights`."""
    return block(
        "import cvxpy as cp",
        f"problem = cp.Problem(cp.Minimize({objective}){constraints and f', [{constraints}]'})",
        SOLVE,
        "weights = w.value",
    )


def sparse_regression(problem: Problem, lam: float, share: float) -> str:
    """The elastic net with this share of l1; at 1, the lasso."""
    lam, full_rank = effective_lambda(problem, lam), spectrum(problem).rank == problem.design.shape[1]
    variable, norm = "w = cp.Variable(X.shape[1])", f"cp.norm1({penalized(problem)})"
    if not lam and share == 1 and not full_rank and effective_lambda(problem, 1):
        return block(
            "# Of all least-squares fits, the lasso path ends at the one with the least sum of absolute weights.",
            "fitted = X @ np.linalg.lstsq(X, y, rcond=None)[0]",
            variable,
            minimized(norm, "X @ w == fitted"),
        )
    if not lam or not share:
        return ridge_estimator(problem, lam)
    caveat = NOT_UNIQUE if share == 1 and not full_rank else ""
    if is_well_conditioned(problem):
        name, ratio = ("Lasso", "") if share == 1 else ("ElasticNet", f"l1_ratio={share!r}, ")
        call = f"{name}(alpha={lam!r} / len(y), {ratio}tol=1e-12, max_iter=1_000_000)"
        why = "# scikit-learn averages the loss over the rows, so its alpha is λ/n."
        return block(caveat, why, estimator(problem, call))
    if share < 1:
        norm = f"({share!r} * {norm} + (1 - {share!r}) / 2 * cp.sum_squares({penalized(problem)}))"
    return block(
        caveat,
        "# These columns are too nearly dependent for scikit-learn's coordinate descent to converge.",
        variable,
        minimized(f"cp.sum_squares(y - X @ w) / 2 + {lam!r} * {norm}"),
    )
