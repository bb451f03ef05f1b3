"""The themes that a figure can have. Their colors are in `gui`, which cannot be imported without Qt."""

THEME_NAMES = ("light", "dark", "contrast")
