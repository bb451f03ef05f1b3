"""The `?` sheet."""

import sys
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from linviz.gui.command import Menu, key_text
from linviz.gui.widgets import button, column, row

GESTURES = (
    ("Click", "Add a point"),
    ("Drag", "Move a point, line or handle"),
    ("Right-click", "Remove a point"),
    ("Right-drag", "Pan"),
    ("Wheel, pinch", "Zoom"),
    ("On an axis", "Drag or wheel to zoom it"),
    ("1 … 9", "The class to draw"),
)
PLOT_KEYS = (
    ("Up, Down", "Knob; with Shift, degree"),
    ("Enter", "Add a point"),
    ("Left, Right", "Select the next point"),
    (f"{'⌘' if sys.platform == 'darwin' else 'Ctrl+'}arrow", "Move it or a handle; with Shift, farther"),
)
SIZE = QSize(980, 800)
COLUMNS = (("pointer", "plot", "file", "export", "help"), ("edit", "lessons"), ("model", "view"))


class KeySheet(QDialog):
    def __init__(self, parent: QWidget, menus: dict[str, Menu]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and gestures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        groups = {"pointer": ("Pointer", list(GESTURES)), "plot": ("In a plot", list(PLOT_KEYS))}
        for key, menu in menus.items():
            commands = [one for one in menu.commands if key_text(one) and not one.typed.isdigit()]
            pairs = [(key_text(one), one.text.replace("&", "").rstrip("…")) for one in commands]
            groups[key] = (menu.title.replace("&", ""), pairs)
        cells = "".join(f"<td>{_table([groups[key] for key in keys])}</td>" for keys in COLUMNS)
        sheet = QTextBrowser()
        sheet.setAccessibleName(self.windowTitle())
        sheet.setHtml(f'<table width="100%" cellspacing="8"><tr>{cells}</tr></table>')
        self.setLayout(column(sheet, row(None, button("Close", self.accept)), margins=(12, 12, 12, 12)))
        self.resize(SIZE.boundedTo(parent.screen().availableSize() * 0.92))


def _table(groups: list[tuple[str, list[tuple[str, str]]]]) -> str:
    rows = []
    for title, pairs in groups:
        rows.append(
            f'<tr><td colspan="2" style="padding-top: 8px"><small><b>{escape(title.upper())}</b></small></td></tr>'
        )
        rows += (f"<tr><td><nobr><b>{escape(keys)}</b></nobr></td><td>{escape(text)}</td></tr>" for keys, text in pairs)
    return f'<table cellspacing="0" cellpadding="3">{"".join(rows)}</table>'
