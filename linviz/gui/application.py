"""Starts Qt and the window."""

import gc
import importlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from linviz.core.notices import Notice
from linviz.files.opening import Opened
from linviz.files.reading.options import DETECT
from linviz.gui.preferences import data_folder
from linviz.gui.window import Window
from linviz.scene.history import Work

WARM_AFTER_MS = 400
NO_WINDOW = (
    "linviz: cannot open a window: there is no display, or one of Qt's system libraries is missing "
    "(the README lists them). `linviz fit` and `linviz render` need no display."
)
log = logging.getLogger("linviz")


def run_window(opened: Opened, index: int, notices: Sequence[Notice], *, present: bool) -> int:
    application = _application()
    _log_faults()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python never hears Ctrl+C while Qt waits
    window = Window(Work.of(opened.lesson, index))
    if opened.path:
        window.preferences.remember_file(opened.path)
        window.documents.path = None if opened.reading else opened.path
    window.importer.report(opened.path, notices, DETECT if opened.reading else None)
    window.start(present=present)
    gc.freeze()  # or a collection would walk through all of Qt in the middle of a drag
    gc.enable()
    QTimer.singleShot(WARM_AFTER_MS, threading.Thread(target=_warm_up, daemon=True).start)
    return application.exec()


def _application() -> QApplication:
    def leave_with_a_sentence(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort next
            print(NO_WINDOW, file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(leave_with_a_sentence)
    application = QApplication(["linviz"])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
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
    """These take long enough to be felt if the first fit that needs them has to import them."""
    for name in ("scipy.linalg", "scipy.special"):
        importlib.import_module(name)
