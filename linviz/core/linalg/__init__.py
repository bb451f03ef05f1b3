"""The factorizations and linear systems that the solvers share."""
