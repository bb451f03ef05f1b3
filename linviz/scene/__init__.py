"""What the user has set up: table, model settings and view. Immutable, with pure edits."""
