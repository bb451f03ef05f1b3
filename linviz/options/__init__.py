"""The options that the command line and Python share, and how they set up a scene."""
