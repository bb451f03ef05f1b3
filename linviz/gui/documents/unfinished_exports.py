"""Tells the user of exports that are taking long, and asks before any is dropped."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from linviz.gui.engine import Engine
from linviz.gui.messages import Answer, Banners, question

ANNOUNCE_AFTER_MS = 1000


class UnfinishedExports(QObject):
    def __init__(self, window: QWidget, engine: Engine, banners: Banners) -> None:
        super().__init__(window)
        self._window, self._engine, self._banners = window, engine, banners
        self._clock = QTimer(self, singleShot=True, interval=ANNOUNCE_AFTER_MS)
        self._clock.timeout.connect(self._announce)
        engine.exports_changed.connect(self._update)

    def may_close(self) -> bool:
        if not self._engine.export_destinations:
            return True
        text = f"{self._sentence()} Discard that and quit?"
        with question(self._window, text, Answer.Discard | Answer.Cancel) as box:
            box.setDefaultButton(Answer.Cancel)
            return box.exec() == Answer.Discard

    def _update(self) -> None:
        if not self._engine.export_destinations:
            self._clock.stop()
            self._banners.withdraw("exports")
        elif banner := self._banners.about("exports"):
            banner.text.setText(self._sentence())
        else:
            self._clock.start()

    def _announce(self) -> None:
        self._banners.post("exports", self._sentence(), [("Cancel", self._engine.cancel_exports)])

    def _sentence(self) -> str:
        names = (path.name if path else "a copy for the clipboard" for path in self._engine.export_destinations)
        return f"Still working on {', '.join(names)}."
