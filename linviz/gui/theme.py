"""The colors of each theme, by what they mean."""

from dataclasses import dataclass
from functools import lru_cache
from string import Template

from PySide6.QtGui import QColor, QPalette

from linviz.base.themes import THEME_NAMES
from linviz.files.library import asset
from linviz.gui.fonts import font_family
from linviz.views.marks import Color


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    title: str
    colors: dict[str, str]
    classes: tuple[str, ...]
    """The class colors, starting with the Okabe–Ito palette."""
    terms: tuple[str, ...]
    """The term colors, which avoid gray and the fit's orange."""
    tint: float
    """How opaque a region is where its class is certain."""

    @lru_cache(maxsize=1024)  # noqa: B019 (the themes live for good)
    def color(self, meaning: Color, alpha: float = 1.0) -> QColor:
        """The result is cached, so callers must not modify it."""
        if isinstance(meaning, str) and meaning.startswith("series"):
            # The sixth class color is that of the fit, whose line crosses the series.
            series = (*self.classes[:5], *self.classes[6:], self.colors["accent"])
            name = series[int(meaning.removeprefix("series")) % len(series)]
        elif isinstance(meaning, str) and meaning.startswith("term"):
            name = self.terms[int(meaning.removeprefix("term"))]
        else:
            name = self.colors[meaning] if isinstance(meaning, str) else self.classes[meaning % len(self.classes)]
        color = QColor(name)
        color.setAlphaF(min(max(alpha, 0.0), 1.0))
        return color

    @lru_cache(maxsize=256)  # noqa: B019
    def text_color(self, meaning: Color, alpha: float = 1.0) -> QColor:
        """The color, darkened if it is too pale for text."""
        color = self.color(meaning, alpha)
        is_pale = color.lightnessF() > 0.4 and 0.3 * color.redF() + 0.6 * color.greenF() + 0.1 * color.blueF() > 0.55
        return color.darker(135) if is_pale and meaning != "paper" and not self.is_dark else color

    @property
    def is_dark(self) -> bool:
        return QColor(self.colors["paper"]).lightnessF() < 0.5

    def style_sheet(self, scale: float = 1.0) -> str:
        sizes = {f"px{size}": f"{round(size * scale)}px" for size in range(1, 25)}
        # A slider's handle is round only if its parts add up exactly.
        radius, rim = round(2 * scale) + round(6 * scale), round(2 * scale)
        sizes |= {"groove": f"{2 * rim}px", "radius": f"{radius}px", "handle": f"{2 * (radius - rim)}px"}
        icons = {name: str(asset(f"{name}.svg")).replace("\\", "/") for name in ("check", "down")}
        return Template(asset("style.qss").read_text("utf-8")).substitute(
            self.colors | sizes | icons, font=font_family()
        )

    def palette(self) -> QPalette:
        role, palette = QPalette.ColorRole, QPalette(self.color("paper"), self.color("window"))
        roles = {
            "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            "paper": (role.Base, role.ToolTipBase),
            "window": (role.AlternateBase,),
            "primary": (role.Highlight, role.Link),
            "on_primary": (role.HighlightedText,),
            "muted": (role.PlaceholderText,),
        }
        for meaning, its_roles in roles.items():
            for one in its_roles:
                palette.setColor(one, self.color(meaning))
        for one in roles["ink"]:
            palette.setColor(QPalette.ColorGroup.Disabled, one, self.color("faint"))
        return palette


_COLORS = {
    # light, dark, high contrast
    "paper": ("#ffffff", "#1c2027", "#ffffff"),
    "window": ("#f2f4f6", "#12151a", "#ffffff"),
    "border": ("#d9dee5", "#363d49", "#000000"),
    "track": ("#d9dee5", "#363d49", "#b4b4b4"),
    "notice": ("#f9e6bd", "#4a3f22", "#ffe9a8"),
    "grid": ("#edf0f3", "#272c35", "#dddddd"),
    "faint": ("#b9c0cb", "#566070", "#777777"),
    "muted": ("#5a6578", "#a3adbd", "#1c1c1c"),
    "ink": ("#1a1d23", "#eef1f5", "#000000"),
    "primary": ("#0072b2", "#56b4e9", "#00407a"),
    "on_primary": ("#ffffff", "#0b1015", "#ffffff"),
    "fit": ("#d55e00", "#ff8c42", "#c43c00"),
    "train": ("#1a1d23", "#eef1f5", "#000000"),
    "validation": ("#0072b2", "#56b4e9", "#0047ab"),
    "test": ("#008a64", "#34d1a0", "#006644"),
    "truth": ("#778191", "#98a2b3", "#444444"),
    "other": ("#d99400", "#f0c04a", "#946300"),
    "accent": ("#c2188b", "#ff7ac8", "#a8006e"),
    "pin0": ("#9468d0", "#bb9af7", "#6a2cc0"),
    "pin1": ("#1b9aa0", "#5fd7dc", "#00707a"),
    "pin2": ("#8c6a4b", "#d1a980", "#6b4218"),
    "pin3": ("#2a4fd0", "#6f9bff", "#1535c8"),
    "pin4": ("#6a9a10", "#a8d84a", "#4a7000"),
    "pin5": ("#e8639c", "#ff9ec4", "#d0307f"),
    "pin6": ("#c9a000", "#f2dc4e", "#8f7800"),
    "pin7": ("#8f1030", "#f0605d", "#70001e"),
}
_CLASSES = (
    "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #b5a800 #6b6b6b #7b4fb6 #8c564b #17a2a8 #6f8f1c",
    "#4aa8e8 #f0b030 #2fc79a #e296c2 #a5dcfa #ff8c42 #f0e442 #b0b0b0 #ad8ae6 #c49286 #4fd6dc #a5c94a",
    "#0050a0 #b87400 #007050 #a83a80 #2f8fd0 #c43c00 #7d7400 #333333 #5a22a8 #6b3428 #007a80 #4a6b00",
)
_TERMS = (
    "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #7b4fb6 #8c564b #a3a300 #c2188b #17a2a8 "
    "#1f2f86 #c81e32 #5cb82e #005a45 #a58be0 #7a1040 #f2807a #3d5afe #b8925a #55611a",
    "#4aa8e8 #f0b030 #2fc79a #e296c2 #b5e4fc #ad8ae6 #c49286 #f0e442 #ff5cc0 #4fd6dc "
    "#8794d8 #f5505f #8fe05a #3f9a68 #dccbff #c8628a #ffb8b0 #5f7dff #e6cfa0 #9fa83c",
    "#0050a0 #b87400 #007050 #b0508a #2f8fd0 #5a22a8 #6b3428 #7d7400 #b0007a #007a80 "
    "#101860 #b00020 #3a8f10 #003d2e #8466cc #600a30 #d0554f #2040f0 #8f6c38 #404d00",
)
_TITLES, _TINTS = ("Light", "Dark", "High contrast"), (0.34, 0.36, 0.3)
THEMES = {
    name: Theme(
        name,
        title,
        {key: row[at] for key, row in _COLORS.items()},
        tuple(_CLASSES[at].split()),
        tuple(_TERMS[at].split()),
        tint,
    )
    for at, (name, title, tint) in enumerate(zip(THEME_NAMES, _TITLES, _TINTS, strict=True))
}
