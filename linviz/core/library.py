"""The public functions: each checks what it is given and runs one of the app's own solvers.

`x` has a row per point, or is one feature as a flat list. It is used as it is, neither scaled nor expanded. Bad input
raises a ValueError, and a solver that finds no optimum warns.
"""

import math
import warnings
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from linviz.base.notices import Refusal
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import NormPenalty
from linviz.core.likelihood.logistic import reference_coding, usual_reference
from linviz.core.likelihood.softmax import coded_steps
from linviz.core.linalg.doubled import Doubled
from linviz.core.linalg.row_space import RowSpace
from linviz.core.regression.best_subset import Subsets
from linviz.core.regression.elastic_net import ActiveSet
from linviz.core.regression.lasso import Homotopy
from linviz.core.regression.refinement import refined
from linviz.core.regression.ridge import Spectrum
from linviz.core.robust.irls import irls
from linviz.core.robust.potentials import POTENTIALS
from linviz.core.robust.trimmed_squares import least_trimmed_squares, residual_scale
from linviz.core.steps import Step, last
from linviz.core.svm.hinge import svm_steps
from linviz.core.unsupervised.kmeans import best_start, lloyd_steps
from linviz.core.unsupervised.pca import principal_components

LARGEST = 1e100
WIDEST_MARGIN = 1e6
"""A margin only rescales the weights and λ, so nothing is lost by keeping it between this and its inverse."""


def fit_least_squares(x: ArrayLike, y: ArrayLike, *, intercept: bool = True) -> Vector:
    """Minimize ½‖y − Xβ‖². Of several solutions, return the one of least norm.

    With `intercept`, the first weight is an intercept, which does not count in that norm.
    """
    design, target = _with_target(x, y, intercept)
    spectrum = Spectrum(design, target, intercept)
    weights = spectrum.weights(0.0)
    if spectrum.rank < len(weights):
        return weights
    root = spectrum.covariance_root()
    return refined(Doubled.of(design), target, weights, design @ root, root)


def fit_ridge(x: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True) -> Vector:
    """Minimize ½‖y − Xβ‖² + (λ/2)‖β‖². With `intercept`, the first weight is an unpenalized intercept."""
    if _within("lam", lam) == 0:
        return fit_least_squares(x, y, intercept=intercept)
    return Spectrum(*_with_target(x, y, intercept), intercept).weights(float(lam))


def fit_lasso(x: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True) -> Vector:
    """Minimize ½‖y − Xβ‖² + λ‖β‖₁, exactly. With `intercept`, the first weight is an unpenalized intercept."""
    return _at(lam, Homotopy(*_with_target(x, y, intercept), intercept).path)


def fit_elastic_net(x: ArrayLike, y: ArrayLike, lam: float, l1_ratio: float, *, intercept: bool = True) -> Vector:
    """Minimize ½‖y − Xβ‖² + λ(α‖β‖₁ + (1 − α)/2 ‖β‖²), where α is `l1_ratio`.

    With `intercept`, the first weight is an unpenalized intercept.
    """
    lam, l1_ratio = _within("lam", lam), _within("l1_ratio", l1_ratio, high=1)
    design, target = _with_target(x, y, intercept)
    if l1_ratio in (0, 1):
        solver = Homotopy if l1_ratio == 1 else Spectrum
        return _at(lam, solver(design, target, intercept).path)
    return _at(lam, lambda lambdas: ActiveSet(design, target, intercept).path(lambdas, l1_ratio))


def fit_best_subset(x: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True) -> Vector:
    """Minimize ½‖y − Xβ‖² + λ‖β‖₀: exactly for up to 22 features, and by forward selection beyond.

    With `intercept`, the first weight is an unpenalized intercept.
    """
    return _at(lam, Subsets(*_with_target(x, y, intercept), intercept).path)


def fit_robust(
    x: ArrayLike, y: ArrayLike, *, potential: str = "huber", delta: float | None = None, intercept: bool = True
) -> Vector:
    """Minimize Σ ρ(yᵢ − xᵢᵀβ) by IRLS, where ρ is the named potential with scale δ.

    δ defaults to the residual scale of a least-trimmed-squares fit. A potential that is not convex starts from that
    fit and ends in a local minimum. With `intercept`, the first weight is an intercept.
    """
    delta = None if delta is None else _within("delta", delta, low=1 / LARGEST)
    design, target = _with_target(x, y, intercept)
    if potential not in POTENTIALS:
        raise Refusal(f"There is no potential called {potential!r}. The potentials are {', '.join(POTENTIALS)}.")
    trimmed = least_trimmed_squares(design, target, free_intercept=intercept)
    rho = POTENTIALS[potential](delta or residual_scale(target, target - design @ trimmed))
    start = Spectrum(design, target, intercept).weights(0.0) if rho.convex else trimmed
    final = last(irls(design, target, 0.0, rho, start, free_intercept=intercept))
    if final.status != "converged":
        raise Refusal("IRLS did not converge. A larger δ converges sooner.")
    return final.weights


