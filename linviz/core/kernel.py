"""The Gaussian kernel as a feature map, and ridge and the SVM on its features.

A fit is f = b + Σ αᵢ K(xᵢ, ·), a sum of bumps. Its weights are b, and then an α for each landmark.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.margin_losses import leads
from linviz.core.svm.groups import optimum_near, suits_grouping
from linviz.core.svm.hinge import ACCEPTABLE, MAX_UNKNOWNS, ON_MARGIN
from linviz.core.svm.intercepts import centered
from linviz.core.svm.interior_point import InteriorPoint, Margins, optima

EXACT_ROWS = 1000
MOST_LANDMARKS = 500
MOST_CELLS = 20_000_000
"""Rows times landmarks. A longer table gets fewer landmarks, down to `FEWEST_LANDMARKS`."""
FEWEST_LANDMARKS = 50
MOST_WEIGHTS = 2000
"""Landmarks times weight vectors."""
NEAR_MARGIN, NEAR_FACTOR = 120, 1.5
"""From a guess, up to so many rows are solved for one by one, and more for each on the margin."""
CLOSE_MARGIN, CLOSE_PRODUCT, CLOSE_RIDGE = 30, 0.02, 1e-4
"""A close guess needs only this many. The solver starts at a ridge fit to it, with this product of slacks and duals."""
NEAR_LAMBDA, WARM_PRODUCT = 3, 0.05
"""Within this factor of the last λ, the SVM starts from the last optimum, with this product of slacks and duals."""
ROUNDING = 1e-13
"""The factorization of K stops once no entry is off by more."""
ROUGH_ERROR, ROUGH_RANK, ROUGH_ROWS = 0.02, 100, 400
"""On this many rows, an SVM without a guess gets one from a factor of K with this error, if its rank is this low."""
PROBED_ROWS, LOW_RANK, LOW_RANK_LAMBDA = 100, 50, 1e-4
"""Ridge is solved on Φ if K has a low rank on a sample of the rows, unless 1/λ would magnify Φ's error too much."""
NO_HEIGHT = 1e-9
"""What the SVM's solver leaves of a height of 0, beside a margin of 1 or, if that is less, the greatest height."""
BLOCK_CELLS = 50_000
"""Of a kernel matrix, so that they stay in the processor's cache."""
LEAST_EXPONENT = -60.0
"""A bump is nothing by here. Further out it would bring subnormal numbers, which are very slow."""
MOST_CANCELLED = 1e4
"""Up to this γ‖x‖², expanding ‖x − x′‖² into products leaves twelve digits."""


def gaussian(rows: Matrix, centers: Matrix, gamma: float) -> Matrix:
    """exp(−γ‖x − x′‖²), with a column for each center."""
    checkpoint(len(rows) * len(centers) * (4 + rows.shape[1] / 8))
    left, right = (math.sqrt(gamma) * (each - centers[:1]) for each in (rows, centers))
    if (squares := np.vecdot(right, right)).max(initial=0) < MOST_CANCELLED:
        left = np.column_stack([2 * left, -np.vecdot(left, left), np.ones(len(left))])
        exponents = left @ np.column_stack([right, np.ones(len(right)), -squares]).T
    else:
        exponents = np.array([-np.square(left - center).sum(axis=1) for center in right]).T
    return np.asarray(np.exp(exponents.clip(LEAST_EXPONENT, 0, out=exponents), out=exponents))


