"""The proportions of a slide and of the plots, on the screen and on paper."""

SMALLEST_ZOOM = 1.42
"""Makes the plots' text 18 pixels high on a screen of 1024 by 768."""
LARGE_SHARE = 0.57
"""The large view's fraction of the width, when the small views are beside it."""
LARGE_HEIGHT = 0.61
"""The large view's fraction of the height, when the small views are under it."""
NARROWEST_SMALL = 290


def square_width(width: float, height: float, zoom: float = 1.0) -> int | None:
    """The width of an equal-aspect large view beside the small ones. None if it would be larger above them."""
    large = min(width - NARROWEST_SMALL * zoom, max(height, LARGE_SHARE * width))
    return round(large) if large > LARGE_HEIGHT * height else None


def slide_zoom(width: float, height: float) -> float:
    return SMALLEST_ZOOM * min(width / 1024, height / 768)
