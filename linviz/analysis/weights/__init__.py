"""The coefficients: their equation, path and plane."""
