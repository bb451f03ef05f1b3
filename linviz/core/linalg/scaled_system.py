"""The linear system of a Newton step."""

from collections.abc import Callable

import numpy as np

from linviz.core.arrays import Array
from linviz.core.tolerances import DAMPING, NEVER_ZERO

FEW_UNKNOWNS = 60
"""Up to this many, a stack of systems is solved sooner in one call than from kept factors."""


def solve_scaled(hessian: Array, gradient: Array) -> Array:
    """H⁻¹g, whatever the scales of the unknowns, for one system or a stack. Damping gives a singular H an answer."""
    scales = (np.einsum("...ii->...i", hessian) + NEVER_ZERO) ** -0.5
    scaled = hessian * scales[..., None, :] * scales[..., None]
    np.einsum("...ii->...i", scaled)[:] = 1 + DAMPING
    move: Array = scales * np.linalg.solve(scaled, (scales * gradient)[..., None])[..., 0]
    return move


def scaled_solver(hessians: Array) -> Callable[[Array], Array]:
    """`solve_scaled` for a stack, which keeps the Cholesky factors of large systems for the next right-hand sides."""
    if hessians.shape[-1] > FEW_UNKNOWNS:
        from scipy.linalg.lapack import dpotrf, dpotrs

        damped = hessians.copy()  # Cholesky's accuracy does not depend on the scales
        np.einsum("lii->li", damped)[:] *= 1 + DAMPING
        factors, failures = zip(*(dpotrf(one.T, lower=1, clean=0, overwrite_a=1) for one in damped), strict=True)
        if not any(failures):
            return lambda sides: np.array([dpotrs(*pair, lower=1)[0] for pair in zip(factors, sides, strict=True)])
    return lambda sides: solve_scaled(hessians, sides)
