"""The card that shows one plot and takes the pointer's gestures."""

from time import perf_counter

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from linviz.gui.engine import DIM_AFTER_SECONDS, Engine
from linviz.gui.plots import picking
from linviz.gui.plots.easel import Easel, pen
from linviz.gui.plots.gestures import TOOL_RADIUS, Gesture, Pull, gesture_for
from linviz.gui.plots.layout import HEADER
from linviz.gui.plots.plot import Plot
from linviz.gui.session import Session
from linviz.gui.widgets import tip
from linviz.views.marks import Rule
from linviz.views.view import Context, Hover, View

PROGRESS_AFTER_SECONDS = 0.5
ZOOM_PER_NOTCH = 0.85
CORNER = 7
Cursor = Qt.CursorShape


class Canvas(QWidget):
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session, engine: Engine, view: View) -> None:
        super().__init__()
        self.plot = Plot(view, has_menu=True)
        self.zoom = 1.0
        """Of text, lines and markers."""
        self._session, self._engine = session, engine
        self._gesture: Gesture | None = None
        self._tool_at: QPointF | None = None
        self._waiting_since: float | None = None
        self._ticker = QTimer(self, interval=round(1000 * DIM_AFTER_SECONDS) + 10)
        self._ticker.timeout.connect(self.update)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(160, 120)

    def show_view(self, view: View) -> None:
        if view is not self.plot.view:
            self._end_gesture()
            self.plot = Plot(view, has_menu=True)
            self.update()
        self.setAccessibleName(view.title)
        self.setAccessibleDescription(view.help)

    def refresh(self, context: Context) -> None:
        layout = self.plot.layout
        holds = self._gesture is not None or (self._session.is_in_gesture and self.plot.frame.key is None)
        if self.plot.refresh(context, self.width() / self.zoom, self.height() / self.zoom, hold_still=holds):
            self.update(self._inside if self.plot.layout == layout else self.rect())
        if self.plot.is_waiting and self._waiting_since is None:
            self._waiting_since = perf_counter()
            self._ticker.start()
        elif not self.plot.is_waiting and self._waiting_since is not None:
            if self._seconds_waited > DIM_AFTER_SECONDS:
                self.update()
            self._waiting_since = None
            self._ticker.stop()

    @property
    def _inside(self) -> QRect:
        """All but the border and its corners."""
        return self.rect().adjusted(2, CORNER, -2, -CORNER)

    @property
    def _seconds_waited(self) -> float:
        return 0.0 if self._waiting_since is None else perf_counter() - self._waiting_since

    def paintEvent(self, event: QPaintEvent) -> None:
        waited, done = self._seconds_waited, self._engine.worker.progress
        notice = "" if waited < PROGRESS_AFTER_SECONDS else "Computing…" if done is None else f"Computing… {done:.0%}"
        with QPainter(self) as painter:
            if (self.plot.layout.width, self.plot.layout.height) != (
                self.width() / self.zoom,
                self.height() / self.zoom,
            ):
                painter.fillRect(self.rect(), self._session.theme.color("paper"))
            painter.save()
            painter.scale(self.zoom, self.zoom)
            easel = Easel(painter, self._session.theme, self.zoom * self.devicePixelRatioF())
            self.plot.paint(easel, dim_stale=waited > DIM_AFTER_SECONDS, notice=notice)
            self._paint_tool(easel)
            painter.restore()
            if not (self._session.focus.is_presenting or self._inside.contains(event.rect())):
                self._paint_border(painter)

    def _paint_tool(self, easel: Easel) -> None:
        if self._gesture and self._gesture.box:
            easel.plate(
                self._gesture.box,
                self._session.theme.color("accent", 0.08),
                self._session.theme.color("accent"),
                radius=0,
            )
        if self._tool_at is not None:
            easel.painter.setPen(pen(self._session.theme.color("muted")))
            easel.painter.drawEllipse(self._tool_at, TOOL_RADIUS, TOOL_RADIUS)

    def _paint_border(self, painter: QPainter) -> None:
        """Straight sides cost next to nothing; only the corners, rounded by painting over them, are smoothed."""
        by_keyboard = self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        theme, color = self._session.theme, "primary" if by_keyboard else "border"
        painter.setPen(pen(theme.color(color)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawRect(QRectF(self.rect()).adjusted(0, 0, -1, -1))
        easel, far_x, far_y = Easel(painter, theme, self.devicePixelRatioF()), self.width(), self.height()
        for turn, place in enumerate(((0, 0), (far_x, 0), (far_x, far_y), (0, far_y))):

            def corner(on: QPainter, turn: int = turn) -> None:
                on.rotate(90 * turn)
                on.setClipRect(0, 0, CORNER, CORNER)
                on.fillRect(0, 0, CORNER, CORNER, theme.color("window"))
                Easel(on, theme).plate(QRectF(0.5, 0.5, 20, 20), theme.color("paper"), theme.color(color), radius=6)

            easel.stamp(("corner", turn, color), QRectF(-CORNER, -CORNER, 2 * CORNER, 2 * CORNER), corner, [place])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._engine.redraw()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            is_on_title = self._is_on_title(QPointF(event.pos()) / self.zoom)
            QToolTip.showText(event.globalPos(), tip(self.plot.view.help) if is_on_title else "", self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position() / self.zoom
        if self._gesture is not None:
            return
        if self._is_on_title(at):
            self.menu_wanted.emit(event.globalPosition().toPoint())
        elif self._is_in_plot(at):
            self._gesture = gesture_for(self._session, self.plot, at, event.button(), event.modifiers())
        if self._gesture:
            self._session.set_hover(None)
            self._session.begin_gesture(moves_points=not isinstance(self._gesture, Pull))
            self._gesture.press()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position() / self.zoom
        self._show_tool(at)
        if self._gesture is None:
            self._hover(at)
        elif self._session.is_in_gesture:  # undo ends it early
            self._gesture.move(at)
            if self._gesture.box:
                self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and not event.buttons():
            if not self._gesture.is_drag and self._session.is_in_gesture:
                self._gesture.click()
            self._end_gesture()

    def leaveEvent(self, event: QEvent) -> None:
        self._show_tool(None)
        self._session.set_hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        at, layout = event.position() / self.zoom, self.plot.layout
        if self.plot.can_move and self._is_in_plot(at) and self._gesture is None:
            self.magnify(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), *layout.shares(at))

    def magnify(self, factor: float, across: float = 0.5, up: float = 0.5) -> None:
        """Multiply both ranges, about a point given as shares of the plot."""
        x, y = self.plot.ranges
        self.plot.look_at(*(a.between(s * (1 - factor), s + (1 - s) * factor) for a, s in ((x, across), (y, up))))
        self._engine.redraw()

    def _end_gesture(self) -> None:
        if self._gesture:
            if self._gesture.box:
                self.update()
            self._gesture = None
            self._session.end_gesture()

    def _is_on_title(self, at: QPointF) -> bool:
        return at.y() < HEADER - 4 and at.x() < self.plot.title_end + 6

    def _is_in_plot(self, at: QPointF) -> bool:
        return self.plot.layout.rect.adjusted(-6, -4, 6, 4).contains(at)

    def _show_tool(self, at: QPointF | None) -> None:
        is_round = self._session.focus.tool in ("brush", "erase") and self.plot.frame.plane is not None
        shown = at if at is not None and is_round and self._is_in_plot(at) else None
        if shown is not None or self._tool_at is not None:
            self._tool_at = shown
            self.update()

    def _hover(self, at: QPointF) -> None:
        plot, is_inside = self.plot, self.plot.layout.rect.contains(at)
        handle = picking.handle_at(plot, at) if self._is_in_plot(at) else None
        row = picking.row_at(plot, at) if is_inside and not handle else None
        self._session.set_hover(Hover(plot.view.name, *plot.layout.values(at), row) if is_inside else None)
        if isinstance(handle, Rule):
            self.setCursor(Cursor.SizeVerCursor if handle.x is None else Cursor.SizeHorCursor)
        elif handle or self._is_on_title(at):
            self.setCursor(Cursor.PointingHandCursor)
        elif row is not None and plot.frame.plane:
            self.setCursor(Cursor.OpenHandCursor)
        else:
            draws = is_inside and plot.frame.plane and self._session.focus.tool != "select"
            self.setCursor(Cursor.CrossCursor if draws else Cursor.ArrowCursor)
