"""The rows as an editable table, whose selection is the plot's."""

import csv
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    Qt,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QDockWidget, QTableView

from linviz.analysis.numbers import count_of
from linviz.core.arrays import Mask
from linviz.core.notices import Refusal
from linviz.files.reading import parse_cell
from linviz.gui.session import Session
from linviz.gui.widgets import Index, button, column, holder, label, row
from linviz.scene.points import edit_table, remove_points, with_label
from linviz.scene.scene import Scene
from linviz.scene.splits import SPELLINGS
from linviz.scene.table import SET_NAMES, TEST, Table
from linviz.views.view import Context

MOST_RANGES = 2000
MOST_PASTED = 2000
AS_NEW_TABLE = "To paste a new table, click a plot first."
Keys = QKeySequence.StandardKey
Role = Qt.ItemDataRole


def with_typed_cells(scene: Scene, top: int, left: int, lines: Sequence[Sequence[str]]) -> Scene:
    """A column at a time, since each change copies all of it."""
    table = scene.data.table
    for offset in range(max(map(len, lines), default=0)):
        texts = {at: cells[offset].strip() for at, cells in enumerate(lines, top) if offset < len(cells)}
        rows = np.zeros(len(table), dtype=bool)
        rows[list(texts)] = True
        if left + offset:
            table = _with_values(table, table.columns[left + offset - 1].name, rows, texts.values())
        else:
            table = _with_sets(table, rows, texts.values())
    return edit_table(scene, table)


def _with_values(table: Table, name: str, rows: Mask, texts: Iterable[str]) -> Table:
    values = []
    for text in texts:
        if table[name].kind == "text" and text:
            table, value = with_label(table, name, text)
        else:
            value = parse_cell(table[name], text)
        values.append(value)
    return table.with_cells(rows, {name: np.array(values)})


def _with_sets(table: Table, rows: Mask, texts: Collection[str]) -> Table:
    if not all(text.lower() in SPELLINGS for text in texts):
        raise Refusal("A row's set is train, validation or test.")
    sets = table.sets.values.copy()
    sets[rows] = [SPELLINGS[text.lower()] for text in texts]
    return table.with_sets(sets)


