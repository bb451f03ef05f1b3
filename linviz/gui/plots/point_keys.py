"""Adds, selects and moves points, and moves handles, by keys alone."""

from collections.abc import Iterable
from itertools import product

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from linviz.gui.plots import picking
from linviz.gui.plots.gestures import Gesture
from linviz.gui.plots.plot import Plot
from linviz.gui.session import Session
from linviz.scene.points import move_points
from linviz.views.marks import Grip, Points
from linviz.views.view import Plane

Key, Modifier = Qt.Key, Qt.KeyboardModifier
DIRECTIONS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Down: (0, -1), Key.Key_Up: (0, 1)}
STEP, LONG_STEP = 0.02, 0.1
"""Step lengths, as fractions of an axis."""


def take_point_key(session: Session, plot: Plot, event: QKeyEvent) -> bool:
    """Whether the key was one of these. On a slide, Enter, Left and Right turn the page, so Shift selects there."""
    plane, key, held = plot.content.frame.plane, event.key(), event.modifiers() & ~Modifier.KeypadModifier
    is_move = key in DIRECTIONS and held & ~Modifier.ShiftModifier == Modifier.ControlModifier
    step = LONG_STEP if held & Modifier.ShiftModifier else STEP
    if is_move and session.focus.handle is not None and not session.focus.selection and plot.content.handles:
        _move_handle(session, plot, session.focus.handle, DIRECTIONS[Key(key)], step)
    elif plane is None:
        return False
    elif is_move:
        _move(session, plot, plane, DIRECTIONS[Key(key)], step)
    elif held == Modifier.ShiftModifier and key in (Key.Key_Left, Key.Key_Right):
        _select_next(session, plot, DIRECTIONS[Key(key)][0])
    elif held or session.focus.is_presenting:
        return False
    elif key in (Key.Key_Return, Key.Key_Enter):
        _add(session, plot)
    elif key in (Key.Key_Left, Key.Key_Right):
        _select_next(session, plot, DIRECTIONS[Key(key)][0])
    else:
        return False
    return True


def _drawn_rows(plot: Plot) -> list[tuple[float, float, int]]:
    """Each point's x, y and id, from left to right."""
    marks = (mark for mark in plot.content.marks if isinstance(mark, Points))
    rows = (row for mark in marks if mark.ids is not None for row in zip(mark.x, mark.y, mark.ids, strict=True))
    return sorted({(float(x), float(y), int(row)) for x, y, row in rows})


def _add(session: Session, plot: Plot) -> None:
    if session.focus.tool not in ("add", "brush"):
        session.said.emit("Press A for the Add tool first.")
        return
    table, at = session.scene.data.table, _free_place(session, plot)
    Gesture(session, plot, at).add([at])
    if len(session.scene.data.table) > len(table):
        session.set_focus(selection=frozenset([int(session.scene.data.table.ids.values[-1])]))


def _free_place(session: Session, plot: Plot) -> QPointF:
    """The first empty position to the right of the selected point, or of the plot's center."""
    x_axis, y_axis = plot.viewport.x, plot.viewport.y
    selected = ((x, y) for x, y, row in _drawn_rows(plot) if row in session.focus.selection)
    across, up = next(((float(x_axis.share(x)), float(y_axis.share(y))) for x, y in selected), (0.5, 0.5))
    steps = [LONG_STEP * count for count in range(round(1 / LONG_STEP))]
    shares = (((across + right) % 1, (up + higher) % 1) for higher, right in product(steps, steps))
    inside = (pair for pair in shares if all(STEP <= share <= 1 - STEP for share in pair))
    places = [plot.projection.point(x_axis.at_share(x), y_axis.at_share(y)) for x, y in inside]
    return next((place for place in places if picking.row_at(plot, place) is None), places[0])


def _select_next(session: Session, plot: Plot, direction: int) -> None:
    rows = [row for _, _, row in _drawn_rows(plot)][::direction]
    if rows:
        last = max((index for index, row in enumerate(rows) if row in session.focus.selection), default=-1)
        session.set_focus(selection=frozenset([rows[(last + 1) % len(rows)]]))


def _move(session: Session, plot: Plot, plane: Plane, direction: tuple[int, int], step: float) -> None:
    """Successive moves of the same points are one step of undo."""
    if not (selection := session.focus.selection):
        session.said.emit("Select a point first, with the Left or Right key.")
        return
    axes = zip((plane.x, plane.y), (plot.viewport.x, plot.viewport.y), direction, strict=True)
    shifts = {name: sign * step * (axis.high - axis.low) for name, axis, sign in axes if name and sign}
    session.edit(lambda scene: move_points(scene, selection, shifts), topic=selection)


def take_next_handle(session: Session, plots: Iterable[Plot]) -> None:
    count, last = max(len(plot.content.handles) for plot in plots), session.focus.handle
    handle = (0 if last is None else (last + 1) % count) if count else None
    session.set_focus(handle=handle, selection=frozenset())
    said = (
        "The data plot has no handles." if handle is None else f"Ctrl and an arrow move handle {handle + 1} of {count}."
    )
    session.said.emit(said)


def _move_handle(session: Session, plot: Plot, index: int, direction: tuple[int, int], step: float) -> None:
    handles, axes = plot.content.handles, (plot.viewport.x, plot.viewport.y)
    handle = handles[index % len(handles)]
    dx, dy = (sign * step * (axis.high - axis.low) for axis, sign in zip(axes, direction, strict=True))
    session.edit(lambda scene: handle.drag(scene, Grip(handle.x + dx, handle.y + dy, dx, dy)), topic=("handle", index))
