"""Pictures of what other samples would have given."""
