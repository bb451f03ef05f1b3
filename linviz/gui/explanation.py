"""The answer to “What am I looking at?”: a view's own sentence, and its paragraph from the manual."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from linviz.files.manual import paragraph_on
from linviz.gui.popup import Popup
from linviz.gui.widgets import button, column, label, row
from linviz.views.view import View

WIDTH = 380


class Explanation(Popup):
    def __init__(self, parent: QWidget, view: View, open_manual: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._open_manual = open_manual
        self.lead = label(view.help, wraps=True)
        self.paragraph = QLabel(paragraph_on(view.name), wordWrap=True, textFormat=Qt.TextFormat.MarkdownText)
        self.paragraph.linkActivated.connect(self._read_on)
        more = button("Open the manual", lambda: self._read_on(""), role="link")
        texts = [text for text in (self.lead, self.paragraph) if text.text()]
        self.fill(column(label(view.title, "strong"), *texts, row(more, None), spacing=8))
        for text in texts:
            text.ensurePolished()
            text.setFixedSize(WIDTH, text.heightForWidth(WIDTH))

    def _read_on(self, link: str) -> None:
        self.close()
        self._open_manual(link if ".md" in link else f"views.md{link}")
