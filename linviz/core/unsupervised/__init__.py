"""Models without a target."""
