"""The real start, in a process of its own: with no console, as on Windows, and with a file from the Dock of macOS."""

import subprocess
import sys

START = """
import os, sys
import os
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMessageBox
from linviz.cli.windowed import main
from linviz.gui import application

os.environ["LINVIZ_DATA"] = "linviz"
make = application._application

def made():
    app = make()
    app.sendEvent(app, QFileOpenEvent("early.csv"))
    clock = QTimer(app, interval=20)
    clock.timeout.connect(lambda: look(app))
    clock.start()
    return app

def look(app):
    for top in app.topLevelWidgets():
        if isinstance(top, QMessageBox):
            Path("seen").write_text(top.text(), "utf-8")
            top.accept()
        elif "early" in top.windowTitle():
            app.sendEvent(app, QFileOpenEvent("late.csv"))
        elif "late" in top.windowTitle():
            Path("seen").write_text(top.windowTitle(), "utf-8")
            os._exit(0)

application._application = made
sys.stdin = sys.stdout = sys.stderr = None
sys.exit(main())
"""


def start(folder, *words):
    ended = subprocess.run([sys.executable, "-c", START, *words], cwd=folder, timeout=120)
    return ended.returncode, (folder / "seen").read_text("utf-8")


def test_a_refused_file_is_named_in_a_box(tmp_path):
    status, seen = start(tmp_path, "nowhere.csv")
    assert status == 2
    assert "nowhere.csv" in seen


def test_drops_on_the_dock_open_before_and_after_the_window_is_up(tmp_path):
    for name in ("early.csv", "late.csv"):
        (tmp_path / name).write_text("x,y\n1,2\n2,5\n3,5\n")
    status, seen = start(tmp_path)
    assert (status, seen[:4]) == (0, "late")
