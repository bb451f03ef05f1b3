"""Views of the coefficients: bars, paths, planes and images."""
