"""Whole results as plain objects, for the command line and for Python."""
