"""The views, grouped by subject and free of Qt. `registry` finds them."""
