"""The picture of the data, in one form for each kind of scene."""
