"""How good a fit is, and which setting is best."""
