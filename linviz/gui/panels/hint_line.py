"""The line under the panels, which says what the pointer can do in the large plot."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from linviz.gui.command import TOOLS
from linviz.gui.plots import picking
from linviz.gui.plots.plot import Plot
from linviz.gui.widgets import Label
from linviz.scene.scene import LessonStep

MOVING = "Drag a point to move it, right-click to remove it."
LEAVING_OUT = "X leaves the selected points out of the fit."
KEYS = "? lists the keys."
BOARD = "Drag to draw. A right click wipes the board, and Undo takes back a stroke."
PAGE = "Page Down goes on, and O shows all the steps."
WORDS = "Click a word to see what it means."


def _hints(tool: str, plot: Plot) -> list[str]:
    of_tool = next(help for name, _, _, help in TOOLS if name == tool)
    if plot.content.frame.plane:
        return [of_tool, MOVING, KEYS]
    if backdrop := picking.backdrop_of(plot):
        return [backdrop.hint, KEYS]
    if picking.has_rows(plot) and tool == "select":
        return ["Click a point, or drag a box around several.", LEAVING_OUT, KEYS]
    return [of_tool, KEYS] if picking.has_rows(plot) and tool == "erase" else [KEYS]


class HintLine(Label):
    """In a narrow window it leaves out whole hints, rather than cut one short."""

    def __init__(self) -> None:
        super().__init__(role="muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._hints = [KEYS]

    def show_hints(self, tool: str, plot: Plot, step: LessonStep) -> None:
        hints = [*_hints(tool, plot), WORDS] if step.plots else [BOARD if step.is_board else PAGE, KEYS]
        if hints != self._hints:
            self._hints = hints
            self._fill()

    def _fill(self) -> None:
        text, *others = self._hints
        for hint in others:
            if self.fontMetrics().horizontalAdvance(longer := f"{text}  ·  {hint}") < self.width():
                text = longer
        self.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()
