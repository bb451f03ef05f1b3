"""The buttons that a view offers, in the lower corners of its plot."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from linviz.gui.engine import Engine
from linviz.gui.session import Session
from linviz.gui.widgets import button, set_shown, tip
from linviz.views.view import Button

SIDES = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)


class ViewButtons:
    def __init__(self, plot: QWidget, session: Session, engine: Engine) -> None:
        self._session, self._engine = session, engine
        self._offered: Sequence[Button] = ()
        self._widgets = [button("", partial(self._press, index), role="link") for index in range(len(SIDES))]
        corners = QGridLayout(plot)
        corners.setContentsMargins(8, 0, 8, 2)
        for index, (widget, side) in enumerate(zip(self._widgets, SIDES, strict=True)):
            widget.setCursor(Qt.CursorShape.PointingHandCursor)
            corners.addWidget(widget, 0, index, side | Qt.AlignmentFlag.AlignBottom)
            widget.hide()

    def offer(self, buttons: Sequence[Button]) -> None:
        if buttons == self._offered:
            return
        self._offered = buttons
        for widget, offered in zip(self._widgets, buttons, strict=False):
            widget.setText(offered.title)
            widget.setToolTip(tip(offered.help))
        for index, widget in enumerate(self._widgets):
            set_shown(widget, index < len(buttons))

    def _press(self, index: int) -> None:
        edit = self._offered[index].edit
        self._engine.when_ready(lambda: self._session.edit(edit))
