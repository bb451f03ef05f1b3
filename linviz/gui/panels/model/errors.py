"""The verdict on the fit, and its training and held-out errors as two bars."""

import html
import math
from collections.abc import Iterator
from contextlib import suppress

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF, QTextDocument
from PySide6.QtWidgets import QWidget

from linviz.analysis.evaluation.verdict import Verdict
from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.controls.errors import GUESSING, HELD_OUT, VERDICT_COLORS, ErrorSummary, error_summary
from linviz.gui.engine import SMALL_VIEW_SECONDS, SPARE_SECONDS
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.panels.fading import FADED, Fader
from linviz.gui.session import Session
from linviz.gui.widgets import set_shown, tip
from linviz.gui.written import Written
from linviz.scene.sources import is_supervised
from linviz.scene.tables.table import TEST
from linviz.views.parts.held_out import verdict_on
from linviz.views.parts.tuning import shows_error_curve
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

LINE, THICKNESS, GAP = 17, 7, 3
PITCH = LINE + THICKNESS + GAP
BELOW, LOW_WINDOW = 7, 600
"""The room above the rule that sets the bars apart from the controls. A low window cannot spare it."""
BARS = ("train", HELD_OUT, GUESSING)
SMALL = 0.85
GUESSING_AT = 0.7
"""The baseline's bar takes this fraction of the width, which fixes the scale for the other bars."""
SENTENCE_LINES, SENTENCE_SIZE = 3, 0.95
HIDDEN_VERDICT = Verdict("No verdict yet", "it comes with the answer")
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
    """The budget for the held-out error. It is larger if the error curve is shown, which computes it anyway."""
    return SMALL_VIEW_SECONDS if shows_error_curve(session.scene) else SPARE_SECONDS


def available_verdict(context: Context) -> Verdict:
    """The verdict. It considers only the main setting during a drag, or while the other curves are pending."""
    verdict = None
    try:
        verdict = verdict_on(context, with_other_knobs=False)
        return verdict if context.is_fit_changing else verdict_on(context)
    except Pending as pending:
        pending.delay = 2  # after the fit and the plots' first pictures
        if verdict is None:
            raise
        pending.is_optional = True
        return verdict


