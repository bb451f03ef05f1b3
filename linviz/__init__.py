"""See linear models. Only `linviz.core.__all__` and the command line are public."""
