"""The manual, which Help shows. Without this file an editable install cannot find it."""
