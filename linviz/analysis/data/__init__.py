"""The rows and the fit, as the picture of the data shows them."""
