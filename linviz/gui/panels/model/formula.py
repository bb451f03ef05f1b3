"""The typeset objective."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.analysis.text.typeset import typeset
from linviz.controls.slides import objective_of
from linviz.gui.prose import formula_box, paint_formula
from linviz.gui.session import Session
from linviz.views.view import Context

LINE_UNITS = 48
"""The typeset height of one line with a sum in it."""


class Formula(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Objective")
        self.latex, self.svg = "", b""
        self._session = session
        self.set_line_height(46)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(5 * self._line_height, self.height())

    def set_line_height(self, height: int) -> None:
        """A formula of several lines gets up to twice that."""
        self._line_height = height
        lines = formula_box(self.svg).height() / LINE_UNITS if self.svg else 1
        self.setFixedHeight(round(height * (min(lines, 2) if lines > 1.3 else 1)))

    def refresh(self, context: Context) -> None:
        if (latex := objective_of(context)) != self.latex:
            self.latex, self.svg = latex, b""
            self.update()
        if not self.svg:
            self.svg = typeset(latex)
            self.set_line_height(self._line_height)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.svg:
            box = formula_box(self.svg, self._line_height / LINE_UNITS, self.width(), self.height())
            box.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                paint_formula(painter, self.svg, box, self._session.theme.color("ink"))
