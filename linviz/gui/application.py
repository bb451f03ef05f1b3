"""Starts Qt and the window."""

import gc
import importlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import QApplication, QMessageBox

from linviz.files.opening import Loaded
from linviz.gui.dock import DockApplication
from linviz.gui.messages import Answer
from linviz.gui.preferences import data_folder
from linviz.gui.window import Window
from linviz.scene.history import Work
from linviz.scene.sources import opening_scene

WARM_AFTER_MS = 400
BITMAP_KILOBYTES = 128 * 1024
"""For the plots' cached layers. On a dense screen they overflow Qt's 10 MB, and are then painted anew in each frame."""
NO_WINDOW = (
    "linviz: cannot open a window: there is no display, or one of Qt's system libraries is missing "
    "(docs/installing.md lists them). `linviz fit` and `linviz render` need no display."
)
log = logging.getLogger("linviz")


def run_window(first: Loaded | tuple[Path, Callable[[], Loaded]], *, present: bool) -> int:
    """`first` is what to show, or a table and the way to load it."""
    application = _application()
    _log_faults()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python never hears Ctrl+C while Qt waits
    if isinstance(first, Loaded):
        window = Window(Work.of(first.opened.lesson, first.index))
        if first.opened.path and not first.opened.reading:
            window.documents.set_source_file(first.opened.path)
        window.importer.acknowledge(first)
        window.session.set_focus(is_choosing_target=first.is_target_guessed)
    else:
        window = Window(Work(opening_scene()))
        QTimer.singleShot(0, window, lambda: window.importer.load(*first))
    window.start(present=present)
    if os.environ.pop("LINVIZ_ANNOUNCE", None):  # `linviz.show` is waiting for this line
        print("open", flush=True)
    application.open_drops_with(window.importer.open)
    gc.freeze()  # or a collection would walk through all of Qt in the middle of a drag
    gc.enable()
    QTimer.singleShot(WARM_AFTER_MS, threading.Thread(target=_warm_up, daemon=True).start)
    return application.exec()


def show_refusal(text: str) -> None:
    """Show a refusal in a message box, for when there is no console."""
    if QApplication.instance() is None:
        _application()
    QMessageBox(QMessageBox.Icon.Warning, "linviz", text, Answer.Ok, textFormat=Qt.TextFormat.PlainText).exec()


def _application() -> DockApplication:
    def exit_on_fatal(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort next
            print(NO_WINDOW, file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(exit_on_fatal)
    application = DockApplication()
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    QPixmapCache.setCacheLimit(BITMAP_KILOBYTES)
    return application


def _log_faults() -> None:
    log.addHandler(logging.StreamHandler())
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(data_folder() / "linviz.log", maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
    sys.excepthook = lambda kind, error, trace: log.error("Unexpected exception", exc_info=(kind, error, trace))


def _warm_up() -> None:
    """Import SciPy in the background, so that the first fit that needs it does not stall."""
    importlib.import_module("scipy.linalg")
