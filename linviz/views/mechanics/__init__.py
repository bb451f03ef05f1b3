"""Views of how a model works: its loss, its solver and its arithmetic."""
