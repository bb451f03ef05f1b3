"""A label whose text may hold formulas."""

import math

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QPaintEvent

from linviz.gui.prose import Pieces, Prose, pieces_of
from linviz.gui.widgets import Label


class Caption(Label):
    def __init__(self, role: str, *, is_centered: bool = False) -> None:
        super().__init__(role=role, wraps=True, is_prose=True)
        self._is_centered = is_centered
        self.pieces: Pieces = ()
        self._alternatives: list[Pieces] = []

    def show_text(self, text: str, *others: str) -> None:
        """Reserve the height of the tallest of `others` too, so that the plots do not move when it is shown."""
        alternatives = [pieces_of(one, waits=False) for one in (text, *others)]
        if alternatives != self._alternatives:
            self.pieces, self._alternatives = alternatives[0], alternatives
            self.setText(text)
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        return math.ceil(max((Prose(pieces, self.font(), width).height for pieces in self._alternatives), default=0))

    def sizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        prose = Prose(self.pieces, self.font(), self.width())
        top = (self.height() - prose.height) / 2 if self._is_centered else 0
        with QPainter(self) as painter:
            prose.paint(painter, QPointF(0, top), self.palette().windowText().color())