def landmarks(design: Matrix, vectors: int) -> Indices:
    """The rows that carry a bump: all of them, or a seeded sample that does not depend on their order."""
    if len(design) <= min(EXACT_ROWS, MAX_UNKNOWNS // vectors):
        return np.arange(len(design))
    checkpoint(design.size + 100.0 * len(design))
    random, count = np.random.default_rng(0), np.clip(MOST_CELLS // len(design), FEWEST_LANDMARKS, MOST_LANDMARKS)
    order = np.argsort(design @ random.normal(size=design.shape[1]))
    return np.sort(random.choice(order, min(count, MOST_WEIGHTS // vectors), replace=False))


@dataclass(frozen=True, eq=False)
class Bumps:
    """Predicts from rows. A classifier's weights have a column for each class."""

    centers: Matrix
    gamma: float
    weights: Array

    def __call__(self, rows: Matrix) -> Array:
        if np.array_equal(rows, self.centers):
            return self._at_centers.copy()
        on_grid = self._support._on_grid(rows)
        return self._support._summed(rows) if on_grid is None else on_grid

    @property
    def squared_norm(self) -> float:
        """αᵀKα."""
        return max(float(np.vdot(self.weights[1:], self._at_centers - self.weights[0])), 0.0)

    @cached_property
    def _at_centers(self) -> Array:
        return self._summed(self.centers)

    @cached_property
    def _support(self) -> "Bumps":
        """Without the bumps of no height, which are most of an SVM's."""
        sizes = np.abs(self.weights[1:]).reshape(len(self.centers), -1)
        kept = ~(sizes < NO_HEIGHT * sizes.max(axis=0).clip(max=1)).all(axis=1)
        return Bumps(self.centers[kept], self.gamma, self.weights[np.append(True, kept)])

    def reuse(self, kernel: Matrix) -> None:
        """Get the scores at the centers from their kernel matrix, which spares its exponentials."""
        vars(self)["_at_centers"] = (self.weights[1:].T @ kernel).T + self.weights[0]

    def _summed(self, rows: Matrix) -> Array:
        checkpoint(4.0 * len(rows) * len(self.centers))
        blocks = np.array_split(rows, 1 + len(rows) * len(self.centers) // BLOCK_CELLS)
        sums = [gaussian(block, self.centers, self.gamma) @ self.weights[1:] for block in blocks]
        return np.asarray(np.concatenate(sums) + self.weights[0])

    def _on_grid(self, rows: Matrix) -> Array | None:
        """A bump is a product over the columns, so a plot's grid needs exponentials only along its two edges."""
        varies = np.array([(column != column[:1]).any() for column in rows.T], dtype=bool)
        if varies.sum() != 2:
            return None
        across, up = sorted(np.flatnonzero(varies), key=lambda column: rows[0, column] == rows[1, column])
        width = np.argmax(rows[:, up] != rows[0, up])
        x, y = rows[:width, across], rows[::width, up]
        if not (np.array_equal(rows[:, across], np.tile(x, len(y))) and np.array_equal(rows[:, up], y.repeat(width))):
            return None
        wide, tall = (
            gaussian(edge[:, None], self.centers[:, [column]], self.gamma) for edge, column in ((x, across), (y, up))
        )
        heights = self.weights[1:].T * gaussian(rows[:1, ~varies], self.centers[:, ~varies], self.gamma)[0]
        sums = (tall * heights[..., None, :]) @ wide.T
        return np.asarray(sums.reshape(*heights.shape[:-1], -1).T + self.weights[0])


class KernelFeatures:
    """A design of ones and Φ, where ΦΦᵀ = K, and the fits on it.

    With fewer landmarks than rows it is Nyström's approximation: Williams and Seeger (2001), "Using the Nyström Method
    to Speed Up Kernel Machines".
    """

    def __init__(self, rows: Matrix, centers: Matrix, gamma: float) -> None:
        self._rows, self._centers, self._gamma = rows, centers, gamma
        self.kernel, self._is_exact = gaussian(centers, centers, gamma), len(centers) == len(rows)
        self._last_svm: tuple[float, Matrix] = math.inf, np.empty((0, 0))

    @cached_property
    def _factored(self) -> tuple[Matrix, Indices]:
        return _low_rank(self.kernel)

    @cached_property
    def _has_low_rank(self) -> bool:
        every = len(self.kernel) // PROBED_ROWS
        return every > 3 and len(_low_rank(self.kernel[::every, ::every])[1]) < LOW_RANK

    @cached_property
    def design(self) -> Matrix:
        factor, pivots = self._factored
        if self._is_exact:
            return factor
        from scipy.linalg import solve_triangular

        checkpoint(len(self._rows) * len(pivots) * (10 + len(pivots) / 30))
        design, triangle = np.ones((len(self._rows), factor.shape[1]), order="F"), factor[pivots, 1:]
        for first in range(0, len(design), EXACT_ROWS):
            block = slice(first, first + EXACT_ROWS)
            near = gaussian(self._rows[block], self._centers[pivots], self._gamma)
            design[block, 1:] = solve_triangular(triangle, near.T, lower=True, check_finite=False).T
        return design

    def ridge(self, target: Vector, lambdas: Vector) -> Matrix:
        """The weights that minimize ½‖y − f‖² + (λ/2)αᵀKα, with a row for each λ."""
        level = target.mean()
        if self._is_exact and len(lambdas) == 1 and (lambdas[0] < LOW_RANK_LAMBDA or not self._has_low_rank):
            # (K + λI)α = y − b, with the b at which the α sum to 0
            checkpoint(len(target) ** 3 / 100)
            from scipy.linalg.lapack import dposv

            system, sides = self.kernel.copy(), np.column_stack([target - level, np.ones(len(target))])
            system.flat[:: len(target) + 1] += lambdas[0]
            duals, per_shift = dposv(system.T, sides, overwrite_a=True)[1].T
            shift = duals.sum() / per_shift.sum()
            return np.append(level + shift, duals - shift * per_shift)[None]
        features, (means, values, vectors) = self.design[:, 1:], self._spectrum
        checkpoint(features.size * len(lambdas))
        slopes = vectors @ (((target - level) @ features @ vectors)[:, None] / (values[:, None] + lambdas))
        weights = np.vstack([level - means @ slopes, slopes])
        if not self._is_exact:
            return self._on_landmarks(weights).T
        # The α are the residuals over λ. They sum to 0, but for a rounding error that 1/λ has magnified.
        duals = (target[:, None] - self.design @ weights) / lambdas
        return np.vstack([weights[0], duals - duals.mean(axis=0)]).T

    @cached_property
    def _spectrum(self) -> tuple[Vector, Vector, Matrix]:
        """Φ's means, and the eigenvalues and eigenvectors of its centered Gram matrix."""
        features = self.design[:, 1:]
        checkpoint(features.size * features.shape[1] / 5)
        deviations = features - (means := features.mean(axis=0))
        return means, *np.linalg.eigh(deviations.T @ deviations)

    def svm(
        self, labels: Indices, classes: int, lam: float, costs: Vector, guess: Matrix | None, is_close: bool
    ) -> tuple[Matrix, bool]:
        """The weights at the optimum of `svm_steps` for a margin of 1, and whether it was reached.

        A guess at the training rows' scores affects only the time. It is close if only the rows have moved since.
        """
        if self._is_exact:
            if guess is None and len(labels) >= ROUGH_ROWS:
                guess = _rough_scores(self.kernel, labels, classes, lam, costs)
            weights, point = _grouped_svm(self.kernel, labels, classes, lam, costs, guess, is_close)
            return weights, _has_converged(point)
        margins, (last_lam, last) = Margins(self.design, labels, classes), self._last_svm
        point, is_near = (
            InteriorPoint(margins, costs, np.array([lam]), 1),
            1 / NEAR_LAMBDA < lam / last_lam < NEAR_LAMBDA,
        )
        if is_near:
            point.move_to(last, WARM_PRODUCT)
        is_grouped = suits_grouping(margins, saving=3)
        found = optimum_near(margins, costs, lam, 1, point.weights[0]) if is_grouped else optima(point)[0]
        self._last_svm, weights = (lam, found), found.T @ contrasts(classes)
        weights[0] += _centering(self.design @ weights, labels, costs)
        return self._on_landmarks(weights), is_grouped or _has_converged(point)

    def _on_landmarks(self, weights: Matrix) -> Matrix:
        """b and the α that give the same scores as these weights on `design`."""
        from scipy.linalg import solve_triangular

        (factor, pivots), heights = self._factored, np.zeros((len(self._centers), weights.shape[1]))
        heights[pivots] = solve_triangular(factor[pivots, 1:].T, weights[1:], check_finite=False)
        return np.vstack([weights[0], heights])


def _has_converged(point: InteriorPoint) -> bool:
    return bool(point.progress.gap[0] <= ACCEPTABLE * point.progress.objective[0])


def _low_rank(kernel: Matrix, error: float = ROUNDING) -> tuple[Matrix, Indices]:
    """Ones and a pivoted Cholesky factor, which has few columns while the bumps are wide; and its pivot rows."""
    checkpoint(len(kernel) ** 3 / 60)
    from scipy.linalg.lapack import dpstrf

    factor, order, rank, _ = dpstrf(kernel.T, error, lower=True)
    design = np.ones((len(kernel), 1 + rank), order="F")
    design[order - 1, 1:] = np.tril(factor[:, :rank])
    return design, order[:rank] - 1


def _rough_scores(kernel: Matrix, labels: Indices, classes: int, lam: float, costs: Vector) -> Matrix | None:
    design = _low_rank(kernel, ROUGH_ERROR)[0]
    if design.shape[1] > ROUGH_RANK:
        return None
    weights = optima(InteriorPoint(Margins(design, labels, classes), costs, np.array([lam]), 1))[0]
    return np.asarray(design @ weights.T @ contrasts(classes))


def _grouped_svm(
    kernel: Matrix, labels: Indices, classes: int, lam: float, costs: Vector, guess: Matrix | None, is_close: bool
) -> tuple[Matrix, InteriorPoint]:
    """Rows far from the margin are merged as in `svm/groups.py`, before the factorization, so that it is small too."""
    is_single, violated = np.ones(len(labels), dtype=bool), np.zeros((len(labels), 1), dtype=bool)
    if guess is not None:
        shortfalls = 1 - leads(guess, labels)
        distances, violated = np.abs(shortfalls).min(axis=1), shortfalls > 0
        near = min(CLOSE_MARGIN if is_close else NEAR_MARGIN, 20 + len(labels) // 5)
        near += int(NEAR_FACTOR * np.sum(distances < ON_MARGIN))
        is_single[np.argsort(distances)[near:]] = False
    kinds = np.unique(np.column_stack([labels, violated]), axis=0, return_inverse=True)[1]
    while True:
        is_single |= is_single.mean() > 0.8  # then a second round would cost more than grouping saves
        singles, shared = np.flatnonzero(is_single), np.flatnonzero(~is_single)
        used, firsts = np.unique(kinds[shared], return_index=True)
        members = (kinds == used[:, None]) * ~is_single * costs
        totals = members.sum(axis=1)
        means = members / totals[:, None]
        rows = np.vstack([kernel[singles], means @ kernel])
        design = _low_rank(np.hstack([rows[:, singles], rows @ means.T]))[0]
        margins = Margins(design, labels[np.append(singles, shared[firsts])], classes)
        point = InteriorPoint(margins, np.append(costs[singles], totals), np.array([lam]), 1)
        if guess is not None and is_close:
            wanted = np.vstack([guess[singles], means @ guess]) @ contrasts(classes).T
            gram = design.T @ design + CLOSE_RIDGE * np.eye(design.shape[1])
            point.move_to(np.asarray(np.linalg.solve(gram, design.T @ wanted), dtype=float).T, CLOSE_PRODUCT)
        intercepts = optima(point)[0, :, 0] @ contrasts(classes)
        duals = point.row_shares[0].T @ contrasts(classes) / (2 * lam)
        scores = rows.T @ duals + intercepts
        shortfalls = 1 - leads(scores, labels)
        misplaced = np.where(violated, shortfalls < 0, shortfalls > 0).any(axis=1) & ~is_single
        if not misplaced.any():
            heights = means.T @ duals[len(singles) :]
            heights[singles] = duals[: len(singles)]
            return np.vstack([intercepts + _centering(scores, labels, costs), heights]), point
        is_single |= misplaced | (misplaced.sum() > NEAR_MARGIN / 2)  # a poor guess is given up


def _centering(scores: Matrix, labels: Indices, costs: Vector) -> Vector:
    """Where a range of intercepts is optimal, the shift to its center, so that the guess leaves no trace."""
    coding = contrasts(classes := scores.shape[1])
    if classes > 2:
        margins = Margins(np.column_stack([np.ones(len(scores)), scores @ coding.T]), labels, classes)
        return np.asarray(centered(margins, costs, np.eye(classes - 1, classes, 1))[:, 0] @ coding)
    # As in libsvm: midway between the shifts at which a row meets the margin.
    signs = 2 * labels - 1
    kinks = signs - scores @ [-1, 1]
    is_flat = abs((costs * signs) @ (signs * kinks > 0)) < ROUNDING * costs.sum() and kinks.min() < 0 < kinks.max()
    shift = (kinks[kinks > 0].min() + kinks[kinks <= 0].max()) / 2 if is_flat else 0.0
    return np.array([-shift / 2, shift / 2])
