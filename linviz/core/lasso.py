"""The lasso, by following its piecewise-linear path from the λ that zeroes everything."""

import math

import numpy as np

from linviz.core.arrays import Indices, Matrix, Vector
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


class ActiveColumns:
    """A full QR factorization of the columns in use, updated as they come and go."""

    def __init__(self, rows: int) -> None:
        from scipy.linalg import lapack, qr_delete

        # LAPACK is called directly: on tiny arrays, SciPy's checks would cost more than the work.
        self._lapack, self._qr_delete = lapack, qr_delete
        self.q: Matrix = np.eye(rows, order="F")
        self._r: Matrix = np.zeros((rows, rows), order="F")
        self.size = 0

    def solve(self, values: Vector, *, transposed: bool = False) -> Vector:
        """R⁻¹values, or R⁻ᵀvalues."""
        return self._lapack.dtrtrs(self._r[:, : self.size], values, 0, transposed)[0] if self.size else values

    def append(self, column: Vector) -> None:
        """One reflection of Q's unused part gathers what is new in the column into a single direction."""
        size, rotated = self.size, column.dot(self.q)
        rotated[size], tail, strength = self._lapack.dlarfg(len(column) - size, rotated[size], rotated[size + 1 :])
        self._r[: size + 1, size] = rotated[: size + 1]
        rotated[size], rotated[size + 1 :] = 1.0, tail
        self._lapack.dlarf(rotated[size:], strength, self.q[:, size:], np.empty(len(column)), "R", overwrite_c=True)
        self.size += 1

    def delete(self, position: int) -> None:
        q, r = self._qr_delete(self.q, self._r[:, : self.size], position, 1, "col", check_finite=False)
        self.size -= 1
        self.q[:], self._r[:, : self.size] = q, r


class Homotopy:
    """The lasso path, followed as far down as it has been asked for and remembered.

    While the active columns A and their signs s stay the same, XᵀXβ = Xᵀy − λs on A. The next knot is where an active
    weight reaches zero or another column's correlation with the residual reaches λ. Each stretch is solved afresh
    from a QR factorization of the active columns, so errors do not add up along the path.
    """

    def __init__(self, design: Matrix, target: Vector, free_intercept: bool = False) -> None:
        self._reduced = reduced = Reduction(design, target, free_intercept)
        # Columns of length 1 make every tolerance independent of units; each then pays its own price per unit weight.
        self._prices = 1 / column_norms(reduced.design)
        self._columns = np.ascontiguousarray((reduced.design * self._prices).T)
        self._negligible = ROUNDING * math.hypot(*reduced.target.tolist())
        self._factors = ActiveColumns(len(reduced.target))
        self._active: Indices = np.zeros(0, dtype=np.intp)
        self._signed_prices = np.zeros(len(self._prices))
        self._visited_here: list[bytes] = []
        self._lambdas: list[float] = []
        self._solutions: list[tuple[Indices, Vector]] = []
        if self._columns.size:
            self._follow(math.inf)
        else:
            self._lambdas.append(0.0)
            self._solutions.append((self._active, np.zeros(0)))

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
        self._follow(min(lambdas.tolist(), default=math.inf))
        knots, slopes = np.array(self._lambdas[::-1]), self._slopes()[::-1]
        lambdas = np.minimum(lambdas, knots[-1])
        upper = np.searchsorted(knots, lambdas)
        lower = np.maximum(upper - 1, 0)
        gaps = np.where(upper > lower, knots[upper] - knots[lower], 1.0)
        share = ((lambdas - knots[lower]) / gaps)[:, None]
        return self._reduced.restore(share * slopes[upper] + (1 - share) * slopes[lower])

    def _slopes(self) -> Matrix:
        slopes = np.zeros((len(self._solutions), len(self._prices)))
        actives, values = zip(*self._solutions, strict=True)
        knot = np.arange(len(actives)).repeat([len(active) for active in actives])
        slopes[knot, np.concatenate(actives)] = np.concatenate(values)
        slopes[np.abs(slopes) <= self._negligible] = 0.0
        return slopes * self._prices

    def _follow(self, down_to: float) -> None:
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            while not self._lambdas or self._lambdas[-1] > down_to:
                checkpoint(2 * self._columns.size)
                self._advance()

    def _advance(self) -> None:
        """Go to the next event, record the solution there, and change the active set."""
        factors, active = self._factors, self._active
        signed_prices, rotated = self._signed_prices[active], self._reduced.target.dot(factors.q)
        # On this stretch Rβ = fit − λ pull. A weight leaves if it would have the wrong sign by λ = 0.
        fit, pull = rotated[: len(active)], factors.solve(signed_prices, transposed=True)
        arrivals, correlations = self._entries(rotated[len(active) :], pull)
        end = factors.solve(fit)
        wrong = np.sign(signed_prices) * end < -self._negligible
        arrivals[active] = np.where(wrong, np.abs(end / factors.solve(pull)), 0.0) if np.count_nonzero(wrong) else 0.0
        lam, column = self._next_event(arrivals, correlations)

        if not self._lambdas or lam < self._lambdas[-1]:
            values = factors.solve(fit - lam * pull)
            values[values * signed_prices < 0] = 0.0
            self._lambdas.append(lam)
            self._solutions.append((active, values))
            self._visited_here.clear()
        self._visited_here.append(self._signed_prices.tobytes())
        if lam == 0:
            return
        if self._signed_prices[column]:
            at_knot, values = self._solutions[-1]
            values[at_knot == column] = 0.0
            factors.delete(int((active == column).argmax()))
            self._active = active[active != column]
        else:
            factors.append(self._columns[column])
            self._active = np.concatenate((active, (column,)))
        self._signed_prices[column] = self._after_event(column, correlations)

    def _entries(self, unexplained: Vector, pull: Vector) -> tuple[Vector, Vector]:
        """The λ at which each column would enter, or 0 for never, and its correlation with the residual at λ = 0."""
        q, size, length = self._factors.q, len(pull), math.sqrt(unexplained.dot(unexplained))
        if length <= self._negligible:
            return np.zeros(len(self._prices)), np.zeros(len(self._prices))
        # The correlations are final + λ drift.
        both = np.array((q[:, size:].dot(unexplained), q[:, :size].dot(pull))).dot(self._columns.T)
        final, drift = both[0], both[1]
        excess = np.abs(final)
        arrivals = excess / np.maximum(self._prices - np.sign(final) * drift, 0.0)
        # A column in the span of the active ones has nothing to add, and 0/0 as its arrival.
        arrivals[excess <= RANK_TOLERANCE * length] = 0.0
        return arrivals, final

    def _next_event(self, arrivals: Vector, correlations: Vector) -> tuple[float, int]:
        """Ties are taken one at a time, first column first, which settles them as Murty's pivoting rule does."""
        current = self._lambdas[-1] if self._lambdas else math.inf
        while lam := min(arrivals.item(arrivals.argmax()), current):
            column = int((arrivals >= lam * (1 - TIE)).argmax())
            if lam < current * (1 - TIE):
                return lam, column
            changed = self._signed_prices.copy()
            changed[column] = self._after_event(column, correlations)
            if changed.tobytes() not in self._visited_here:
                return current, column
            # Only rounding can lead back to an earlier active set.
            arrivals[column] = 0.0
        return 0.0, 0

    def _after_event(self, column: int, correlations: Vector) -> float:
        """The column's signed price once it has left or entered."""
        return 0.0 if self._signed_prices[column] else math.copysign(self._prices[column], correlations[column])
