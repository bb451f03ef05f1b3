"""The mouse gestures in a plot. Handles take priority over points, and points over the background."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from linviz.base.notices import Refusal
from linviz.controls.control import drawn_label
from linviz.gui.plots import picking
from linviz.gui.plots.items import CROWD
from linviz.gui.plots.plot import Plot
from linviz.gui.session import Edit, Session
from linviz.scene.points import add_points, move_points, remove_points
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TEST
from linviz.views.marks import Drag, Grip, Handle

SLIP = 5.0
"""A click may slip this many pixels before it is a drag."""
MARKER_RADIUS = 5.0
TOOL_RADIUS = 16.0
BRUSH_SPACING = 9.0
ZOOM_PER_PIXEL = 0.993
Keys = Qt.KeyboardModifier


@dataclass
class Gesture:
    session: Session
    plot: Plot
    start: QPointF
    is_drag: bool = field(default=False, init=False)
    box: QRectF | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.before = self.shown = self.session.scene
        self.projection, self.last = self.plot.projection, self.start

    def press(self) -> None:
        pass

    def move(self, at: QPointF) -> None:
        self.is_drag |= math.hypot((at - self.start).x(), (at - self.start).y()) > SLIP
        if self.is_drag:
            self.drag(at)
            self.last = at

    def drag(self, at: QPointF) -> None:
        pass

    def click(self) -> None:
        pass

    def shift_to(self, at: QPointF) -> tuple[float, float]:
        (x0, y0), (x1, y1) = self.projection.values(self.start), self.projection.values(at)
        return x1 - x0, y1 - y0

    def edit_from_start(self, edit: Edit) -> None:
        """Apply an edit to the scene from the start of the drag, or from the last change made by a key."""
        if self.session.scene is not self.shown:
            self.before, self.start = self.session.scene, self.last
        self.session.edit(lambda _: edit(self.before))
        self.shown = self.session.scene

    def add(self, positions: list[QPointF]) -> None:
        plane, focus = self.plot.content.frame.plane, self.session.focus
        if plane is None or not plane.can_add:
            self.session.said.emit("A click here cannot give every column a value. Add rows in the data table.")
            return
        x, y = np.array([self.projection.values(position) for position in positions]).T
        cells = plane.cells(x, y)
        self.session.edit(lambda scene: add_points(scene, cells, focus.row_set, drawn_label(scene, focus.class_slot)))
        if focus.row_set == TEST and not self.session.scene.display.test_revealed:
            self.session.said.emit("Added to the test rows, which stay hidden until you reveal them with T.")


@dataclass
class HandleDrag(Gesture):
    edit: Drag
    offset: QPointF
    acts_on_press: bool

    def press(self) -> None:
        self.is_drag = True
        if self.acts_on_press:
            self.drag(self.start)

    def drag(self, at: QPointF) -> None:
        place = self.projection.values(at + self.offset)
        self.edit_from_start(lambda scene: self.edit(scene, Grip(*place, *self.shift_to(at))))


@dataclass
class Jump(Gesture):
    """Jumps to the value that a handle marks, such as the best one."""

    handle: Handle

    def press(self) -> None:
        self.session.jump(lambda scene: self.handle.drag(scene, Grip(self.handle.x, self.handle.y)))


@dataclass
class Pan(Gesture):
    """Pans the plot or, if it starts on an axis, zooms that axis."""

    adds: bool = False
    removes: int | None = None
    """A click without a drag adds a point if `adds`, or else removes this row."""

    def drag(self, at: QPointF) -> None:
        moved, (across, up) = at - self.last, picking.axes_at(self.plot, self.start)
        if across and up:
            self.plot.navigate(moved)
        elif across or up:
            factor = ZOOM_PER_PIXEL ** (moved.x() if across else -moved.y())
            self.plot.navigate(QPointF(), factor if across else 1, factor if up else 1, self.start)
        else:
            self.plot.scroll_table(moved, self.start)

    def click(self) -> None:
        if self.adds:
            self.add([self.start])
        elif (row := self.removes) is not None:
            self.session.edit(lambda scene: remove_points(scene, [row]))


@dataclass
class Move(Gesture):
    row: int
    extends: bool
    adds: bool
    """Whether a click adds a point, which it does if it is only near a point or the plot is crowded."""

    def drag(self, at: QPointF) -> None:
        plane, selection = self.plot.content.frame.plane, self.session.focus.selection
        if plane is None:  # the point cannot be moved, so the drag goes to what lies behind it
            if backdrop := picking.backdrop_of(self.plot):
                place = self.projection.values(at)
                self.edit_from_start(lambda scene: backdrop.drag(scene, Grip(*place, *self.shift_to(at))))
            return

        rows = selection if self.row in selection else [self.row]
        self.edit_from_start(lambda scene: move_points(scene, rows, plane.cells(*self.shift_to(at))))

    def click(self) -> None:
        focus = self.session.focus
        if self.adds:
            self.add([self.start])
        elif focus.tool == "select":
            self.session.set_focus(selection=focus.selection ^ {self.row} if self.extends else frozenset([self.row]))


@dataclass
class Box(Gesture):
    kept: frozenset[int]

    def drag(self, at: QPointF) -> None:
        self.box = QRectF(self.start, at).normalized()
        self.session.set_focus(selection=self.kept | picking.rows_in_box(self.plot, self.box))

    def click(self) -> None:
        self.session.set_focus(selection=self.kept)


class Brush(Gesture):
    def press(self) -> None:
        self._spray([self.start])

    def move(self, at: QPointF) -> None:
        stroke = at - self.last
        if count := int(math.hypot(stroke.x(), stroke.y()) / BRUSH_SPACING):
            self._spray([self.last + stroke * ((index + 1) / count) for index in range(count)])
            self.last = at

    def _spray(self, centers: list[QPointF]) -> None:
        random = np.random.default_rng(len(self.session.scene.data.table))
        self.add(
            [center + QPointF(*random.normal(0, self.projection.style.zoom * TOOL_RADIUS / 2, 2)) for center in centers]
        )


class Erase(Gesture):
    def press(self) -> None:
        self.move(self.start)

    def move(self, at: QPointF) -> None:
        if rows := picking.rows_along(self.plot, self.last, at, TOOL_RADIUS):
            self.session.edit(lambda scene: remove_points(scene, rows))
        self.last = at


@dataclass
class Pick(Gesture):
    """A click that the view handles. If it becomes a drag, `otherwise` takes over."""

    picked: Scene
    otherwise: Gesture

    def drag(self, at: QPointF) -> None:
        self.otherwise.move(at)

    def click(self) -> None:
        if self.session.scene is self.before:
            self.session.jump(lambda _: self.picked)


def _after_click(session: Session, plot: Plot, at: QPointF) -> Scene:
    """The scene after the view handles a click. Pending plots and small multiples ignore clicks."""
    content, context = plot.content, session.context._replace(viewport=plot.viewport)
    if content.view.click and content.panel is None and not (content.is_waiting or content.rough or content.refusal):
        with suppress(Refusal):
            return content.view.click(context, *plot.projection.values(at))
    return session.scene


def gesture_for(session: Session, plot: Plot, at: QPointF, button: Qt.MouseButton, keys: Keys) -> Gesture:
    tool, extends, place = session.focus.tool, bool(keys & Keys.ShiftModifier), (session, plot, at)
    row, is_data = picking.row_at(plot, at), picking.has_rows(plot)
    if not plot.projection.is_near(at, 4):
        return Pan(*place)
    # macOS reports Control and a click as the right button. So that removes on a click only, and a drag pans.
    if button != Qt.MouseButton.LeftButton or keys & Keys.ControlModifier:
        return Pan(*place, removes=row if button == Qt.MouseButton.RightButton else None)
    if (handle := picking.handle_at(plot, at)) and handle.drag:
        if isinstance(handle, Handle) and handle.symbol == "star":
            return Jump(*place, handle)
        if isinstance(handle, Handle):
            return HandleDrag(*place, handle.drag, plot.projection.point(handle.x, handle.y) - at, acts_on_press=True)
        return HandleDrag(*place, handle.drag, QPointF(), acts_on_press=False)
    if is_data and tool == "erase":
        return Erase(*place)
    if plot.content.frame.plane and tool == "brush":
        return Brush(*place)
    adds = tool == "add" and plot.content.view.name == "data"
    if row is not None:
        is_missed = len(session.scene.data.table) > CROWD or not picking.rows_along(plot, at, at, MARKER_RADIUS)
        return Move(*place, row, extends, adds and is_missed)
    backdrop = picking.backdrop_of(plot)
    if (picked := _after_click(session, plot, at)) != session.scene:
        return Pick(*place, picked, HandleDrag(*place, backdrop.drag, QPointF(), False) if backdrop else Pan(*place))
    if backdrop:
        return HandleDrag(*place, backdrop.drag, QPointF(), acts_on_press=True)
    if is_data and tool == "select":
        return Box(*place, session.focus.selection if extends else frozenset())
    return Pan(*place, adds)
