"""The card that shows one plot, or small multiples of it, and takes the pointer's gestures.

pyqtgraph's own mouse handling loses a click that slips or lingers, and drops quick moves, so it is bypassed.
"""

import sys
from collections.abc import Sequence
from time import perf_counter

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QNativeGestureEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGestureEvent, QGraphicsScene, QMenu, QPinchGesture, QToolTip
from shiboken6 import delete

from linviz.gui.engine import DIM_AFTER_SECONDS, Engine
from linviz.gui.notice_line import Message, NoticeList
from linviz.gui.plots import picking
from linviz.gui.plots.axis_menu import fill_axis_menu
from linviz.gui.plots.content import Content
from linviz.gui.plots.gestures import TOOL_RADIUS, Gesture, HandleDrag, Jump, gesture_for
from linviz.gui.plots.panels import Heading
from linviz.gui.plots.plot import Plot
from linviz.gui.plots.refitting import has_stale_scale, is_clipped, is_too_compressed
from linviz.gui.plots.style import Style
from linviz.gui.session import Session
from linviz.gui.widgets import tip
from linviz.scene.scene import Scene
from linviz.views.marks import Rule
from linviz.views.view import Context, Hover, View

ROUGH_AFTER_SECONDS = 0.3
"""After waiting this long for an analysis, a plot shows its rough approximation."""
PROGRESS_AFTER_SECONDS = 0.5
ZOOM_PER_NOTCH = 0.85
PIXELS_PER_NOTCH = 52
Cursor = Qt.CursorShape


