"""The answer to “What am I looking at?”: a view's paragraph from the manual, or else its own sentence."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from linviz.files.manual import paragraph_on
from linviz.gui.popup import Popup
from linviz.gui.widgets import button, column, label, row
from linviz.views.view import View

WIDTH = 300


class Explanation(Popup):
    def __init__(self, parent: QWidget, view: View, open_manual: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._open_manual = open_manual
        self.paragraph = QLabel(paragraph_on(view.name) or view.help, wordWrap=True)
        self.paragraph.setTextFormat(Qt.TextFormat.MarkdownText)
        more = button("Open the manual", self._read_on, "The methods and limits of each view.", "link")
        self.fill(column(label(view.title, "strong"), self.paragraph, row(more, None), spacing=8))
        self.paragraph.ensurePolished()
        self.paragraph.setFixedSize(WIDTH, self.paragraph.heightForWidth(WIDTH))

    def _read_on(self) -> None:
        self.close()
        self._open_manual("views.md")
