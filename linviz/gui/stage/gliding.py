"""Animates an abrupt change, such as that of ★ Best, and leaves a faint copy of the earlier fit.

The scene takes its new value at once, as one step of undo. Only the picture lags, so any input can cut that short.
"""

from contextlib import suppress

from PySide6.QtCore import QEasingCurve, QEvent, QObject, QTimer, QVariantAnimation
from PySide6.QtWidgets import QApplication

from linviz.base.notices import Refusal
from linviz.controls.actions import scenes_between
from linviz.gui.session import Session
from linviz.scene.scene import Scene
from linviz.worker.scheduler import Pending

GLIDE_MS = 450
GHOST_MS = 1500
"""How long the ghost stays after the glide."""
FRAMES = 27
INPUTS = (QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride, QEvent.Type.Wheel)


class Glider(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._frames: list[Scene] = []
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=GLIDE_MS)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._animation.valueChanged.connect(self._show)
        self._animation.finished.connect(lambda: self._show(1.0))
        self._clock = QTimer(self, singleShot=True, interval=GLIDE_MS + GHOST_MS)
        self._clock.timeout.connect(self.stop)
        session.jumped.connect(self._start)

    def _start(self, before: Scene) -> None:
        self.stop()
        with suppress(Pending, Refusal):  # no value is known to start from
            self._frames = scenes_between(before, self._session.scene, FRAMES)
        self._session.set_focus(jumped_from=before)
        self._show(0.0)
        self._animation.start()
        self._clock.start()
        if application := QApplication.instance():
            application.installEventFilter(self)

    def _show(self, share: float) -> None:
        if self._session.focus.jumped_from:  # else an edit has ended the glide
            index = int(share * len(self._frames))
            self._session.set_focus(gliding=self._frames[index] if index < len(self._frames) else None)

    def stop(self) -> None:
        if application := QApplication.instance():
            application.removeEventFilter(self)
        self._animation.stop()
        self._clock.stop()
        self._frames = []
        self._session.set_focus(jumped_from=None, gliding=None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in INPUTS:
            self.stop()
        return False
