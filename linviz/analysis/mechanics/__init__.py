"""How a model works: its matrices, its losses, its answer to one query."""
