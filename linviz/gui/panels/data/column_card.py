"""One column in the gallery of targets: its name, histogram, kind and missing count."""

import numpy as np
from pyqtgraph import BarGraphItem, GraphicsView, ViewBox
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from linviz.analysis.data.column_summary import ColumnSummary, column_summary
from linviz.base.numbers import count_of
from linviz.core.arrays import Mask
from linviz.gui.theme import Theme
from linviz.gui.widgets import Label, column, row, tip
from linviz.scene.scene import Scene
from linviz.scene.suggestion import can_be_target, task_for
from linviz.scene.tables.roles import Role, role_of
from linviz.scene.tables.table import Column

HEIGHT, MARGIN = 48, 5
NARROWEST, WIDEST = 94, 170
KINDS: dict[Role, str] = {
    "category": "text",
    "groups": "text",
    "identifier": "ID",
}
"""Display names for the roles whose internal names would confuse users."""
LEAST_SLOTS = 4
"""The histogram is at least this many bars wide, so that two bars do not fill it."""


class Histogram(GraphicsView):
    def __init__(self) -> None:
        super().__init__(background=None)  # type: ignore[no-untyped-call]
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setStyleSheet("background: transparent")
        self.bars = BarGraphItem(x=[0], height=[0], width=1)
        self._box = ViewBox(enableMouse=False, enableMenu=False)
        self._box.addItem(self.bars)
        self.setCentralItem(self._box)  # type: ignore[no-untyped-call]

    def show_summary(self, summary: ColumnSummary, theme: Theme, color: str) -> None:
        heights = summary.bars if len(summary.bars) else np.zeros(1)
        count, tallest = len(heights), max(heights.max(), 1)
        width = 0.75 if summary.has_gaps else 1.0
        self.bars.setOpts(
            x=np.arange(count), height=heights, width=width, brush=theme.color(color), pen=theme.color(color, 0.0)
        )
        middle, reach = (count - 1) / 2, max(count, LEAST_SLOTS) / 2
        self._box.setRange(xRange=(middle - reach, middle + reach), yRange=(0, tallest), padding=0)


class ColumnCard(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setProperty("role", "column")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.name = ""
        self._shown: object = None
        self.title, self.facts, self.histogram = Label(role="column-name"), Label(role="column-facts"), Histogram()
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.facts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        below = row(self.histogram, self.facts, spacing=3)
        below.setStretch(0, 1)
        self.setLayout(column(self.title, below, spacing=0, margins=(MARGIN, 3, MARGIN, 4)))

    def show_column(self, scene: Scene, name: str, in_sight: Mask, theme: Theme) -> None:
        cells, as_opened, is_target = scene.data.table[name], scene.data.unedited[name], name == scene.columns.target
        self.setChecked(is_target)
        is_split = name == scene.data.split.column
        state = cells, as_opened, scene.data.table.sets, scene.display.test_revealed, is_target, is_split, theme
        if state == self._shown:
            return
        self._shown, self.name = state, name
        summary, role = column_summary(cells, in_sight), role_of(as_opened)
        is_offered = is_target or (can_be_target(as_opened) and not is_split)
        self.setEnabled(is_offered)
        self.setAccessibleName(f"Predict {name}")
        self.histogram.show_summary(summary, theme, "primary" if is_target else "truth" if is_offered else "faint")
        self.facts.setText(f"{KINDS.get(role, role)}\n{_short(summary.missing)} missing")
        self.setToolTip(tip(f"“{name}”: {_contents(as_opened, summary)}. {_outcome(as_opened, is_offered)}"))
        self._fit_title()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()

    def _fit_title(self) -> None:
        self.title.ensurePolished()
        room = self.width() - 2 * MARGIN
        self.title.setText(self.title.fontMetrics().elidedText(self.name, Qt.TextElideMode.ElideMiddle, room))


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"


def _contents(cells: Column, summary: ColumnSummary) -> str:
    kind = count_of(len(cells.levels), "label") if cells.kind == "text" else f"{cells.kind}s"
    return f"{kind}, {summary.missing:,} missing"


def _outcome(cells: Column, is_offered: bool) -> str:
    if not is_offered:
        return "There is nothing in it to predict."
    return f"Click to predict it by {task_for(cells)}."