class VerdictLine(QWidget):
    """It keeps its height whatever it says, so that the controls under it stay put."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Verdict")
        self.verdict = Verdict("No verdict yet", "it is being computed")
        self._session, self._fader = session, Fader(self, self)
        self._text = QTextDocument(self, documentMargin=0)
        self._text.setDefaultFont(plot_font(SENTENCE_SIZE))
        self._text.setPlainText("\n" * (SENTENCE_LINES - 1))
        self.setFixedHeight(math.ceil(self._text.size().height()))

    def refresh(self, context: Context) -> None:
        slide = self._session.slide
        set_shown(self, is_shown := is_supervised(context.scene.task) and slide.step.verdict)
        if not is_shown:
            return
        with self._fader.refreshing():
            try:
                verdict = HIDDEN_VERDICT if slide.is_open_question else available_verdict(context)
            except Refusal as refusal:
                verdict = Verdict("No verdict", str(refusal).rstrip("."))
        if verdict != self.verdict:
            self.verdict = verdict
            self.setAccessibleDescription(verdict.sentence)
            self.setToolTip(tip(verdict.sentence) + tip(VERDICT_HELP))
            self.update()

    @property
    def written(self) -> list[Written]:
        font, corner = plot_font(SENTENCE_SIZE, bold=True), Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        return [Written(self.verdict.headline, font, QRectF(self.rect()), corner, wraps=True)]

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, (headline, reason, tone) = self._session.theme, self.verdict
        reason = reason.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
        opening = f'<b style="color: {theme.text_color(VERDICT_COLORS[tone]).name()}">{html.escape(headline)}:</b>'
        rest = f'<span style="color: {theme.text_color("ink").name()}">{html.escape(displayed(reason))}.</span>'
        self._text.setHtml(f"{opening} {rest}")
        self._text.setTextWidth(self.width())
        with QPainter(self) as painter:
            painter.setOpacity(1.0 if self.isEnabled() else FADED)
            self._text.drawContents(painter)


class ErrorBars(QWidget):
    """Painted rather than laid out, because it changes with every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Errors")
        self.summary = ErrorSummary(lack="computing…")
        self._session, self._fader = session, Fader(self, self)
        self._has_test = False
        self.setToolTip(tip(BARS_HELP))

    def refresh(self, context: Context) -> None:
        set_shown(self, is_supervised(context.scene.task))
        if not is_supervised(context.scene.task):
            return
        self._has_test = bool((context.scene.data.table.sets.values == TEST).any())
        below = BELOW if self.window().height() > LOW_WINDOW else 0
        self.setFixedHeight((1 + self._has_test) * LINE + len(BARS) * PITCH + below)
        summary = ErrorSummary()
        with self._fader.refreshing(), suppress(Refusal):  # the verdict's line says why
            summary = error_summary(context)
        if summary != self.summary:
            self.setAccessibleDescription("; ".join(f"{name} {line.text}" for name, line in summary.lines.items()))
            self.setToolTip(tip(summary.note) + tip(BARS_HELP))
            self.summary = summary
            self.update()

    @property
    def written(self) -> list[Written]:
        return [written for written, _ in self._texts()]

    def _tops(self) -> dict[str, float]:
        return {name: LINE + index * PITCH for index, name in enumerate(BARS + ("test",) * self._has_test)}

    def _texts(self) -> Iterator[tuple[Written, str]]:

        def text(end: float, top: float, words: str, size: float = 1.0, bold: bool = False) -> Written:
            """Text right-aligned at `end`, or left-aligned if `end` is 0."""
            start = QPointF(end and end - text_width(words, size, bold), top + LINE - 4)
            return Written.at_baseline(words, plot_font(size, bold), start)

        summary, width = self.summary, float(self.width())
        values = [text_width(line.text, bold=True) for line in summary.lines.values()]
        aside_end = width - max([*values, text_width(summary.measure, SMALL), 44.0]) - 10
        method = "validation rows" if summary.method == "validation" else summary.method
        method = elided(method, aside_end - text_width(summary.second_measure, SMALL) - 4, SMALL)
        for end, words in ((0, method), (aside_end, summary.second_measure), (width, summary.measure)):
            yield text(end, 0, words, SMALL), "muted"
        for name, top in self._tops().items():
            yield text(0, top, name), COLORS[name]
            if line := summary.lines.get(name):
                yield text(aside_end, top, line.aside, 0.92), "muted"
                yield text(width, top, line.text, bold=name != GUESSING), COLORS[name]
            elif name == "test" and not self._session.scene.display.test_revealed:
                yield text(width, top, "hidden until you press T", 0.92), "muted"
            else:
                yield text(width, top, summary.lack, 0.92), "muted"

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() else FADED)
            for written, color in self._texts():
                painter.setFont(written.font)
                painter.setPen(self._session.theme.text_color(color))
                painter.drawText(written.box, written.alignment | Qt.TextFlag.TextDontClip, written.text)
            tops = self._tops()
            for name in BARS:
                self._paint_bar(painter, QRectF(0, tops[name] + LINE, self.width(), THICKNESS), name)
            painter.fillRect(0, self.height() - 1, self.width(), 1, self._session.theme.color("faint"))

    def _paint_bar(self, painter: QPainter, track: QRectF, name: str) -> None:
        """No track is drawn, or it would look like a slider. One that outruns the panel ends in an arrowhead."""
        theme, lines = self._session.theme, self.summary.lines
        painter.setPen(Qt.PenStyle.NoPen)
        guess = lines[GUESSING].size if GUESSING in lines else 0.0
        if not 0 < guess < math.inf:
            return
        share = GUESSING_AT * lines[name].size / guess if name in lines else 0.0
        painter.setBrush(theme.color("faint" if name == GUESSING else COLORS[name]))
        if share <= 1:
            painter.drawRect(QRectF(0, track.top(), max(share * track.width(), 1), THICKNESS))
        else:
            neck, middle = track.right() - 12, track.center().y()
            painter.drawRect(track.adjusted(0, 0, -11, 0))
            corners = (neck, track.top() - GAP), (track.right(), middle), (neck, track.bottom() + GAP)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
