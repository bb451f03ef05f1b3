"""Regression with losses that grow more slowly than a square."""
