"""The side panels: they show the scene and emit edits."""
