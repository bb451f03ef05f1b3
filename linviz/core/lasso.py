"""The lasso, by following its piecewise-linear path from the λ that zeroes everything."""

import math

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.factoring import RANK_TOLERANCE, column_norms
from linviz.core.pacing import checkpoint
from linviz.core.reduction import Reduction

TIE = 1e-11
"""Events whose λ differ by less than this share happen at the same knot."""
ROUNDING = 1e-14
"""A part of the fit below this share of the target's length is zero."""


def lasso(design: Matrix, target: Vector, lam: float, *, free_intercept: bool = False) -> Vector:
    """Minimize ½‖y − Xβ‖² + λ‖β‖₁, exactly.

    With `free_intercept`, the first column holds ones and is not penalized.
    """
    weights: Vector = Homotopy(design, target, free_intercept).path(np.array([lam]))[0]
    return weights


def lasso_path(design: Matrix, target: Vector, *, free_intercept: bool = False) -> tuple[Vector, Matrix]:
    """Minimize ½‖y − Xβ‖² + λ‖β‖₁ for every λ: the knots, descending to 0, and a row of weights for each.

    Between knots the weights are linear in λ. With `free_intercept`, the first column holds ones and is not penalized.
    """
    homotopy = Homotopy(design, target, free_intercept)
    knots = homotopy.knots()
    return knots, homotopy.path(knots)


