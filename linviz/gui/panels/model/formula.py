"""The typeset objective."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.analysis.text.typeset import typeset
from linviz.controls.slides import objective_of
from linviz.gui.session import Session
from linviz.views.view import Context

LINE_UNITS = 48
"""The typeset height of one line with a sum in it."""


class Formula(QWidget):
    def __init__(self, session: Session, height: int = 46) -> None:
        super().__init__(accessibleName="Objective")
        self.latex, self.svg = "", b""
        self._session = session
        self._drawn: tuple[object, QPixmap] | None = None
        self.set_line_height(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(5 * self._line_height, self.height())

    def set_line_height(self, height: int) -> None:
        """A formula of several lines gets up to twice that."""
        self._line_height = height
        lines = QSvgRenderer(self.svg).viewBoxF().height() / LINE_UNITS if self.svg else 1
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
        key = self.svg, self.size(), self._session.theme, self.devicePixelRatioF()
        if self.svg:
            if self._drawn is None or self._drawn[0] != key:
                self._drawn = key, self._pixmap()
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._drawn[1])

    def _pixmap(self) -> QPixmap:
        renderer, ratio = QSvgRenderer(self.svg), self.devicePixelRatioF()
        size = renderer.viewBoxF().size()
        size *= min(self._line_height / LINE_UNITS, self.width() / size.width(), self.height() / size.height())
        box = QRectF(
            (self.width() - size.width()) / 2, (self.height() - size.height()) / 2, size.width(), size.height()
        )
        pixmap = QPixmap(self.size() * ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        pixmap.setDevicePixelRatio(ratio)
        with QPainter(pixmap) as painter:
            renderer.render(painter, box)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(self.rect(), self._session.theme.color("ink"))
        return pixmap
