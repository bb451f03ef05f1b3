"""The bundled font. It makes text alike on every system, and Qt's offscreen platform may have no other."""

from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from linviz.files.library import asset

TEXT_PIXELS = 13


@cache
def font_family() -> str:
    loaded = [QFontDatabase.addApplicationFont(str(asset("fonts", f"DejaVuSans{cut}.ttf"))) for cut in ("", "-Bold")]
    return QFontDatabase.applicationFontFamilies(loaded[0])[0]


@cache
def code_family() -> str:
    loaded = QFontDatabase.addApplicationFont(str(asset("fonts", "DejaVuSansMono.ttf")))
    return QFontDatabase.applicationFontFamilies(loaded)[0]


@lru_cache(maxsize=64)
def plot_font(size: float = 1.0, bold: bool = False) -> QFont:
    """Unhinted, so that text keeps its proportions at any scale."""
    font = QFont(font_family())
    font.setPixelSize(max(round(TEXT_PIXELS * size), 1))
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@lru_cache(maxsize=2048)
def text_width(text: str, size: float = 1.0, bold: bool = False) -> float:
    return QFontMetricsF(plot_font(size, bold)).horizontalAdvance(text)


def elided(text: str, width: float, size: float = 1.0, bold: bool = False, *, in_middle: bool = False) -> str:
    if text_width(text, size, bold) <= width:
        return text
    mode = Qt.TextElideMode.ElideMiddle if in_middle else Qt.TextElideMode.ElideRight
    return QFontMetricsF(plot_font(size, bold)).elidedText(text, mode, width)
