"""The norm balls of the penalties in two weights: the level set through a given point."""

import numpy as np

from linviz.core.arrays import Matrix, Vector

SMALLEST_POWER = 0.05
"""Below it a ball cannot be told from the two axes."""


def power_ball(through: Vector, power: float) -> Matrix:
    """The closed outline of |u|^q + |v|^q = constant, corners included."""
    power, size = max(power, SMALLEST_POWER), float(np.abs(through).max()) or 1.0
    radius = size * np.sum(np.abs(through / size) ** power) ** (1 / power)
    shares = np.sin(np.linspace(0, np.pi / 2, 61)) ** 2
    shares = np.union1d(shares, np.abs(through[0] / (radius or 1.0)) ** power)
    return _mirrored(radius * np.column_stack([shares, 1 - shares]).clip(0) ** (1 / power))


def mixed_ball(through: Vector, absolute: float, squared: float) -> Matrix:
    """The closed outline of a(|u| + |v|) + b(u² + v²) = constant."""
    cost = absolute * np.abs(through).sum() + squared * through @ through
    angles = np.union1d(np.linspace(0, np.pi / 2, 61), np.arctan2(*np.abs(through[::-1])))
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    linear = absolute * rays.sum(axis=1, keepdims=True)
    return _mirrored(rays * 2 * cost / (linear + np.sqrt(linear**2 + 4 * squared * cost)))


def cheapest(points: Matrix, power: float) -> Vector:
    """The point with the least penalty."""
    return np.asarray(points[(np.abs(points) ** max(power, SMALLEST_POWER)).sum(axis=1).argmin()])


def _mirrored(quarter: Matrix) -> Matrix:
    """The whole outline, by reflecting its part in the first quadrant."""
    quarter = quarter[np.argsort(np.arctan2(quarter[:, 1], quarter[:, 0]), kind="stable")]
    half = np.vstack([quarter, quarter[::-1] * (-1, 1)])
    return np.vstack([half, -half])
