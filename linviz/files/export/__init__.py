"""Results as tables, LaTeX and scripts."""
