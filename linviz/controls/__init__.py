"""The controls that panels show and the actions that lessons play, without Qt."""
