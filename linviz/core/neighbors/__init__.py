"""Models that answer from the training rows themselves."""
