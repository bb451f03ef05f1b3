"""Views of how good a fit is, and of which setting is best."""
