"""Views of sampling variability: inference, diagnostics, and bias and variance."""
