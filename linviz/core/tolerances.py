"""The tolerances that several solvers share. One that belongs to a single method stands beside that method."""

ROUNDING = 1e-14
"""The share of a sum's terms that is lost in adding them up: some fifty times the precision of a float."""
SAME_KNOT = 1e-11
"""On an exact path, two λ or two losses that differ by less than this share tie, as those of duplicate columns must."""
SAME_LOSS = 1e-9
"""Searches that end within this share of each other found the same fit, and rounding must not choose among them."""
DAMPING = 1e-13
"""The share added to a Hessian's diagonal, so that a singular one gives a step too. It does not move the minimum."""
NEVER_ZERO = 1e-150
"""Added to a divisor that may be 0. It is too small to matter otherwise, and its inverse can still be squared."""
