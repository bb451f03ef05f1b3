"""Menus, keys and search."""
