"""The lasso, by following its piecewise-linear path from the λ that zeroes everything."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.linalg.factoring import RANK_TOLERANCE, column_norms
from linviz.core.linalg.reduction import Reduction
from linviz.core.tolerances import ROUNDING, SAME_KNOT

LEAST_SLACK = 1e-300
"""Replaces a slack of zero in a division."""


class Knot(NamedTuple):
    """The solution at one λ. On the `active` columns, the weights are `sizes` times `signed_penalties`."""

    lam: float
    active: Indices
    signed_penalties: Vector
    sizes: Vector


class Homotopy:
    """The minimum of ½‖y − Xβ‖² + λ‖β‖₁, computed down to the smallest λ asked for, and cached.

    From each knot the weights move linearly toward the least-squares fit on the active columns, reached at λ = 0. The
    next knot is where a weight reaches zero, or another column's correlation with the residual reaches λ. Each such fit
    is solved afresh from an updated QR factorization, so earlier rounding shrinks along with λ.

    This is the homotopy of Osborne, Presnell and Turlach (2000), and the lasso form of LARS: Efron, Hastie, Johnstone
    and Tibshirani (2004), "Least Angle Regression".
    """

    def __init__(self, design: Matrix, target: Vector, free_intercept: bool = False) -> None:
        self._reduced = reduced = Reduction(design, target, free_intercept)
        # Columns of length 1 make every tolerance independent of units; each then has its own penalty factor.
        self._penalties = 1 / column_norms(reduced.design)
        self._columns = np.ascontiguousarray((reduced.design * self._penalties).T)
        self._length = math.hypot(*reduced.target.tolist())
        # Columns are factored with the sign of their weight, so that the unknowns are sizes, which stay positive.
        self._q: NDArray[np.floating] = np.eye(len(reduced.target))
        self._r: NDArray[np.floating] = np.zeros((len(reduced.target), 0))
        self._active: Indices = np.zeros(0, dtype=np.intp)
        self._sizes = np.zeros(len(self._penalties))
        self._signed_penalties = np.zeros(len(self._penalties))
        self._correlations = self._correlations_with(reduced.target)
        self._visited_here: list[bytes] = []
        self._knots: list[Knot] = []
        arrivals = np.abs(self._correlations) / self._penalties
        self._record(float(arrivals.max(initial=0.0)))
        if self.largest_lambda:
            first = int((arrivals >= self.largest_lambda * (1 - SAME_KNOT)).argmax())
            self._change(first, self._correlations[first])

    @property
    def largest_lambda(self) -> float:
        """From here up, every penalized weight is zero."""
        return self._knots[0].lam

    def knots(self) -> Vector:
        self._follow(0.0)
        return np.array([knot.lam for knot in self._knots])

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
        knots, slopes = np.array([knot.lam for knot in reversed(self._knots)]), self._slopes()[::-1]
        lambdas = np.minimum(lambdas, knots[-1])
        upper = np.searchsorted(knots, lambdas)
        lower = np.maximum(upper - 1, 0)
        gaps = np.where(upper > lower, knots[upper] - knots[lower], 1.0)
        share = ((lambdas - knots[lower]) / gaps)[:, None]
        return self._reduced.restore(share * slopes[upper] + (1 - share) * slopes[lower])

    def _slopes(self) -> Matrix:
        """One row per knot so far."""
        _, actives, signed_penalties, sizes = zip(*self._knots, strict=True)
        knot = np.arange(len(actives)).repeat([len(active) for active in actives])
        size = np.concatenate(sizes)
        slopes = np.zeros((len(actives), len(self._penalties)))
        slopes[knot, np.concatenate(actives)] = np.where(
            size > ROUNDING * self._length, size * np.concatenate(signed_penalties), 0.0
        )
        return slopes

    def _record(self, lam: float) -> None:
        self._knots.append(Knot(lam, self._active, self._signed_penalties[self._active], self._sizes[self._active]))
        self._visited_here.clear()

    def _follow(self, down_to: float) -> None:
        with np.errstate(over="ignore"):
            while self._knots[-1].lam > down_to:
                checkpoint(self._columns.size)
                self._advance()

    def _correlations_with(self, residual: Vector) -> Vector:
        """Exactly zero for a column that has nothing to add, such as a copy of an active one."""
        length = math.sqrt(residual.dot(residual))
        if length <= ROUNDING * self._length:
            return np.zeros(len(self._penalties))
        correlations: Vector = self._columns.dot(residual)
        correlations[np.abs(correlations) <= RANK_TOLERANCE * length] = 0.0
        return correlations

    def _active_fit(self) -> tuple[Vector, Vector]:
        """The least-squares weights on the active columns, and the residual."""
        from scipy.linalg.lapack import dtrtrs

        size, rotated = len(self._active), self._reduced.target @ self._q
        weights = dtrtrs(self._r[:size], rotated[:size])[0] if size else rotated[:0]
        return weights, self._q[:, size:] @ rotated[size:]

    def _advance(self) -> None:
        """Go to the next event, and change the active set there."""
        lam, active = self._knots[-1].lam, self._active
        goal, residual = self._active_fit()
        final, sizes = self._correlations_with(residual), self._sizes[active]
        # The ratio test: how far past its limit a value would end, over its slack. The largest ratio comes first.
        slack = lam * self._penalties - np.sign(final) * self._correlations
        ratios = np.abs(final) / np.maximum(slack, LEAST_SLACK)
        # An active weight's limit is zero, where it leaves.
        negative = -ROUNDING * self._length
        for position, end in enumerate(goal.tolist()):
            if end < negative:
                ratios[active.item(position)] = -end / max(sizes.item(position), LEAST_SLACK)

        column, ratio = self._next_event(ratios, final, goal)
        if ratio < math.inf:
            # Weights and correlations are linear in λ up to the event, so they are interpolated to it.
            ahead, behind = ratio / (1 + ratio), 1 / (1 + ratio)
            self._sizes[active] = ahead * sizes + behind * goal
            self._correlations = ahead * self._correlations + behind * final
            self._record(min(ahead * lam, math.nextafter(lam, 0.0)))
        if ratio > 0:
            self._change(column, final[column])

    def _next_event(self, ratios: Vector, final: Vector, goal: Vector) -> tuple[int, float]:
        """The column and its ratio: infinite for an event at this very knot, and 0 if none is left."""
        while True:
            column = int(ratios.argmax())
            ratio = ratios.item(column)
            if ratio * SAME_KNOT <= 1:
                return column, ratio
            # Toward a very distant goal, even the shortest stretch moves the weights and is no tie.
            tied = ratios * SAME_KNOT > max(1.0, np.abs(goal).max(initial=0.0) / self._length)
            if not tied[column]:
                return column, ratio
            # Taken one at a time, first column first, ties settle as they do under Murty's pivoting rule.
            column = int(tied.argmax())
            changed = self._signed_penalties.copy()
            changed[column] = 0.0 if changed[column] else math.copysign(self._penalties[column], final[column])
            if changed.tobytes() not in self._visited_here:
                return column, math.inf
            # Only rounding can lead back to an earlier active set.
            ratios[column] = 0.0

    def _change(self, column: int, correlation: float) -> None:
        """An active column leaves. Any other enters, with the sign of its correlation."""
        from scipy.linalg import qr_delete, qr_insert

        self._visited_here.append(self._signed_penalties.tobytes())
        if signed_penalty := self._signed_penalties[column]:
            knot = self._knots[-1]
            knot.sizes[knot.active == column] = self._sizes[column] = self._signed_penalties[column] = 0.0
            self._correlations[column] = knot.lam * signed_penalty
            position = self._active.tolist().index(column)
            self._q, self._r = qr_delete(self._q, self._r, position, which="col", check_finite=False)
            self._active = self._active[self._active != column]
        else:
            self._signed_penalties[column] = math.copysign(self._penalties[column], correlation)
            signed = self._columns[column] if correlation > 0 else -self._columns[column]
            self._q, self._r = qr_insert(self._q, self._r, signed, len(self._active), "col", check_finite=False)
            self._active = np.array([*self._active.tolist(), column])
