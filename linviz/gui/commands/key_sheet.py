"""The `?` sheet."""

import sys

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QScrollArea, QWidget

from linviz.gui.command import Menu, key_text
from linviz.gui.widgets import Label, button, column, heading, row

GESTURES = (
    ("Click", "Add a point"),
    ("Drag", "Move a point, line or handle"),
    ("Right-click", "Remove a point"),
    ("Right-drag, wheel or pinch", "Pan, zoom"),
    ("Drag or wheel on an axis", "Zoom that axis"),
    ("1 … 9", "The class to draw"),
)
PLOT_KEYS = (
    ("Up, Down", "Knob; with Shift, degree"),
    ("Enter", "Add a point"),
    ("Left, Right", "Select the next point"),
    (f"{'⌘' if sys.platform == 'darwin' else 'Ctrl+'}arrow", "Move it or a handle; with Shift, farther"),
)
FRAME = QSize(56, 76)
"""The margins, a scroll bar and the Close button."""
COLUMNS = (("pointer", "file", "export", "help"), ("edit", "plot", "lessons"), ("model", "view"))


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
        columns = row(*(column(self._grid([groups[key] for key in keys]), None) for keys in COLUMNS), spacing=20)
        sheet, scrolled = QWidget(), QScrollArea(widgetResizable=True)
        scrolled.setFrameShape(QScrollArea.Shape.NoFrame)
        sheet.setLayout(columns)
        scrolled.setWidget(sheet)
        self.setLayout(column(scrolled, row(None, button("Close", self.accept)), margins=(16, 6, 16, 16)))
        self.resize((sheet.sizeHint() + FRAME).boundedTo(parent.screen().availableSize() * 0.92))

    def _grid(self, groups: list[tuple[str, list[tuple[str, str]]]]) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(10)
        for title, pairs in groups:
            grid.addWidget(heading(title), grid.rowCount(), 0, 1, 2)
            for keys, text in pairs:
                grid.addWidget(Label(keys, "strong"), line := grid.rowCount(), 0, Qt.AlignmentFlag.AlignTop)
                grid.addWidget(Label(text, wraps=True), line, 1)
        grid.setColumnMinimumWidth(1, 190)
        return grid
