"""Writes lessons: the editor, its forms and preview, and the overview of the steps."""
