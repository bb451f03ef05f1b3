"""The right panel: the model, its settings and its errors."""
