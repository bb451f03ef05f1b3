"""The errors on each set."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from linviz.analysis.evaluation.rates import baseline, log_loss
from linviz.analysis.text.numbers import number, percent
from linviz.core.notices import Refusal
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.panels.card import PADDING
from linviz.gui.session import Session
from linviz.gui.widgets import tip
from linviz.scene.table import SET_NAMES, TEST
from linviz.views.parts.captions import error_name, error_text
from linviz.views.parts.counting import scoring_source
from linviz.views.parts.misses import median_miss_texts
from linviz.views.staging import MASK
from linviz.views.view import Context

ROW = 20
HIDDEN = "hidden until you press T"
HELP = (
    "Training error says how well the fit remembers; the other two, how well it predicts. "
    "A classifier should beat guessing: always answering the training rows' commonest class. "
    "Judge a robust fit by its median miss, which outliers do not inflate."
)


class ErrorColumn(NamedTuple):
    title: str
    color: str
    cells: dict[str, str]


def error_columns(context: Context) -> Iterator[ErrorColumn]:
    task, scores = context.scene.task, context.scores
    if context.hides_numbers:
        yield ErrorColumn(error_name(task), "", dict.fromkeys(scores, MASK))
        return
    yield ErrorColumn(error_name(task), "", {name: error_text(task, score.error) for name, score in scores.items()})
    if medians := median_miss_texts(context):
        yield ErrorColumn("median", "", medians)
    if task == "regression":
        yield ErrorColumn("R²", "muted", {name: number(score.r2, 2) for name, score in scores.items()})
        return
    sample = context.request.sample
    yield ErrorColumn("guessing", "muted", {name: percent(baseline(sample).errors[name]) for name in scores})
    if context.model.probabilities:
        losses = {name: log_loss(scoring_source(context), sample, SET_NAMES.index(name)) for name in scores}
        yield ErrorColumn("log loss", "muted", {name: number(loss, 2) for name, loss in losses.items()})


class ErrorTable(QWidget):
    """Painted rather than laid out, because it changes with every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Errors")
        self.columns: list[ErrorColumn] = []
        self._session = session
        self._hides_test = False
        self.setFixedHeight(4 * ROW + 8)
        self.setToolTip(tip(HELP))

    def refresh(self, context: Context) -> None:
        scene = context.scene
        hides_test = not scene.display.test_revealed and bool((scene.data.table.sets.values == TEST).any())
        columns: list[ErrorColumn] = []
        with suppress(Refusal):  # the plot says why
            columns.extend(error_columns(context))
        if (columns, hides_test) != (self.columns, self._hides_test):
            self.columns, self._hides_test = columns, hides_test
            self.setAccessibleDescription("; ".join(f"{k} {v}" for one in columns[:1] for k, v in one.cells.items()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        def write(x: float, line: int, text: str, color: str, size: float = 1.0, bold: bool = False) -> None:
            painter.setFont(plot_font(size, bold))
            painter.setPen(self._session.theme.text_color(color))
            painter.drawText(QPointF(x, 19 + ROW * line), text)

        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, self._session.theme.color("border"))
            painter.setOpacity(1.0 if self.isEnabled() else 0.35)
            write(PADDING, 0, "ERROR", "muted", 0.85, bold=True)
            for index, name in enumerate(SET_NAMES, 1):
                write(PADDING, index, name, name)
            if self._hides_test:
                write(self.width() - PADDING - text_width(HIDDEN, 0.92), 3, HIDDEN, "muted", 0.92)
            names = SET_NAMES[:TEST] if self._hides_test else SET_NAMES
            left = PADDING + 68
            width = (self.width() - left - PADDING) / max(len(self.columns), 2)
            for at, one in enumerate(self.columns, 1):
                cells = [(one.title, one.color or "muted", 0.85, False)]
                cells += [(one.cells.get(name, "–"), one.color or name, 1.0, not one.color) for name in names]
                for index, (text, color, scale, bold) in enumerate(cells):
                    scale *= max(min(1, (width - 7) / text_width(text, scale, bold)), 0.7)
                    text = elided(text, width + 4, scale, bold)
                    write(left + at * width - text_width(text, scale, bold), index, text, color, scale, bold)
