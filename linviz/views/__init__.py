"""Pictures without Qt, by subject. `registry` finds them."""
