"""Lessons and the full-screen slide show."""