class PlotView(pg.GraphicsView):
    """A scene of plots, in pixels."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        # After a partial repaint Qt can forget where a moved item was, and never erases it there.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)  # few items, and they all move
        self.heading = Heading()
        self.scene().addItem(self.heading)

    def add_plot(self, title_suffix: str = "") -> Plot:
        self.scene().addItem(plot := Plot(title_suffix))
        return plot

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.setRange(QRectF(self.viewport().rect()), padding=0, disableAutoPixel=False)


class Canvas(PlotView):
    menu_wanted = Signal()

    def __init__(self, session: Session, engine: Engine, view: View) -> None:
        super().__init__()
        self.zoom = 1.0
        self._session, self._engine = session, engine
        self._gesture: Gesture | None = None
        self._waiting_since: float | None = None
        self._framed: Scene | None = None
        """The last scene for which the axes were checked."""
        self._ticker = QTimer(self, interval=round(1000 * DIM_AFTER_SECONDS) + 10)
        self._ticker.timeout.connect(self._tick)
        self.plot = self._new_plot(Content(view))
        """The plot that the pointer was last in."""
        self.plots = [self.plot]
        self._tool, self._box = self.scene().addEllipse(QRectF()), self.scene().addRect(QRectF())
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if sys.platform != "darwin":  # for touch screens; there it would repeat the touchpad's native gesture
            self.viewport().grabGesture(Qt.GestureType.PinchGesture)
        self.setAcceptDrops(False)
        self.setObjectName("plot")
        self.setMinimumSize(160, 120)

    @property
    def content(self) -> Content:
        return self.plot.content

    @property
    def is_in_hand(self) -> bool:
        return self._gesture is not None

    @property
    def _style(self) -> Style:
        return Style(self._session.theme, self.zoom)

    @property
    def shown(self) -> list[tuple[View, int | None]]:
        return [(plot.content.view, plot.content.panel) for plot in self.plots]

    def show_views(self, wanted: Sequence[tuple[View, int | None]], *, afresh: bool = False) -> None:
        if afresh or wanted != self.shown:
            self._end_gesture()
            contents = [Content(*one) for one in wanted]
            while len(self.plots) > len(contents):
                self.scene().removeItem(self.plots[-1])  # which takes its labels off this view's signals
                delete(self.plots.pop())  # left to the garbage collector, its layout would call half-freed items
            for plot, content in zip(self.plots, contents, strict=False):
                plot.set_content(content, self._style)
            self.plots += map(self._new_plot, contents[len(self.plots) :])
            self.plot = self.plots[0]
        self.setAccessibleName(self.content.view.title)
        self.setAccessibleDescription(self.content.view.help)

    def _new_plot(self, content: Content) -> Plot:
        plot = self.add_plot(" ▾")
        plot.resize(300, 200)
        plot.setZValue(-1)  # under the tool and the selection box
        plot.set_content(content, self._style)
        return plot

    def _local(self, at: QPointF) -> QPointF:
        """Make the plot at this point current, except during a gesture, and convert the point to its coordinates."""
        if self._gesture is None:
            self.plot = next((plot for plot in self.plots if plot.geometry().contains(at)), self.plot)
            self._tool.setPos(self.plot.pos())
            self._box.setPos(self.plot.pos())
        return at - self.plot.pos()

    def _move_together(self) -> None:
        for plot in self.plots:
            plot.content.follow(self.content)

    def refresh(self, context: Context) -> None:
        size = self.plot.size()
        self.heading.place(self.plots, QRectF(self.viewport().rect()), self.zoom)
        for plot in self.plots if self.plot.size() != size else ():
            plot.content.release_lines()
        if self.backgroundBrush().color() != (paper := self._session.theme.color("paper")):
            self.setBackground(paper)
        holds = self.is_in_hand or self._session.is_moving_points
        holds = holds or (self._session.is_in_gesture and self.content.frame.key is None)
        for plot in self.plots:
            plot.folds_notes = not self._session.focus.is_presenting
            plot.content.is_overdue = self._waited > ROUGH_AFTER_SECONDS
        self.heading.refresh(self.plots, context, self._style, hold_still=holds)
        if self._needs_refit(context.scene):
            for plot in self.plots:
                plot.content.refit()
            self.heading.refresh(self.plots, context, self._style)
        if not any(plot.content.is_waiting or plot.content.rough for plot in self.plots):
            self._waiting_since = None
            self._ticker.stop()
        elif self._waiting_since is None:
            self._waiting_since = perf_counter()
            self._ticker.start()
        self._draw()

    def _needs_refit(self, scene: Scene) -> bool:
        """Checked once per scene, after a gesture ends. The data plot and zoomed plots are never refitted."""
        is_busy = self._session.is_in_gesture or not all(plot.content.is_complete for plot in self.plots)
        if is_busy or scene is self._framed:
            return False
        has_new_rows = self._framed is not None and scene.data.table is not self._framed.data.table
        self._framed = scene
        if self.content.view.name == "data" or any(plot.content.is_moved for plot in self.plots):
            return False
        return any(
            is_clipped(plot.content.marks, plot.viewport, plot.content.frame)
            or has_stale_scale(plot.viewport.y, plot.content.frame.y)
            or (has_new_rows and is_too_compressed(plot.content.ranges, plot.content.frame))
            for plot in self.plots
        )

    def magnify(self, factor: float, at: QPointF | None = None) -> None:
        """Multiply the range of the axis at that place, or both ranges inside the plot."""
        at = self.plot.projection.rect.center() if at is None else self._local(at)
        across, up = picking.axes_at(self.plot, at)
        if factor != 1 and (across or up) and self._gesture is None:
            self.plot.navigate(QPointF(), factor if across else 1, factor if up else 1, at)
            self._move_together()
            self._engine.redraw()

    @property
    def _waited(self) -> float:
        return 0.0 if self._waiting_since is None else perf_counter() - self._waiting_since

    def _tick(self) -> None:
        if self._waited > ROUGH_AFTER_SECONDS and self.content.view.rough_forms and not self.content.is_overdue:
            self._engine.redraw()
        self._draw()

    def _draw(self) -> None:
        waited, done = self._waited, self._engine.worker.progress
        share = "" if done is None else f" {done:.0%}"
        for plot in self.plots:
            progress = f"Computing…{share}" if plot.content.is_waiting and waited > PROGRESS_AFTER_SECONDS else ""
            plot.draw(self._style, dim_stale=waited > DIM_AFTER_SECONDS, progress=progress)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            is_on_title = self._is_on_title(self._local(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), tip(self.content.view.help) if is_on_title else "", self)
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.magnify(1 / max(1 + event.value(), 0.5), event.position())
        elif isinstance(event, QGestureEvent) and isinstance(pinch := event.gestures()[0], QPinchGesture):
            self._end_gesture()  # the first finger was taken for a press
            self.magnify(1 / (pinch.scaleFactor() or 1), self.viewport().mapFromGlobal(pinch.centerPoint()))
        else:
            if event.type() == QEvent.Type.Resize and hasattr(self, "plot"):
                self._engine.redraw()
            return bool(super().viewportEvent(event))
        return True

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.plot.scroll_table(QPointF(event.angleDelta()) * PIXELS_PER_NOTCH / 120)
        self.magnify(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self._local(event.position())
        if self._gesture is None and self._is_on_title(at):
            self.menu_wanted.emit()
        elif self._gesture is None and self.plot.note_box.contains(at):
            corner = self.mapToGlobal((self.plot.pos() + self.plot.note_box.topLeft()).toPoint())
            NoticeList(self.window(), [Message(text) for text in self.content.notes]).open_at(corner)
        elif self._gesture is None and (choices := self.plot.menu_at(at)):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            fill_axis_menu(menu, choices, self._session)
            menu.popup(event.globalPosition().toPoint())
        elif self._gesture is None:
            self._gesture = gesture_for(self._session, self.plot, at, event.button(), event.modifiers())
            self._session.set_hover(None)
            self._session.begin_gesture(moves_points=not isinstance(self._gesture, HandleDrag | Jump))
            self._gesture.press()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._show_tool(at := self._local(event.position()))
        if self._gesture is None:
            self._hover(at)
        elif self._session.is_in_gesture:  # undo ends it early
            self._gesture.move(at)
            self._move_together()
            self._box.setPen(self._style.pen("accent"))
            self._box.setBrush(self._session.theme.color("accent", 0.08))
            self._box.setRect(self._gesture.box or QRectF())
            self._engine.redraw()  # also if the scene is the same: the plot may have moved, and others await their turn

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and not event.buttons():
            if not self._gesture.is_drag and self._session.is_in_gesture:
                self._gesture.click()
            self._end_gesture()

    def leaveEvent(self, event: QEvent) -> None:
        self._tool.setRect(QRectF())
        self._session.set_hover(None)

    def _end_gesture(self) -> None:
        if self._gesture:
            self._gesture = None
            self._box.setRect(QRectF())
            self._session.end_gesture()

    def _is_on_title(self, at: QPointF) -> bool:
        return self.plot.title_box.adjusted(-12, -8, 6, 2).contains(at)

    def _show_tool(self, at: QPointF) -> None:
        is_round = self._session.focus.tool in ("brush", "erase") and self.content.frame.plane is not None
        reach = QPointF(TOOL_RADIUS, TOOL_RADIUS) * self.zoom
        self._tool.setPen(self._style.pen("muted"))
        self._tool.setRect(
            QRectF(at - reach, at + reach) if is_round and self.plot.projection.is_near(at, 4) else QRectF()
        )

    def _hover(self, at: QPointF) -> None:
        plot, plane, is_inside = self.plot, self.content.frame.plane, self.plot.projection.rect.contains(at)
        handle = picking.handle_at(plot, at)
        row = picking.row_at(plot, at) if is_inside and not handle else None
        self._session.set_hover(Hover(self.content.view.name, *plot.projection.values(at), row) if is_inside else None)
        across, up = (handle.x is not None, handle.x is None) if isinstance(handle, Rule) else picking.axes_at(plot, at)
        if plot.menu_at(at):
            cursor = Cursor.PointingHandCursor
        elif across != up:
            cursor = Cursor.SizeHorCursor if across else Cursor.SizeVerCursor
        elif handle or self._is_on_title(at) or plot.note_box.contains(at):
            cursor = Cursor.PointingHandCursor
        elif row is not None and plane:
            cursor = Cursor.OpenHandCursor
        else:
            draws = is_inside and plane and self._session.focus.tool != "select"
            cursor = Cursor.CrossCursor if draws else Cursor.ArrowCursor
        self.viewport().setCursor(cursor)
