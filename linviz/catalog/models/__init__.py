"""One module a model. Each defines `MODEL`."""
