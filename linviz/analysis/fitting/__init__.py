"""From a table to a fit, and from a fit to predictions."""
