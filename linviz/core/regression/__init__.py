"""Least squares and its penalized forms."""
