"""Runs slow analyses in a second process."""
