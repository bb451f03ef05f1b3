"""The themes that a figure can have. Their colors are in `gui`, which cannot be imported without Qt."""

from linviz.base.notices import Refusal

THEME_NAMES = ("light", "dark", "contrast")


def check_theme(name: str) -> None:
    if name not in THEME_NAMES:
        raise Refusal(f"There is no theme called {name}. The themes are {', '.join(THEME_NAMES)}.")
