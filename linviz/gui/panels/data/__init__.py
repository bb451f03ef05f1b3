"""The left panel: the data, its columns and its split."""
