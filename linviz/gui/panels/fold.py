"""The collapsible “More” section of a panel."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, column, holder, set_shown

MARK = "●"


class Fold(QWidget):
    """While collapsed, it shows a mark and lists the settings inside that are not at their defaults."""

    def __init__(self, session: Session, name: str, help: str, inside: QLayout) -> None:
        super().__init__()
        self.button = button("", self._show, help, "fold", name=name)
        self.button.setCheckable(True)
        self.button.clicked.connect(session.touch)
        self.body, self.changes = holder(inside), Label(role="muted", wraps=True)
        self.setLayout(column(self.button, self.changes, self.body, spacing=3))
        self._show()

    @property
    def is_open(self) -> bool:
        return self.button.isChecked()

    def show_changes(self, changes: Sequence[str]) -> None:
        self.changes.setText(" · ".join(changes))
        self._show()

    def _show(self) -> None:
        mark = f" {MARK}" if self.changes.text() else ""
        self.button.setText(f"{'▾' if self.is_open else '▸'} More{mark}")
        set_shown(self.body, self.is_open)
        set_shown(self.changes, mark and not self.is_open)
