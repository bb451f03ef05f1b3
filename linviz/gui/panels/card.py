"""A side panel: a card whose upper part scrolls when the window is low."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from linviz.gui.widgets import column, holder

PADDING = 11


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, scrolled: QLayout, foot: QWidget | None = None) -> None:
        scrolled.setContentsMargins(PADDING, 4, PADDING, PADDING)
        inside = holder(scrolled)
        inside.setObjectName("scrolled")
        inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.scroller.setWidget(inside)
        self.setLayout(column(self.scroller, *filter(None, [foot]), spacing=0))
