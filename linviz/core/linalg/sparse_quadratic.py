"""The exact minimum of a quadratic plus a weighted l1 norm, by an active-set method."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.tolerances import NEVER_ZERO

ADDED_CURVATURE = 1e-11
"""Gives duplicate columns a little curvature, so that every system below has a solution."""
ENTRY_MARGIN = 1e-9
"""A slope must exceed its λ by this share, or the copy of an active column would enter and leave by rounding."""


def minimize_sparse_quadratic(
    hessian: Matrix, gradient: Vector, strengths: Vector, start: Vector, root: Matrix | None = None
) -> Vector:
    """Minimize gᵀd + ½dᵀHd + Σ λⱼ|wⱼ| over w = start + d. Zeros are exact.

    With the signs of the nonzero entries held, the objective is a quadratic. Walk to its minimum, dropping any entry
    that reaches zero on the way; once there, admit the zero entry whose slope most exceeds its λ. This is feature-sign
    search: Lee, Battle, Raina and Ng (2007), "Efficient Sparse Coding Algorithms".

    Given an invertible `root` R with RᵀR = H, it works from that: more slowly, but with twice the digits.
    """
    scales = (hessian.diagonal() + NEVER_ZERO) ** -0.5
    hessian = hessian * scales * scales[:, None] + ADDED_CURVATURE * np.eye(len(start))
    slopes, strengths, point = gradient * scales, strengths * scales, start / scales
    root = None if root is None else root * scales
    free = strengths == 0
    signs = np.sign(point)
    for _ in range(10 * len(start)):
        active = np.flatnonzero(free | (signs != 0))
        checkpoint(len(active) ** 3)
        descent = -(slopes + strengths * signs)[active]
        if root is None:
            move = np.linalg.solve(hessian[active][:, active], descent)
        else:
            inverse = np.linalg.inv(np.asarray(np.linalg.qr(root[:, active], mode="r")))
            move = inverse @ (descent @ inverse)
        crossing = np.flatnonzero(~free[active] & (signs[active] * (point[active] + move) < 0))
        reach = -point[active[crossing]] / move[crossing]
        move *= reach.min(initial=1.0)
        point[active] += move
        slopes += move @ hessian[active] if root is None else root[:, active] @ move @ root
        if len(crossing):
            leaving = active[crossing[reach.argmin()]]
            point[leaving] = signs[leaving] = 0.0
            continue
        kkt_violation = np.abs(slopes) - strengths * (1 + ENTRY_MARGIN)
        kkt_violation[active] = 0.0
        entering = kkt_violation.argmax()
        if kkt_violation[entering] <= 0:
            break
        signs[entering] = -np.sign(slopes[entering])
    return point * scales
