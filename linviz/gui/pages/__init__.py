"""Draws what a step has besides plots: its page of Markdown and its ink, alike on screen and on paper."""
