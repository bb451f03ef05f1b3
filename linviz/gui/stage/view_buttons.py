"""The buttons that a view offers, in the lower corners of its plot."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout

from linviz.gui.engine import Engine
from linviz.gui.fonts import text_width
from linviz.gui.plots.canvas import Canvas
from linviz.gui.session import Session
from linviz.gui.widgets import button, set_shown, tip
from linviz.views.view import Button

SIDES = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
REPEAT_MS = 1100
INSET, OWN_LINE, ARROW = 8, 15, 8
LEFT_AXIS = 45
"""The left axis's typical width. The actual one varies, and would make the buttons move back and forth."""


class ViewButtons:
    def __init__(self, plot: Canvas, session: Session, engine: Engine) -> None:
        self._canvas, self._session, self._engine = plot, session, engine
        self._offered: Sequence[Button] = ()
        self._playing: Button | None = None
        self._last_scene = session.scene
        """The scene after the last automatic press. Any other scene means that the user has edited it."""
        self._clock = QTimer(plot, singleShot=True, interval=REPEAT_MS)
        self._clock.timeout.connect(lambda: engine.when_ready(self._repeat))
        self._widgets = [button("", partial(self._press, index), role="link") for index in range(len(SIDES))]
        corners = QGridLayout(plot)
        corners.setContentsMargins(INSET, 0, INSET, 2)
        for index, (widget, side) in enumerate(zip(self._widgets, SIDES, strict=True)):
            widget.setCursor(Qt.CursorShape.PointingHandCursor)
            corners.addWidget(widget, 0, index, side | Qt.AlignmentFlag.AlignBottom)
            widget.hide()

    def offer(self, buttons: Sequence[Button]) -> None:
        if buttons != self._offered:
            self._offered = buttons
            self._show()

    def make_room(self) -> None:
        """Give the buttons their own line if they would overlap the axis label."""
        plots = self._canvas.plots
        plot = plots[0]
        frame = plot.content.frame
        half = text_width(frame.x.label) / 2 + (ARROW if frame.x_menu else 0)
        middle = (plot.width() + LEFT_AXIS) / 2
        if frame.margin:
            rect = plot.projection.rect
            is_right = frame.margin.side == "right"
            middle = (LEFT_AXIS + rect.right() if is_right else rect.left() + plot.width() - 2 * LEFT_AXIS) / 2
        rooms = middle - half, plot.width() - middle - half
        widths = [widget.sizeHint().width() + 1.5 * INSET for widget in self._widgets[: len(self._offered)]]
        collides = any(map(operator.gt, widths, rooms)) if half else bool(widths)
        foot = OWN_LINE if collides else 0
        for plot in (plot for plot in plots if plot.foot != foot):
            plot.foot = foot
            self._engine.redraw()

    def _show(self) -> None:
        for widget, offered in zip(self._widgets, self._offered, strict=False):
            widget.setText("❚❚ Pause" if offered is self._playing else offered.title)
            widget.setToolTip(tip(offered.help))
        for index, widget in enumerate(self._widgets):
            set_shown(widget, index < len(self._offered))

    def _press(self, index: int) -> None:
        pressed, view = self._offered[index], self._canvas.content.view
        if pressed is self._playing:
            self._play(None)
        else:  # while it waits for its numbers, the user may choose a model that has no such view
            self._engine.when_ready(lambda: self._apply(pressed) if view.suits(self._session.scene) else None)

    def _apply(self, pressed: Button) -> None:
        if pressed.plays_while:
            self._session.revise(replace(self._session.work, scene=pressed.edit(self._session.scene)), topic=pressed)
        else:
            self._session.jump(pressed.edit)
        self._last_scene = self._session.scene
        self._play(pressed if pressed.plays_while and pressed.plays_while(self._last_scene) else None)

    def _repeat(self) -> None:
        if self._playing and self._session.scene is self._last_scene:
            self._apply(self._playing)
        else:
            self._play(None)

    def _play(self, playing: Button | None) -> None:
        self._playing = playing
        self._clock.start() if playing else self._clock.stop()
        self._show()
