"""Layers added to the data plot. An overlay that belongs to another view is defined with that view."""
