"""The line under the panels, which says what the pointer can do."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from linviz.gui.commands import TOOLS
from linviz.gui.widgets import Label

HINTS = ("Drag a point to move it, right-click to remove it.", "Drag the orange line.", "? lists the keys.")


class HintLine(Label):
    """In a narrow window it leaves out whole hints, rather than cut one short."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._tool = "add"

    def show_tool(self, tool: str) -> None:
        self._tool, text = tool, next(help for name, _, _, help in TOOLS if name == tool)
        for hint in HINTS:
            if self.fontMetrics().horizontalAdvance(longer := f"{text}  ·  {hint}") < self.width():
                text = longer
        self.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_tool(self._tool)
