"""What several related models have in common."""
