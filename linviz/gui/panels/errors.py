"""The verdict on the fit, and its training and held-out errors as two bars."""

import html
import math
from contextlib import suppress

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF, QTextDocument
from PySide6.QtWidgets import QWidget

from linviz.analysis.evaluation.verdict import Verdict
from linviz.controls.errors import GUESSING, HELD_OUT, ErrorSummary, error_summary
from linviz.core.notices import Refusal
from linviz.core.text import displayed
from linviz.gui.engine import SMALL_VIEW_SECONDS, RefreshTask
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.panels.fading import FADED, Fader
from linviz.gui.session import Session
from linviz.gui.widgets import set_shown, tip
from linviz.scene.sources import is_supervised
from linviz.scene.table import TEST
from linviz.views.parts.held_out import verdict_on
from linviz.views.parts.tuning import shows_error_curve
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

SPARE_SECONDS = 0.002
"""Of a frame of a drag, for analyses that no plot needs. What takes longer goes to the worker."""
LINE, GAP = 17, 3
BARS = {"train": 9, HELD_OUT: 9, GUESSING: 3}
"""How thick each is."""
SMALL = 0.85
GUESSING_AT = 0.7
"""The share of the width at which guessing lies. That scale holds still as the knobs turn."""
SENTENCE_LINES = 3
KEPT_FOR_ANSWER = Verdict("No verdict yet", "it comes with the answer")
TONES = {"good": "test", "bad": "fit", "neutral": "ink"}
COLORS = {"train": "train", HELD_OUT: "validation", GUESSING: "muted", "test": "test"}
BARS_HELP = (
    "The training error says how well the fit remembers; the held-out error, how well it predicts rows that it never "
    "saw. It should end well short of guessing the mean, the commonest class or the classes' shares."
)
VERDICT_HELP = (
    "A setting is about right if its held-out error is within one standard error of the best on the error curve. "
    "Beyond that, it overfits on the flexible side of the best and underfits on the other."
)


def held_out_seconds(session: Session) -> float:
    """An error curve that is on show is computed anyway, so whoever asks first may take its time."""
    return SMALL_VIEW_SECONDS if shows_error_curve(session.scene) else SPARE_SECONDS


def verdict_at_hand(context: Context) -> Verdict:
    """On the first knob alone during a drag, and while the other knobs' curves are awaited."""
    verdict = None
    try:
        verdict = verdict_on(context, with_other_knobs=False)
        return verdict if context.in_gesture else verdict_on(context)
    except Pending as pending:
        pending.can_wait = True  # the plots come first
        if verdict is None:
            raise
        return verdict


