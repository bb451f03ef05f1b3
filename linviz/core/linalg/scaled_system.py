"""The linear system of a Newton step."""

import numpy as np

from linviz.core.arrays import Array
from linviz.core.tolerances import DAMPING, NEVER_ZERO


def solve_scaled(hessian: Array, gradient: Array) -> Array:
    """H⁻¹g, whatever the scales of the unknowns, for one system or a stack. Damping gives a singular H an answer."""
    scales = (np.einsum("...ii->...i", hessian) + NEVER_ZERO) ** -0.5
    scaled = hessian * scales[..., None, :] * scales[..., None]
    np.einsum("...ii->...i", scaled)[:] = 1 + DAMPING
    move: Array = scales * np.linalg.solve(scaled, (scales * gradient)[..., None])[..., 0]
    return move
