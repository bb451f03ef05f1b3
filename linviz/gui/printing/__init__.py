"""Pages of plots away from the screen: figures, slides, handouts and the frames of an animation."""