class Rows(QAbstractTableModel):
    """The first column is each row's set."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.scene, self._session = session.scene, session

    def show_scene(self, scene: Scene) -> bool:
        """Whether the rows were replaced, which loses the selection."""
        old, new = self.scene.data.table, scene.data.table
        if old.ids.digest != new.ids.digest or old.by_name.keys() != new.by_name.keys():
            self.beginResetModel()
            self.scene = scene
            self.endResetModel()
            return True
        is_same = old == new and scene.display.test_revealed == self.scene.display.test_revealed
        self.scene = scene
        if len(new) and not is_same:
            self.dataChanged.emit(self.index(0, 0), self.index(len(new) - 1, len(new.columns)))
        return False

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.scene.data.table)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.scene.data.table.columns) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1)
        return self.scene.data.table.columns[section - 1].name if section else "set"

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        shown = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return shown if self._is_hidden(index) else shown | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        table = self.scene.data.table
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if not index.column():
            return SET_NAMES[int(table.sets.values[index.row()])]
        cells = table.columns[index.column() - 1]
        value = cells.values[index.row()]
        is_long = role == Role.DisplayRole and cells.kind == "number" and len(cells.text(value)) > 14
        return "hidden" if self._is_hidden(index) else f"{value:.6g}" if is_long else cells.text(value)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self._session.edit(lambda scene: with_typed_cells(scene, index.row(), index.column(), [[str(value)]]))
        return True

    def paste(self, corner: Index, text: str) -> None:
        """Cells from a spreadsheet, all or none of them."""

        def edit(scene: Scene) -> Scene:
            too_much = Refusal(f"Up to {MOST_PASTED:,} cells can be pasted here. {AS_NEW_TABLE}")
            if len(text) > csv.field_size_limit():
                raise too_much
            lines = list(csv.reader(text.splitlines(), delimiter="\t"))
            if sum(map(len, lines)) > MOST_PASTED:
                raise too_much
            for row_at, cells in enumerate(lines, corner.row()):
                for column_at in range(corner.column(), corner.column() + len(cells)):
                    if not self.flags(self.index(row_at, column_at)) & Qt.ItemFlag.ItemIsEditable:
                        raise Refusal(f"The cells would reach past the table, or into a hidden row. {AS_NEW_TABLE}")
            return with_typed_cells(scene, corner.row(), corner.column(), lines)

        self._session.edit(edit)

    def _is_hidden(self, index: Index) -> bool:
        is_test = self.scene.data.table.sets.values[index.row()] == TEST
        return bool(index.column() and is_test and not self.scene.display.test_revealed)


class Cells(QTableView):
    """Takes the keys that mean something else in a spreadsheet than in the rest of the window."""

    def __init__(self, session: Session, rows: Rows) -> None:
        super().__init__()
        self._session, self._rows = session, rows

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._wants(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(Keys.Paste):
            self._rows.paste(self.currentIndex(), QGuiApplication.clipboard().text())
        else:
            super().keyPressEvent(event)
            if event.matches(Keys.Copy):
                self._session.said.emit("The cell is on the clipboard. The Edit menu copies its whole row.")

    def _wants(self, event: QKeyEvent) -> bool:
        """With one row selected, Copy takes the current cell."""
        scrolls = event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown) and self._session.work.lesson is None
        copies_a_cell = event.matches(Keys.Copy) and len(self._session.focus.selection) == 1
        return scrolls or (self.currentIndex().isValid() and (event.matches(Keys.Paste) or copies_a_cell))


class DataTable(QDockWidget):
    def __init__(self, session: Session) -> None:
        super().__init__("Data table")
        self._session, self.rows = session, Rows(session)
        self._selected: frozenset[int] = frozenset()
        self._is_following = False
        self.view = Cells(session, self.rows)
        self.view.setAccessibleName("Data table")
        self.view.setTabKeyNavigation(False)
        self.view.setModel(self.rows)
        # Or else each heading would ask every selected row whether its column is selected.
        self.view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.rows, self))
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.verticalHeader().setDefaultSectionSize(22)
        self.view.selectionModel().selectionChanged.connect(self._select)
        self.count = label(role="muted")
        self.add, self.remove = button("Add a row", self._add), button("Delete the selected rows", self._remove)
        box = column(self.view, row(self.add, self.remove, None, self.count))
        box.setContentsMargins(8, 0, 8, 6)
        self.setWidget(holder(box))
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)

    def refresh(self, context: Context) -> None:
        table = context.scene.data.table
        self._is_following = True
        if self.rows.show_scene(context.scene) or context.selection != self._selected:
            self._selected, selection = context.selection, QItemSelection()
            edges = np.flatnonzero(np.diff(table.rows_with(context.selection), prepend=False, append=False))
            for first, end in edges.reshape(-1, 2)[:MOST_RANGES].tolist():
                selection.select(self.rows.index(first, 0), self.rows.index(end - 1, len(table.columns)))
            self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if len(edges):
                self.view.updateGeometries()  # a new row is not yet within the scroll bar's reach
                self.view.scrollTo(self.rows.index(int(edges[0]), 0))
        self._is_following = False
        self.remove.setEnabled(bool(context.selection))
        self.count.setText(
            f"{count_of(len(table), 'row')}, {len(context.selection):,} selected. The file is unchanged."
        )

    def _select(self) -> None:
        if not self._is_following:
            ids, selection = self.rows.scene.data.table.ids.values, self.view.selectionModel().selection()
            spans = (ids[selection.at(at).top() : selection.at(at).bottom() + 1] for at in range(selection.count()))
            self._selected = frozenset(row_id for span in spans for row_id in span.astype(int).tolist())
            self._session.set_focus(selection=self._selected)

    def _add(self) -> None:
        data = self._session.scene.data
        empty = {data.table.columns[0].name: np.array([np.nan])}
        table = data.table.with_rows(empty, self._session.focus.row_set, first_id=len(data.unedited))
        self._session.edit(lambda scene: edit_table(scene, table))
        self._session.set_focus(selection=frozenset([int(table.ids.values[-1])]))

    def _remove(self) -> None:
        self._session.edit(lambda scene: remove_points(scene, self._session.focus.selection))
