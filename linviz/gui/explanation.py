"""A popup with the manual's paragraph on a view or a word."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from linviz.gui.popup import Popup
from linviz.gui.widgets import Label, column, row

WIDTH = 300


class Explanation(Popup):
    def __init__(self, parent: QWidget, title: str, markdown: str, open_manual: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title, self.paragraph = Label(title, "strong"), QLabel(markdown, wordWrap=True)
        self.paragraph.setTextFormat(Qt.TextFormat.MarkdownText)
        more = self.link("Open the manual", open_manual)
        self.fill(column(self.title, self.paragraph, row(more, None), spacing=8))
        self.paragraph.ensurePolished()
        self.paragraph.setFixedSize(WIDTH, self.paragraph.heightForWidth(WIDTH))
