"""B-splines and natural cubic splines. `knots` are distinct and ascending, the two outer ones among them."""

import numpy as np

from linviz.core.arrays import Matrix, Vector


def b_splines(x: Vector, knots: Vector, degree: int) -> Matrix:
    """The Cox–de Boor recursion (de Boor, A Practical Guide to Splines), on the piece that each x lies in."""
    size, knots = len(knots) + degree - 1, np.pad(knots, degree, mode="edge")
    # The outer pieces continue beyond the range.
    piece = np.clip(np.searchsorted(knots, x, side="right") - 1, degree, size - 1)
    local = np.ones((len(x), 1))
    for order in range(1, degree + 1):
        first = piece[:, None] + np.arange(1 - order, 1)
        rising = local * (x[:, None] - knots[first]) / (knots[first + order] - knots[first])
        local = np.pad(local - rising, ((0, 0), (0, 1))) + np.pad(rising, ((0, 0), (1, 0)))
    splines = np.zeros((len(x), size))
    np.put_along_axis(splines, piece[:, None] + np.arange(-degree, 1), local, axis=1)
    return splines


def natural_splines(x: Vector, knots: Vector) -> Matrix:
    """The cubic splines that do not bend at the outer knots and run straight beyond them, less the constant.

    As in R's ns, they mix all but the first B-spline by the null space, from a QR, of the two second derivatives.
    """
    splines = b_splines(np.clip(x, knots[0], knots[-1]), knots, 3)
    bends = np.zeros((2, splines.shape[1]))
    for bend, inward in zip(bends, (slice(None), slice(None, None, -1)), strict=True):
        end, near, far = knots[inward][[0, 1, min(2, len(knots) - 1)]]
        near, far = near - end, far - end
        bend[inward][:3] = 6 / near * np.array([1 / near, -1 / near - 1 / far, 1 / far])
        beyond = np.minimum((x - end) / near, 0)
        splines[:, inward][:, :2] += np.outer(beyond, [-3, 3])
    mixing = np.linalg.qr(bends[:, 1:].T, mode="complete")[0][:, 2:]
    return np.asarray(splines[:, 1:] @ mixing)
