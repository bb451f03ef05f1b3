"""A word of the glossary is underlined under the pointer, and a click explains it, anywhere in the window."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QLineF, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QAbstractButton, QGraphicsTextItem, QLabel, QWidget

from linviz.files.glossary import Definition, mentions
from linviz.gui.explanation import Explanation
from linviz.gui.plots import picking
from linviz.gui.plots.canvas import Canvas
from linviz.gui.plots.table import Table
from linviz.gui.session import Session
from linviz.gui.written import PaintsText, Written, character_at
from linviz.scene.scene import Scene

MOST_LEVELS = 100
"""The most levels of a column that a legend can name."""


class WordHelp(QWidget):
    """The underline widget. It filters the window's mouse events, so other widgets need no code for it."""

    def __init__(self, window: QWidget, session: Session, open_manual: Callable[[str], None]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._session, self._open_manual = session, open_manual
        self._line = QLineF()
        self._pressed: Definition | None = None
        window.installEventFilter(self)
        session.changed.connect(self._hide_if_stale)
        self._underlined_in = session.scene

    def explain(self, definition: Definition, corner: QPoint) -> None:
        title, paragraph, link = definition.title, definition.paragraph, definition.link
        Explanation(self.window(), title, paragraph, lambda: self._open_manual(link)).open_at(corner)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget):
            if event.type() == QEvent.Type.Show:  # only now is there a native window
                watched.windowHandle().installEventFilter(self)
        elif isinstance(event, QMouseEvent):
            return self._follow(event)
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.Wheel):
            self.hide()
        return False

    def _follow(self, event: QMouseEvent) -> bool:
        """Returns True to consume the events of a click on a word."""
        at, kind = event.position(), event.type()
        if kind == QEvent.Type.MouseMove and not event.buttons():
            self._underline_word_at(at)
        elif kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = self._underline_word_at(at)
            return self._pressed is not None
        elif kind == QEvent.Type.MouseButtonRelease and (pressed := self._pressed):
            self._pressed = None
            if self._underline_word_at(at) is pressed:
                self.explain(pressed, self.mapToGlobal(self.rect().bottomLeft() + QPoint(0, 4)))
            self.hide()
            return True
        return self._pressed is not None

    def _underline_word_at(self, at: QPointF) -> Definition | None:
        window = self.window()
        widget = window.childAt(at.toPoint())
        corner = QPointF(widget.mapTo(window, QPoint())) if widget else QPointF()
        for written, transform in _texts_at(widget, at - corner) if widget else ():
            if (character := character_at(written, transform, at - corner)) is None:
                continue
            for start, end, definition in mentions(character.text, _own_names(self._session.scene)):
                if start <= character.index_in_text < end:
                    self._show_line(character.underline(start, end).translated(corner))
                    return definition
        self.hide()
        return None

    def _show_line(self, line: QLineF) -> None:
        self.setGeometry(QRectF(line.p1(), line.p2()).normalized().adjusted(-1, -1, 1, 1).toAlignedRect())
        self._line, self._underlined_in = line.translated(-QPointF(self.pos())), self._session.scene
        self.raise_()
        self.show()

    def _hide_if_stale(self) -> None:
        if self._session.scene is not self._underlined_in:
            self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self._session.theme.color("primary"), 2, Qt.PenStyle.DotLine))
            painter.drawLine(self._line)


def _texts_at(widget: QWidget, at: QPointF) -> Iterator[tuple[Written, QTransform]]:
    """The texts at a point, each with its transform to widget coordinates. None where a click has another use."""
    parent = widget.parentWidget()
    if isinstance(widget, QLabel) and not isinstance(parent, QAbstractButton):
        yield Written.of_label(widget), QTransform()
    elif isinstance(widget, PaintsText):
        yield from ((written, QTransform()) for written in widget.written)
    elif isinstance(parent, Canvas) and widget is parent.viewport():
        texts = list(_texts_in_plot(parent, at))
        if texts and not _takes_clicks(parent, at):  # in this order, since picking among many rows is slow
            yield from texts


def _texts_in_plot(canvas: Canvas, at: QPointF) -> Iterator[tuple[Written, QTransform]]:
    for item in canvas.scene().items(at, Qt.ItemSelectionMode.IntersectsItemBoundingRect):
        if isinstance(item, QGraphicsTextItem) and "▾" not in item.toPlainText():  # that opens a menu
            yield Written.of_item(item), item.sceneTransform()
        elif isinstance(item, Table):
            yield from ((written, item.sceneTransform()) for written in item.written)


def _takes_clicks(canvas: Canvas, at: QPointF) -> bool:
    plot = next((plot for plot in canvas.plots if plot.geometry().contains(at)), canvas.plot)
    at, content = at - plot.pos(), plot.content
    if not plot.projection.rect.contains(at):
        return plot.title_box.contains(at) or plot.note_box.contains(at)
    # A backdrop behind axes is dragged, but one behind a list is clicked.
    is_list = picking.backdrop_of(plot) and not content.can_move
    is_on_mark = picking.handle_at(plot, at) or picking.row_at(plot, at) is not None
    return bool(content.frame.plane or content.view.click or is_list or is_on_mark)


def _own_names(scene: Scene) -> Iterator[str]:
    for column in scene.data.table.columns:
        yield column.name
        yield from column.levels[:MOST_LEVELS]
