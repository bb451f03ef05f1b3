"""The fitted equation: two lines of it, and all of it on a click."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from linviz.analysis.weights.equation import Equation, equation
from linviz.base.notices import Refusal
from linviz.gui.session import Session
from linviz.gui.widgets import Label, column, heading, row, set_shown, tip
from linviz.scene.sources import is_supervised
from linviz.views.staging import KEPT_BACK
from linviz.views.view import Context

FOLDED_LINES, FOLDED_TERMS = 2, 4
MOST_TERMS, MOST_LINES = 30, 12
"""The limits for the expanded equation. The coefficient table and the exports have every term."""


class FoldedEquation(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Equation")
        self.is_open = False
        self._session, self._can_open, self._width = session, False, 0
        self.title, self.hint, self.text = heading("Fit"), Label(role="muted"), Label(wraps=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(row(self.title, None, self.hint), self.text, spacing=3))

    def toggle(self) -> None:
        self.is_open = not self.is_open
        self._session.touch()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._can_open:
            self.toggle()

    def refresh(self, context: Context, width: int) -> None:
        self._width = width
        set_shown(self, has_equation := context.model.linear and is_supervised(context.scene.task))
        if not has_equation:
            return
        title = "Fit" if context.shows_the_fit else "By hand" if context.shows_attempt else "At this step"
        try:
            if context.hides_numbers:
                raise Refusal(KEPT_BACK)
            written = equation(context.request, context.source)
        except Refusal:  # the verdict's line and the plot say why
            return self._show(title, KEPT_BACK if context.hides_numbers else "There is no fit yet.", can_open=False)
        if written.terms_used < len(written.terms):
            title += f" · {written.terms_used:,} of {len(written.terms):,} terms"
        definitions = _first(list(written.definitions), "definitions")
        most = max(MOST_TERMS // len(written.sides), FOLDED_TERMS)
        whole = "\n".join([*_first(written.lines(most), "scores"), *definitions])
        can_open = not self._fits(whole)
        self._show(title, self._folded(written) if can_open and not self.is_open else whole, can_open)
        if can_open and not self.is_open and len(written.sides) > FOLDED_LINES:
            self.hint.setText(f"▸ all {len(written.sides):,} scores")

    def _show(self, title: str, text: str, can_open: bool) -> None:
        self.title.setText(title.upper())
        self.text.setText(text)
        self.hint.setText(("▾ fold" if self.is_open else "▸ all") if can_open else "")
        if can_open != self._can_open:
            self._can_open = can_open
            self.setCursor(Qt.CursorShape.PointingHandCursor if can_open else Qt.CursorShape.ArrowCursor)
            self.setToolTip(tip("A click shows the whole equation, or folds it again.") if can_open else "")
        if not self._session.is_in_gesture:  # a scroll bar would come or go, and the sliders change their length
            self.text.setFixedHeight(max(self._height_of(text) if self.is_open else 0, self._folded_height))

    def _folded(self, written: Equation) -> str:
        """The largest terms that two lines hold, or else the start of the first two scores."""
        for most in range(FOLDED_TERMS, 0, -1) if len(written.sides) == 1 else ():
            if self._fits(text := written.lines(most)[0]):
                return text
        metrics, lines = self.text.fontMetrics(), written.lines(FOLDED_TERMS)[:FOLDED_LINES]
        lines = lines if lines[1:] else lines[0].replace(" = ", " =\n", 1).split("\n")[:FOLDED_LINES]
        return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, self._width) for line in lines)

    @property
    def _folded_height(self) -> int:
        return self._height_of("\n".join("x" * FOLDED_LINES))

    def _height_of(self, text: str) -> int:
        room = QRect(0, 0, self._width, 0)
        return self.text.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()

    def _fits(self, text: str) -> bool:
        return self._height_of(text) <= self._folded_height


def _first(lines: list[str], noun: str) -> list[str]:
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[: MOST_LINES - 1], f"and {len(lines) - MOST_LINES + 1:,} more {noun}"]
