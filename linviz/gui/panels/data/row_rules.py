"""Which rows are kept, and which are the test rows: one button, and the popup where the rules are made."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from linviz.base.notices import Refusal
from linviz.base.numbers import count_of
from linviz.controls.rules import clause, comparisons_for, joined, values_for
from linviz.gui.popup import Popup
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Label, Remark, button, column, heading, row, set_shown, tip
from linviz.scene.exclusion import keep_only, kept_table, toggle_rows
from linviz.scene.formulas.syntax import Mistake
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised, set_test_where, set_where, take_all_back

POPUP_WIDTH = 400
HELP = "Keep rows by a rule or from the selection, or hold out test rows by a rule. Excluded rows stay in sight."


class RuleEditor(QWidget):
    """Three lists write a condition into a line that can also be typed in. A mistake changes nothing."""

    def __init__(self, session: Session, title: str, example: str, edit: Callable[[Scene, str], Scene]) -> None:
        super().__init__()
        self._session, self._edit = session, edit
        self._rule: str | None = None
        self._earlier, self._joint = "", "&"
        """The part of the rule that the lists leave alone, and what joins their condition to it."""
        self._name, self._comparison, self._value = "", "==", ""
        self.columns, self.comparisons = Choice(f"{title}: column"), Choice(f"{title}: comparison")
        self.values = Choice(f"{title}: value")
        self.columns.setPlaceholderText("column")
        self.values.setPlaceholderText("value")
        self.comparisons.setFixedWidth(96)
        self.columns.picked.connect(self._pick_column)
        self.comparisons.picked.connect(lambda sign: self._pick(sign, self._value))
        self.values.picked.connect(lambda value: self._pick(self._comparison, value))
        self.line = QLineEdit(placeholderText=f"or type a rule, as in {example}")
        self.line.setAccessibleName(title)
        self.line.editingFinished.connect(self._finish_typing)
        self.mistake = Remark("strong")
        self._links = [
            button("and…", partial(self._extend, "&"), "Add a condition that must hold too.", "link"),
            button("or…", partial(self._extend, "|"), "Add a condition that may hold instead.", "link"),
            button("Clear", partial(self._replace, ""), "No rule.", "link"),
        ]
        lists = row(self.columns, self.comparisons, self.values, spacing=4)
        self.setLayout(column(row(heading(title), None, *self._links), lists, self.line, self.mistake, spacing=4))

    def show_rule(self, rule: str) -> None:
        table = self._session.scene.data.table
        if rule != self._rule or (self._name and self._name not in table.by_name):  # undone, or another table
            self._rule, self._name = rule, ""
            self._start_condition(rule, "&")
            self.line.setText(rule)
            self.mistake.setText("")
        self.columns.offer([(one.name, one.name) for one in table.columns if not one.is_empty], self._name)
        cells = table.by_name.get(self._name) if self._name else None
        self.comparisons.offer(comparisons_for(cells), self._comparison)
        self.values.offer(values_for(cells) if cells else [], self._value)
        for widget in (self.comparisons, self.values):
            widget.setEnabled(bool(cells))
        for link in self._links:
            set_shown(link, rule)

    def _start_condition(self, earlier: str, joint: str) -> None:
        self._earlier, self._joint, self._name, self._comparison, self._value = earlier, joint, "", "==", ""

    def _extend(self, joint: str) -> None:
        self._start_condition(self._rule or "", joint)
        self.show_rule(self._rule or "")
        self.columns.showPopup()

    def _pick_column(self, name: str) -> None:
        self._name, self._value = name, ""
        self._comparison = comparisons_for(self._session.scene.data.table[name])[0][0]
        self.show_rule(self._rule or "")

    def _pick(self, comparison: str, value: str) -> None:
        self._comparison, self._value = comparison, value
        if value:
            self._try(joined(self._earlier, self._joint, clause(self._name, comparison, value)))

    def _finish_typing(self) -> None:
        if self.line.isModified():
            self._replace(self.line.text().strip())

    def _replace(self, rule: str) -> None:
        if self._try(rule):
            self._start_condition(rule, "&")
            self.show_rule(rule)

    def _try(self, rule: str) -> bool:
        self.line.setText(rule)
        try:
            scene = self._edit(self._session.scene, rule)
        except Refusal as refusal:
            self.mistake.setText(f"{refusal} Nothing has changed.")
            if isinstance(refusal, Mistake):
                self.line.setSelection(refusal.span[0], refusal.span[1] - refusal.span[0])
            return False
        self._rule = rule
        self.mistake.setText("")
        self._session.edit(lambda _: scene)
        return True


class RowsPopup(Popup):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.where = RuleEditor(session, "Keep rows where", 'age < 60 & sex == "F"', set_where)
        self.test_where = RuleEditor(session, "Test rows where", "year == 2005", set_test_where)
        self.keep = button("Keep only these", lambda: session.edit_selection(keep_only))
        self.toggle = button("Leave out or take back", lambda: session.edit_selection(toggle_rows), "Key: X")
        self.selected, self.outcome = heading(""), Label(role="muted")
        self.take_back = button("Take all back", partial(session.edit, take_all_back), role="link")
        by_hand = column(self.selected, row(self.keep, self.toggle), spacing=4)
        box = column(self.where, by_hand, self.test_where, row(self.outcome, None, self.take_back), spacing=14)
        self.where.setFixedWidth(POPUP_WIDTH)
        self.fill(box)

    def show_scene(self, scene: Scene) -> None:
        data, selected = scene.data, len(self._session.focus.selection)
        self.where.show_rule(data.where)
        self.test_where.show_rule(data.split.test_where)
        set_shown(self.test_where, is_supervised(scene.task))
        self.selected.setText(count_of(selected, "selected row").upper())
        for widget in (self.keep, self.toggle):
            widget.setEnabled(bool(selected))
        excluded = len(data.table) - len(kept_table(data))
        self.outcome.setText(f"{len(kept_table(data)):,} kept, {excluded:,} excluded")
        set_shown(self.take_back, data.where or data.left_out)


class RowsButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__(autoDefault=False)
        self.setAccessibleName("Choose rows")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._session = session
        self.popup: RowsPopup | None = None
        self.clicked.connect(self._open)

    def show_scene(self, scene: Scene) -> None:
        data = scene.data
        kept, total = len(kept_table(data)), len(data.table)
        self.setText("Rows: all…" if kept == total else f"Rows: {kept:,} of {total:,}…")
        rules = (("Kept", data.where), ("Test rows", data.split.test_where))
        self.setToolTip(tip(" ".join(f"{name}: {rule}." for name, rule in rules if rule) or HELP))
        if self.popup and self.popup.isVisible():
            self.popup.show_scene(scene)

    def _open(self) -> None:
        self.popup = popup = self.popup or RowsPopup(self, self._session)
        popup.show_scene(self._session.scene)
        popup.open_under(self)
