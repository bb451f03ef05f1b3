"""Numbers and formulas as people read them."""
