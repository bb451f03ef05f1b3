"""Dims numbers that wait for the worker, so that stale values are not taken for current ones."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from linviz.gui.engine import DIM_AFTER_SECONDS

FADED = 0.35
"""The opacity of a widget that paints itself, while it waits."""


class Fader:
    def __init__(self, owner: QWidget, *widgets: QWidget) -> None:
        self._widgets = widgets
        self._clock = QTimer(owner, singleShot=True, interval=round(1000 * DIM_AFTER_SECONDS))
        self._clock.timeout.connect(lambda: self._show_current(False))

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """Dim the widgets unless this block, or a later one, finishes within `DIM_AFTER_SECONDS`."""
        if not self._clock.isActive():
            self._clock.start()
        yield
        self._clock.stop()
        self._show_current(True)

    def _show_current(self, is_current: bool) -> None:
        for widget in self._widgets:
            widget.setEnabled(is_current)
