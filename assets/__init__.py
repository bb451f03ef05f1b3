"""Examples, lessons and the style sheet. Without this file an editable install cannot find them."""
