"""A label whose text may hold formulas."""

import math

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QPaintEvent

from linviz.gui.prose import Pieces, Prose, pieces_of
from linviz.gui.widgets import Label


class Caption(Label):
    def __init__(self, role: str) -> None:
        super().__init__(wraps=True, is_prose=True)
        self.setProperty("role", role)
        self.pieces: Pieces = ()
        self._in_turn: list[Pieces] = []

    def show_text(self, text: str, *others: str) -> None:
        """It keeps room for the `others`, so that the plots hold still when one of them takes its place."""
        in_turn = [pieces_of(one, waits=False) for one in (text, *others)]
        if in_turn != self._in_turn:
            self.pieces, self._in_turn = in_turn[0], in_turn
            self.setText(text)
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        return math.ceil(max((Prose(pieces, self.font(), width).height for pieces in self._in_turn), default=0))

    def sizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            Prose(self.pieces, self.font(), self.width()).paint(painter, QPointF(), self.palette().windowText().color())