class Homotopy:
    """The lasso path, followed as far down as it has been asked for and remembered.

    While the active columns A and their signs s stay the same, XᵀX β = Xᵀy − λs on A. The next knot is where an active
    weight reaches zero or another column's correlation with the residual reaches λ. Each stretch is solved afresh
    from a QR factorization of the active columns, so errors do not add up along the path.
    """

    def __init__(self, design: Matrix, target: Vector, free_intercept: bool = False) -> None:
        self._reduced = reduced = Reduction(design, target, free_intercept)
        # Columns of length 1 make every tolerance independent of units; each then pays its own price per unit weight.
        self._prices = 1 / column_norms(reduced.design)
        self._columns = np.ascontiguousarray((reduced.design * self._prices).T)
        self._negligible = ROUNDING * math.hypot(*reduced.target)
        rows = len(reduced.target)
        self._q, self._r = np.eye(rows, order="F"), np.zeros((rows, 0), order="F")
        self._active: list[int] = []
        self._signs = np.zeros(len(self._prices), dtype=np.int8)
        self._visited_here: set[bytes] = set()
        self._lambdas: list[float] = []
        self._solutions: list[tuple[list[int], Vector]] = []
        self._follow(math.inf)

    @property
    def largest_lambda(self) -> float:
        """From here up, every penalized weight is zero."""
        return self._lambdas[0]

    def knots(self) -> Vector:
        self._follow(0.0)
        return np.array(self._lambdas)

    def events(self) -> tuple[tuple[float, int, str], ...]:
        """λ, the design column, and whether it `enters` or `leaves` there."""
        knots = self.knots()
        nonzero = self._slopes() != 0
        below = nonzero[:-1] | nonzero[1:]
        above = np.vstack([np.zeros_like(below[:1]), below[:-1]])
        found = [
            (float(knots[knot]), int(self._reduced.columns[column]), event)
            for event, beside in (("leaves", above), ("enters", below))
            for knot, column in np.argwhere(beside & ~nonzero[:-1])
        ]
        return tuple(sorted(found, key=lambda event: -event[0]))

    def path(self, lambdas: Vector) -> Matrix:
        """One row of weights per λ."""
        self._follow(float(np.min(lambdas, initial=math.inf)))
        knots, slopes = np.array(self._lambdas[::-1]), self._slopes()[::-1]
        lambdas = np.minimum(lambdas, knots[-1])
        upper = np.searchsorted(knots, lambdas)
        lower = np.maximum(upper - 1, 0)
        gaps = np.where(upper > lower, knots[upper] - knots[lower], 1.0)
        share = ((lambdas - knots[lower]) / gaps)[:, None]
        return self._reduced.restore(share * slopes[upper] + (1 - share) * slopes[lower])

    def _slopes(self) -> Matrix:
        slopes = np.zeros((len(self._solutions), len(self._prices)))
        for row, (active, values) in zip(slopes, self._solutions, strict=True):
            row[active] = values
        slopes[np.abs(slopes) <= self._negligible] = 0.0
        return slopes * self._prices

    def _follow(self, down_to: float) -> None:
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            while not self._lambdas or self._lambdas[-1] > down_to:
                checkpoint(2 * self._columns.size)
                self._advance()

    def _advance(self) -> None:
        """Go to the next event, record the solution there, and change the active set."""
        from scipy.linalg.lapack import dtrtrs

        active, size = np.array(self._active, dtype=np.intp), len(self._active)
        signs = self._signs[active]
        rotated = self._reduced.target @ self._q
        # On this stretch, Rβ = fit − λ pull, so β = end − λ slope.
        fit = pull = end = slope = rotated[:size]
        if size:
            pull = dtrtrs(self._r, signs * self._prices[active], trans=1)[0]
            end, slope = dtrtrs(self._r, fit)[0], dtrtrs(self._r, pull)[0]
        arrivals, sides = self._entries(rotated[size:], pull)
        arrivals[active] = np.where(signs * end < -self._negligible, np.abs(end / slope), 0.0)
        sides[active] = 0
        lam, column = self._next_event(arrivals, sides)

        values = dtrtrs(self._r, fit - lam * pull)[0] if size else fit
        values[values * signs < 0] = 0.0
        if lam and self._signs[column]:
            values[self._active.index(column)] = 0.0
        if not self._lambdas or lam < self._lambdas[-1]:
            self._lambdas.append(lam)
            self._solutions.append((self._active.copy(), values))
            self._visited_here.clear()
        if lam:
            self._visited_here.add(self._signs.tobytes())
            self._change(column, int(sides[column]))

    def _entries(self, unexplained: Vector, pull: Vector) -> tuple[Vector, Vector]:
        """The λ at which each column would enter, or 0 for never, and with which sign."""
        size, length = len(pull), math.sqrt(unexplained @ unexplained)
        if length <= self._negligible:
            return np.zeros(len(self._prices)), np.zeros(len(self._prices))
        # The correlations with the residual are final + λ drift.
        final = self._columns @ (self._q[:, size:] @ unexplained)
        drift = self._columns @ (self._q[:, :size] @ pull)
        sides, excess = np.sign(final), np.abs(final)
        arrivals = excess / np.maximum(self._prices - sides * drift, 0.0)
        # A column in the span of the active ones has nothing to add, and 0/0 as its arrival.
        arrivals[excess <= RANK_TOLERANCE * length] = 0.0
        return arrivals, sides

    def _next_event(self, arrivals: Vector, sides: Vector) -> tuple[float, int]:
        """Ties are taken one at a time, first column first, which settles them as Murty's pivoting rule does."""
        current = self._lambdas[-1] if self._lambdas else math.inf
        while lam := min(float(arrivals.max(initial=0.0)), current):
            column = int((arrivals >= lam * (1 - TIE)).argmax())
            if lam < current * (1 - TIE):
                return lam, column
            signs = self._signs.copy()
            signs[column] = sides[column]
            if signs.tobytes() not in self._visited_here:
                return current, column
            # Only rounding can lead back to an earlier active set.
            arrivals[column] = 0.0
        return 0.0, -1

    def _change(self, column: int, sign: int) -> None:
        from scipy.linalg import qr_delete, qr_insert

        if sign:
            self._q, self._r = qr_insert(
                self._q, self._r, self._columns[column], len(self._active), "col", check_finite=False
            )
            self._active.append(column)
        else:
            self._q, self._r = qr_delete(self._q, self._r, self._active.index(column), 1, "col", check_finite=False)
            self._active.remove(column)
        self._signs[column] = sign
