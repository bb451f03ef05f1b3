"""Layers that only join the picture of the data. One that belongs to another view stays with it."""
