"""What a model may have besides its core. Each ability is a small object that a view or an analysis asks for."""
