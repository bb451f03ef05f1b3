"""Under the plots while presenting: the step's knobs, the errors and the objective."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from linviz.gui.engine import RefreshTask
from linviz.gui.panels.controls import ControlList
from linviz.gui.panels.fading import Fader
from linviz.gui.panels.formula import Formula
from linviz.gui.session import Session
from linviz.gui.widgets import label, row, set_shown
from linviz.scene.table import SET_NAMES
from linviz.views.view import Context


class SlideFoot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.knobs, self.formula, errors = ControlList(session, in_a_row=True), Formula(session), QGridLayout()
        self.errors = {name: (label(), label(role="strong")) for name in SET_NAMES}
        for at, pair in enumerate(self.errors.values()):
            for line, one in enumerate(pair):
                errors.addWidget(one, line, at, Qt.AlignmentFlag.AlignCenter)
        errors.setVerticalSpacing(0)
        self._fader = Fader(self, *(value for _, value in self.errors.values()))
        self._grid, self._box = errors, row(self.knobs, errors, self.formula)
        self._box.setAlignment(errors, Qt.AlignmentFlag.AlignVCenter)
        self._box.setStretch(0, 5)
        self._box.setStretch(2, 4)
        self.setLayout(self._box)

    def set_zoom(self, zoom: float) -> None:
        self._grid.setHorizontalSpacing(round(13 * zoom))
        self._box.setSpacing(round(24 * zoom))
        self._box.setContentsMargins(*(round(margin * zoom) for margin in (16, 1, 13, 7)))
        self.formula.set_line_height(round(42 * zoom))

    @property
    def parts(self) -> list[RefreshTask]:
        return [RefreshTask(self._refresh_knobs), RefreshTask(self._refresh_errors), RefreshTask(self.formula.refresh)]

    def _refresh_knobs(self, context: Context) -> None:
        slide = self._session.slide
        self.knobs.show_controls(slide.knobs, context)
        set_shown(self.formula, slide.objective)
        for name, pair in self.errors.items():
            for one in pair:
                if one.styleSheet() != (style := f"QLabel:enabled {{ color: {self._session.theme.colors[name]} }}"):
                    one.setStyleSheet(style)

    def _refresh_errors(self, context: Context) -> None:
        with self._fader.refreshing():
            errors = self._session.slide.errors
        for name, pair in self.errors.items():
            for one, text in zip(pair, errors.get(name, ("", "")), strict=True):
                one.setText(text)
                set_shown(one, text)
