"""A slide's proportions, on the screen and on paper."""

SMALLEST_ZOOM = 1.42
"""Makes the plots' text 18 pixels high on a screen of 1024 by 768."""
LARGE_SHARE = 0.57
"""Of the width, for the large view."""


def slide_zoom(width: float, height: float) -> float:
    return SMALLEST_ZOOM * min(width / 1024, height / 768)
