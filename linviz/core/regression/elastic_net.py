"""The elastic net, by an active-set method that solves each pattern of signs exactly."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.linalg.factoring import RANK_TOLERANCE, column_norms, singular_directions
from linviz.core.linalg.reduction import Reduction
from linviz.core.tolerances import ROUNDING

LOOKAHEAD = 16
"""How many further λ are tried at once with the signs that were right for the last: 3 times as fast at 10 terms."""


class Face:
    """The objective where the weights have fixed signs: a quadratic, which one SVD minimizes for every λ."""

    def __init__(self, reduced: Reduction, signs: Vector) -> None:
        self.signs = signs
        active = np.flatnonzero(signs)
        self._coordinates, self._singular, self._right = singular_directions(reduced.design[:, active], reduced.target)
        self._row_signs = self._right @ signs[active]
        # In the null space of the active columns, the two penalties alone decide the weights.
        self._null_signs = signs[active] - self._row_signs @ self._right
        self._null_signs[(np.abs(self._null_signs) <= RANK_TOLERANCE) | (len(self._singular) == len(active))] = 0.0
        # Its entries on very long columns are tiny but matter, and only a second projection gets their digits.
        self._null_signs -= (self._right @ self._null_signs) @ self._right

    def minima(self, lambdas: Vector, l1_ratio: float) -> Matrix:
        """Solve (XᵀX + λ(1 − α)I)β = Xᵀy − λα signs on the active columns."""
        scaled = lambdas[:, None] / self._singular
        along = (self._coordinates - l1_ratio * scaled * self._row_signs) / (self._singular + (1 - l1_ratio) * scaled)
        slopes = np.zeros((len(lambdas), len(self.signs)))
        slopes[:, self.signs != 0] = along @ self._right - l1_ratio / (1 - l1_ratio) * self._null_signs
        return slopes


class ActiveSet:
    """The elastic net (Zou and Hastie, 2005) for 0 < α < 1. As the optimum is unique, it can start from its last one.

    The method is a form of feature-sign search: Lee, Battle, Raina and Ng (2007), "Efficient Sparse Coding Algorithms".
    """

    def __init__(self, design: Matrix, target: Vector, free_intercept: bool = False) -> None:
        self._reduced = reduced = Reduction(design, target, free_intercept)
        self._norms = column_norms(reduced.design)
        # A correlation within the rounding of its column times the target is zero.
        self._noise = ROUNDING * np.linalg.norm(reduced.target) * self._norms
        self._slopes = np.zeros(len(self._norms))
        self._face = Face(reduced, np.sign(self._slopes))

    def path(self, lambdas: Vector, l1_ratio: float) -> Matrix:
        """One row of weights per λ. At λ = 0 that is the least-squares fit of least norm."""
        descending = np.argsort(-lambdas)[: np.count_nonzero(lambdas)]
        slopes = np.zeros((len(lambdas), len(self._norms)))
        if len(descending) < len(lambdas):
            slopes[lambdas == 0] = Face(self._reduced, np.ones(len(self._norms))).minima(np.zeros(1), 0.0)
        while len(descending):
            self._solve(lambdas[descending[0]], l1_ratio)
            slopes[descending[0]] = self._slopes
            # Keep these signs for the next λ, up to the first where the optimality conditions fail.
            ahead = descending[1 : 1 + LOOKAHEAD]
            guesses = self._face.minima(lambdas[ahead], l1_ratio)
            violations = np.abs(self._correlations(guesses)) > l1_ratio * lambdas[ahead, None] + self._noise
            wrong = np.where(self._face.signs != 0, guesses * self._face.signs <= 0, violations).any(axis=1)
            right = int(np.append(wrong, True).argmax())
            slopes[ahead[:right]] = guesses[:right]
            descending = descending[1 + right :]
        return self._reduced.restore(slopes)

    def _correlations(self, slopes: Matrix) -> Matrix:
        design = self._reduced.design
        checkpoint(2 * slopes.size * len(design))
        return (self._reduced.target - slopes @ design.T) @ design

    def _solve(self, lam: float, l1_ratio: float) -> None:
        """Admit the columns whose correlation exceeds λα, descend, and repeat until there are none."""
        slopes, face = self._descend(self._slopes, self._face, lam, l1_ratio)
        visited = set()
        # Every round lowers the objective, so only rounding can repeat a pattern.
        while (pattern := face.signs.astype(np.int8).tobytes()) not in visited:
            visited.add(pattern)
            correlations = self._correlations(slopes)
            violation = np.where(face.signs == 0, np.abs(correlations) - l1_ratio * lam - self._noise, 0.0)
            # At most doubling the active set keeps wide data from admitting thousands that must leave again.
            count = min(np.count_nonzero(violation > 0), 1 + np.count_nonzero(slopes))
            if not count:
                break
            admitted = np.argsort(-violation / self._norms)[:count]
            signs = face.signs.copy()
            signs[admitted] = np.sign(correlations[admitted])
            slopes, face = self._descend(slopes, Face(self._reduced, signs), lam, l1_ratio)
        self._slopes, self._face = slopes, face

    def _descend(self, slopes: Vector, face: Face, lam: float, l1_ratio: float) -> tuple[Vector, Face]:
        """Move toward the face's minimum, dropping weights that would change sign, until the minimum has its signs."""
        while True:
            goal = face.minima(np.array([lam]), l1_ratio)[0]
            crossing = (face.signs != 0) & (goal * face.signs <= 0)
            if not crossing.any():
                return goal, face
            reach = np.full(len(goal), np.inf)
            reach[crossing] = 0.0
            np.divide(slopes, slopes - goal, out=reach, where=crossing & (slopes != 0))
            leaving = reach <= reach.min()
            slopes = np.where(leaving, 0.0, slopes + reach.min() * (goal - slopes))
            face = Face(self._reduced, np.where(leaving, 0.0, face.signs))