def fit_logistic(x: ArrayLike, y: ArrayLike, lam: float = 0.0, *, l1: bool = False, intercept: bool = True) -> Matrix:
    """Minimize Σ −log P(yᵢ | xᵢ) + λ‖β‖², or with λ‖β‖₁; a column of log-odds for each class but the reference.

    Classes are in sorted order. The reference is the first of two, and the last of more.
    With `intercept`, the first row holds unpenalized intercepts.
    """
    design, labels, classes = _with_labels(x, y, intercept)
    coding, start = reference_coding(classes, usual_reference(classes)), np.zeros((design.shape[1], classes - 1))
    return _solved(coded_steps(design, labels, coding, NormPenalty(_within("lam", lam), intercept, l1), start))


def fit_softmax(x: ArrayLike, y: ArrayLike, lam: float, *, l1: bool = False, intercept: bool = True) -> Matrix:
    """Minimize Σ −log softmax(xᵢᵀW)[yᵢ] + λ‖W‖², or with λ‖W‖₁; a column for each class, in sorted order.

    With `intercept`, the first row holds unpenalized intercepts.
    """
    design, labels, classes = _with_labels(x, y, intercept)
    coding, start = np.eye(classes), np.zeros((design.shape[1], classes))
    return _solved(coded_steps(design, labels, coding, NormPenalty(_within("lam", lam), intercept, l1), start))


def fit_svm(x: ArrayLike, y: ArrayLike, lam: float, *, margin: float = 1.0, intercept: bool = True) -> Matrix:
    """Minimize Σᵢ Σ_{j≠yᵢ} max(0, sⱼ − s_yᵢ + m) + λ‖W‖², where s = xᵢᵀW; a column for each class, in sorted order.

    With `intercept`, the first row holds unpenalized intercepts.
    """
    design, labels, classes = _with_labels(x, y, intercept)
    lam, margin = (
        _within("lam", lam, low=1 / LARGEST),
        _within("margin", margin, low=1 / WIDEST_MARGIN, high=WIDEST_MARGIN),
    )
    return _solved(svm_steps(RowSpace(design, intercept), labels, classes, lam, margin))


def fit_kmeans(x: ArrayLike, k: int, *, seed: int = 0) -> Matrix:
    """Minimize Σ‖xᵢ − c(i)‖² by Lloyd's steps from the best of ten k-means++ starts; a row for each center.

    There are fewer than k centers if there are fewer than k distinct points.
    """
    points = _points(x)
    return _solved(lloyd_steps(points, best_start(points, _whole("k", k, low=1), _whole("seed", seed))))


def fit_pca(x: ArrayLike) -> tuple[Matrix, Vector]:
    """The principal components, a row each with its largest entry positive, and the variance (÷ n) along each."""
    return principal_components(_points(x))


def _at(lam: float, path: Callable[[Vector], Matrix]) -> Vector:
    return np.asarray(path(np.array([_within("lam", lam)]))[0])


def _within(name: str, value: float, low: float = 0.0, high: float = LARGEST) -> float:
    if not isinstance(value, int | float | np.number) or not low <= value <= high:
        raise Refusal(f"{name} must be a number between {low:g} and {high:g}, not {value}.")
    return float(value)


def _whole(name: str, value: int, low: int = 0) -> int:
    if not _within(name, value, low).is_integer():
        raise Refusal(f"{name} must be a whole number, not {value}.")
    return int(value)


def _numbers(name: str, values: ArrayLike) -> Array:
    numbers = np.asarray(values, dtype=float)
    if not (np.abs(numbers) <= LARGEST).all():
        raise Refusal(f"{name} holds a missing value, or a number beyond {LARGEST:g}.")
    return numbers


def _points(x: ArrayLike) -> Matrix:
    points = _numbers("x", x)
    if points.ndim not in (1, 2) or not points.size:
        raise Refusal(f"x must have a row per point and a column per feature, but its shape is {points.shape}.")
    return points.reshape(len(points), -1)


def _design(x: ArrayLike, y: ArrayLike, intercept: bool) -> Matrix:
    points = _points(x)
    if np.shape(y) != (len(points),):
        raise Refusal(f"y must have one entry for each of the {len(points)} rows of x, but its shape is {np.shape(y)}.")
    return np.column_stack([np.ones(len(points)), points]) if intercept else points


def _with_target(x: ArrayLike, y: ArrayLike, intercept: bool) -> tuple[Matrix, Vector]:
    return _design(x, y, intercept), _numbers("y", y)


def _with_labels(x: ArrayLike, y: ArrayLike, intercept: bool) -> tuple[Matrix, Indices, int]:
    design = _design(x, y, intercept)
    if any(label is None or (isinstance(label, float) and math.isnan(label)) for label in np.asarray(y, dtype=object)):
        raise Refusal("y holds a missing value.")
    classes, labels = np.unique(np.asarray(y), return_inverse=True)
    if len(classes) < 2:
        raise Refusal("y must hold at least two classes.")
    return design, labels, len(classes)


def _solved(steps: Iterable[Step]) -> Array:
    final = last(steps)
    if final.status == "separable":
        warnings.warn("The classes are separable, so only a λ above 0 has a finite optimum.", stacklevel=3)
    elif final.status != "converged":
        warnings.warn("The solver stopped before it converged.", stacklevel=3)
    return final.weights