class VerdictLine(QWidget):
    """It keeps its height whatever it says, so that the controls under it stay put."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Verdict")
        self.verdict = Verdict("", "")
        self._session, self._fader = session, Fader(self, self)
        self._text = QTextDocument(self, documentMargin=0)
        self._text.setDefaultFont(plot_font(0.95))
        self._text.setPlainText("\n" * (SENTENCE_LINES - 1))
        self.setFixedHeight(math.ceil(self._text.size().height()))

    @property
    def part(self) -> RefreshTask:
        return RefreshTask(self.refresh, held_out_seconds(self._session))

    def refresh(self, context: Context) -> None:
        slide = self._session.slide
        set_shown(self, is_shown := is_supervised(context.scene.task) and slide.step.verdict)
        if not is_shown:
            return
        with self._fader.refreshing():
            try:
                verdict = KEPT_FOR_ANSWER if slide.is_open_question else verdict_at_hand(context)
            except Refusal as refusal:
                verdict = Verdict("No verdict", str(refusal).rstrip("."))
        if verdict != self.verdict:
            self.verdict = verdict
            self.setAccessibleDescription(verdict.sentence)
            self.setToolTip(tip(verdict.sentence) + tip(VERDICT_HELP))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, (headline, reason, tone) = self._session.theme, self.verdict
        opening = f'<b style="color: {theme.text_color(TONES[tone]).name()}">{html.escape(headline)}:</b>'
        rest = f'<span style="color: {theme.text_color("ink").name()}">{html.escape(displayed(reason))}.</span>'
        self._text.setHtml(f"{opening} {rest}" if headline else "")
        self._text.setTextWidth(self.width())
        with QPainter(self) as painter:
            painter.setOpacity(1.0 if self.isEnabled() else FADED)
            painter.translate(0, max(self.height() - self._text.size().height(), 0) / 2)
            self._text.drawContents(painter)


class ErrorBars(QWidget):
    """Painted rather than laid out, because it changes with every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Errors")
        self.summary = ErrorSummary()
        self._session, self._fader = session, Fader(self, self)
        self._has_test = False
        self.setToolTip(tip(BARS_HELP))

    @property
    def part(self) -> RefreshTask:
        return RefreshTask(self.refresh, held_out_seconds(self._session))

    def refresh(self, context: Context) -> None:
        set_shown(self, is_supervised(context.scene.task))
        if not is_supervised(context.scene.task):
            return
        self._has_test = bool((context.scene.data.table.sets.values == TEST).any())
        self.setFixedHeight((4 + self._has_test) * LINE + sum(BARS.values()) + len(BARS) * GAP)
        summary = ErrorSummary()
        with self._fader.refreshing(), suppress(Refusal):  # the verdict's line says why
            summary = error_summary(context)
        if summary != self.summary:
            self.setAccessibleDescription("; ".join(f"{name} {line.text}" for name, line in summary.lines.items()))
            self.setToolTip(tip(summary.note) + tip(BARS_HELP))
            self.summary = summary
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        summary, theme, width = self.summary, self._session.theme, float(self.width())
        values = [text_width(line.text, bold=True) for line in summary.lines.values()]
        aside_end = width - max([*values, text_width(summary.measure, SMALL), 44.0]) - 10

        def write(x: float, top: float, text: str, color: str, size: float = 1.0, bold: bool = False) -> None:
            """From x on or, if that is not 0, up to it."""
            painter.setFont(plot_font(size, bold))
            painter.setPen(theme.text_color(color))
            painter.drawText(QPointF(x and x - text_width(text, size, bold), top + LINE - 4), text)

        def write_line(top: float, name: str, missing: str = "–") -> None:
            line, color = summary.lines.get(name), COLORS[name]
            write(0, top, name, color)
            if line:
                write(aside_end, top, line.aside, "muted", 0.92)
                write(width, top, line.text, color, bold=name != GUESSING)
            else:
                write(width, top, missing, "muted", 0.92)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() else FADED)
            method = "validation rows" if summary.method == "validation" else summary.method
            write(
                0, 0, elided(method, aside_end - text_width(summary.second_measure, SMALL) - 4, SMALL), "muted", SMALL
            )
            write(aside_end, 0, summary.second_measure, "muted", SMALL)
            write(width, 0, summary.measure, "muted", SMALL)
            top = float(LINE)
            for name, thickness in BARS.items():
                write_line(top, name)
                self._paint_bar(painter, QRectF(0, top + LINE, width, thickness), name)
                top += LINE + thickness + GAP
            if self._has_test:
                write_line(
                    top, "test", "–" if self._session.scene.display.test_revealed else "hidden until you press T"
                )

    def _paint_bar(self, painter: QPainter, track: QRectF, name: str) -> None:
        """One that outruns its track ends in an arrowhead."""
        theme, lines = self._session.theme, self.summary.lines
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("grid"))
        painter.drawRoundedRect(track, 2, 2)
        guess = lines[GUESSING].size if GUESSING in lines else 0.0
        if not 0 < guess < math.inf:
            return
        share = GUESSING_AT * lines[name].size / guess if name in lines else 0.0
        painter.setBrush(theme.color("truth" if name == GUESSING else COLORS[name]))
        if share <= 1:
            painter.drawRoundedRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), 2, 2)
        else:
            neck, middle = track.right() - 12, track.center().y()
            painter.drawRect(track.adjusted(0, 0, -11, 0))
            corners = (neck, track.top() - GAP), (track.right(), middle), (neck, track.bottom() + GAP)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
