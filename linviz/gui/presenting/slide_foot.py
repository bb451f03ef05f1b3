"""The footer of a slide: the step's controls, the errors, the verdict and the objective."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from linviz.controls.errors import VERDICT_COLORS
from linviz.gui.engine import RefreshTask
from linviz.gui.panels.controls import ControlList
from linviz.gui.panels.fading import Fader
from linviz.gui.panels.model.errors import held_out_seconds
from linviz.gui.panels.model.formula import Formula
from linviz.gui.session import Session
from linviz.gui.widgets import Label, row, set_shown
from linviz.scene.tables.table import SET_NAMES
from linviz.views.view import Context

WHOSE = "ink"
"""Like the sets, the column that says whose the errors are is known by its color."""
VERDICT_WIDTH = 112
"""Fixed, so that the sliders beside the verdict keep their length."""


class SlideFoot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.knobs, self.formula, errors = ControlList(session, in_a_row=True), Formula(session), QGridLayout()
        self.errors = {name: (Label(), Label(role="strong")) for name in (WHOSE, *SET_NAMES)}
        for at, pair in enumerate(self.errors.values()):
            for line, one in enumerate(pair):
                errors.addWidget(one, line, at, Qt.AlignmentFlag.AlignCenter)
        errors.setVerticalSpacing(0)
        self.verdict = Label(role="strong", wraps=True)
        errors.addWidget(self.verdict, 0, len(self.errors), 2, 1)
        self._fader = Fader(self, *(value for _, value in self.errors.values()))
        self._verdict_fader = Fader(self, self.verdict)
        self._grid, self._box = errors, row(self.knobs, errors, self.formula)
        self._box.setAlignment(errors, Qt.AlignmentFlag.AlignVCenter)
        self._box.setStretch(0, 5)
        self._box.setStretch(2, 4)
        self.setLayout(self._box)

    def set_zoom(self, zoom: float) -> None:
        self._grid.setHorizontalSpacing(round(13 * zoom))
        self._box.setSpacing(round(24 * zoom))
        self._box.setContentsMargins(*(round(margin * zoom) for margin in (16, 1, 13, 7)))
        self.verdict.setFixedWidth(round(VERDICT_WIDTH * zoom))
        self.formula.set_line_height(round(42 * zoom))

    @property
    def parts(self) -> list[RefreshTask]:
        judging = (
            RefreshTask(one, held_out_seconds(self._session)) for one in (self._refresh_errors, self._refresh_verdict)
        )
        return [RefreshTask(self._refresh_knobs), *judging, RefreshTask(self.formula.refresh)]

    def _refresh_knobs(self, context: Context) -> None:
        slide = self._session.slide
        self.knobs.show_controls(slide.knobs, context)
        set_shown(self.formula, slide.objective)
        for name, pair in self.errors.items():
            for one in pair:
                self._color(one, name)

    def _color(self, text: QLabel, color: str) -> None:
        if text.styleSheet() != (style := f"QLabel:enabled {{ color: {self._session.theme.colors[color]} }}"):
            text.setStyleSheet(style)

    def _refresh_errors(self, context: Context) -> None:
        with self._fader.refreshing():
            errors = self._session.slide.errors | self._session.slide.cross_validated
        if whose := self._session.slide.whose_errors:
            errors[WHOSE] = "errors of", whose
        for name, pair in self.errors.items():
            for one, text in zip(pair, errors.get(name, ("", "")), strict=True):
                one.setText(text)
                set_shown(one, text)

    def _refresh_verdict(self, context: Context) -> None:
        slide = self._session.slide
        set_shown(self.verdict, slide.is_judged)
        with self._verdict_fader.refreshing():
            verdict = slide.verdict
        self.verdict.setText(verdict.headline if verdict else "")
        self._color(self.verdict, VERDICT_COLORS[verdict.tone if verdict else "neutral"])
