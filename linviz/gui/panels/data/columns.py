"""An opened table's target, terms and point names."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from linviz.base.numbers import count_of
from linviz.controls.term_menu import target_entries
from linviz.gui.fonts import elided
from linviz.gui.panels.data.formula_line import FormulaLine
from linviz.gui.panels.data.term_list import ROWS_SHOWN, TermList, show_menu
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Label, button, caption, column, heading, holder, row, set_shown
from linviz.scene.scene import Scene
from linviz.scene.terms import terms_of

TARGET_PIXELS = 118
SEARCHED_FROM = 2 * ROWS_SHOWN
"""A search box appears for more terms than this."""


class ColumnSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.list, self.formula = session, TermList(session), FormulaLine(session)
        self._shown: object = None
        self._table: object = None
        self.target = button("", self._toggle_gallery, "The column to predict. Click to see all the columns.", "opener")
        self.target.setAccessibleName("Target")
        self.target.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.form = button("ƒ", self._offer_forms, "Predict its log, its square root, or whether it is above a value.")
        self.form.setAccessibleName("Form of the target")
        self.form.setFixedWidth(28)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the terms")
        self.search.textChanged.connect(lambda: self.show_scene(session.scene))
        self.count, rows = Label(), self.list.rows
        every = button("all", lambda: rows.tick(rows.terms, True), "Use all those listed.", "link")
        none = button("none", lambda: rows.tick(rows.terms, False), "Use none of them.", "link")
        self.names = Choice("Point names", "A text column that names the points; where they are many, on hover.")
        self.names.picked.connect(self._name_points)
        target_row = row(self.target, self.form, spacing=4)
        target_row.setStretch(0, 1)
        self._target_row = holder(column(heading("Target"), target_row, spacing=3))
        self.names_row = holder(row(Label("Names"), self.names))
        terms = (row(self.count, None, every, none, spacing=3), self.search, self.list)
        self.setLayout(column(self._target_row, *terms, self.formula, self.formula.explanation))

    def show_scene(self, scene: Scene) -> None:
        table, columns = scene.data.unedited, scene.columns
        if self._table != table.columns:
            self._table = table.columns
            self.list.forget()
            self.search.clear()
        wanted = self.search.text().casefold()
        if self._shown == (shown := (table, columns, scene.settings, wanted, scene.data.split.column)):
            return
        self._shown = shown
        self.target.setText(caption(elided(columns.target or "", TARGET_PIXELS, bold=True)))
        self.list.show_scene(scene, wanted)
        self.formula.show_scene(scene)
        self.count.setText(count_of(len(terms_of(scene)), "term"))
        usable = [one for one in table.columns if not one.is_empty and one.name != scene.data.split.column]
        texts = [(one.name, one.name) for one in usable if one.kind == "text"]
        self.names.offer([(None, "None"), *texts], columns.label)
        has_forms = columns.target and table[columns.target].kind == "number"
        set_shown(self._target_row, columns.target)
        set_shown(self.form, has_forms and (scene.task == "regression" or columns.response))
        set_shown(self.search, wanted or len(self.list.listed) > SEARCHED_FROM)

    def _toggle_gallery(self) -> None:
        self._session.set_focus(is_choosing_target=not self._session.focus.is_choosing_target)

    def _offer_forms(self) -> None:
        corner = self.form.mapToGlobal(self.form.rect().bottomLeft())
        show_menu(target_entries(self._session.scene), self._session, self, corner)

    def _name_points(self, name: str | None) -> None:
        self._session.edit(lambda scene: replace(scene, columns=replace(scene.columns, label=name)))
