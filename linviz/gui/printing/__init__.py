"""Off-screen rendering: figures, slides, handouts and animations."""
