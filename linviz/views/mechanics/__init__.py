"""Pictures of how a model works: its loss, its solver, its sums."""
