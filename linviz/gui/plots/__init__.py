"""Draws the views' marks, and turns gestures on them into edits."""
