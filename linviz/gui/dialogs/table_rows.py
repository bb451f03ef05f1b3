"""The data table's Qt model: the rows in sorted order, with the fit's results for each."""

import csv
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt

from linviz.analysis.fitting.row_results import result_names
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.core.arrays import Indices, Mask, Vector
from linviz.gui.session import Session
from linviz.gui.widgets import Index
from linviz.jobs.requests import FitRequest
from linviz.reading import parse_cell
from linviz.scene.exclusion import EXCLUDED, SET_LABELS, excluded_rows, set_column, set_left_out
from linviz.scene.points import edit_table, with_label
from linviz.scene.scene import Scene
from linviz.scene.tables.own_cells import cell_behind
from linviz.scene.tables.split_column import SETS
from linviz.scene.tables.table import TEST, Column, Table, in_label_order
from linviz.views.parts.rows import in_sight

MOST_PASTED = 2000
AS_NEW_TABLE = "To paste a new table, click a plot first."
RESULT_DIGITS = 5
Role = Qt.ItemDataRole


def with_typed_cells(scene: Scene, rows: Indices, left: int, lines: Sequence[Sequence[str]]) -> Scene:
    """Write line i into row `rows[i]`. It works column by column, since each change copies a column."""
    table = scene.data.table
    for offset in range(max(map(len, lines), default=0)):
        placed = sorted(zip(rows.tolist(), lines, strict=False))
        texts = {at: cells[offset].strip() for at, cells in placed if offset < len(cells)}
        changed = np.zeros(len(table), dtype=bool)
        changed[list(texts)] = True
        if left + offset:
            table = _with_values(table, table.columns[left + offset - 1].name, changed, texts.values())
        else:
            scene = _with_sets(edit_table(scene, table), changed, texts.values())
            table = scene.data.table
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


def _with_sets(scene: Scene, rows: Mask, texts: Collection[str]) -> Scene:
    spellings, table = SETS | {SET_LABELS[EXCLUDED]: EXCLUDED}, scene.data.table
    if not all(text.lower() in spellings for text in texts):
        raise Refusal("A row's set is train, validation, test or excluded.")
    typed = table.sets.values.copy()
    typed[rows] = [spellings[text.lower()] for text in texts]
    scene = set_left_out(scene, np.where(rows, typed == EXCLUDED, table.rows_with(scene.data.left_out)))
    return edit_table(scene, table.with_sets(np.where(typed == EXCLUDED, table.sets.values, typed)))


def _sort_keys(cells: Column) -> Vector:
    """Rank text levels afresh, since those typed in later are stored last."""
    if cells.kind != "text" or cells.is_ordered:
        return cells.values
    ranks = {level: rank for rank, level in enumerate(in_label_order(map(str.casefold, cells.levels)))}
    by_code = np.array([*(ranks[level.casefold()] for level in cells.levels), np.nan])
    return by_code.take(np.nan_to_num(cells.values, nan=-1).astype(np.intp))


class Rows(QAbstractTableModel):
    """The first column is each row's set, and the last ones are the fit's results."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.scene, self._session = session.scene, session
        self.order = np.arange(len(self.scene.data.table))
        """For each displayed line, the index of its row in the table."""
        self.result_names = result_names(FitRequest.of(self.scene))
        self._results: tuple[Column, ...] = ()
        self._sorted_by: object = None

    @property
    def first_result(self) -> int:
        return len(self.scene.data.table.columns) + 1

    def show_scene(self, scene: Scene) -> bool:
        """Returns True if the model was reset, which clears the selection."""
        old, new, names = self.scene.data.table, scene.data.table, result_names(FitRequest.of(scene))
        if old.ids.digest != new.ids.digest or list(old.by_name) != list(new.by_name) or names != self.result_names:
            self.beginResetModel()
            self.scene, self.result_names, self._results = scene, names, ()
            self.order, self._sorted_by = np.arange(len(new)), None
            self.endResetModel()
            return True
        is_same = scene.data == self.scene.data and scene.display.test_revealed == self.scene.display.test_revealed
        self.scene = scene
        if not is_same:
            self._emit_data_changed()
        return False

    def show_results(self, results: tuple[Column, ...]) -> None:
        if results != self._results:
            self._results = results
            self._emit_data_changed()

    def sort_rows(self, section: int, *, descending: bool) -> bool:
        """Sort, and return True if the order changed. Section −1 unsorts. Empty and hidden cells go last."""
        table, cells = self.scene.data.table, self._column(section)
        if cells is None and section >= self.first_result:
            return False  # the fit is on its way
        sorted_by = cells and (cells, descending, table.sets, self.scene.display.test_revealed)
        if sorted_by == self._sorted_by:
            return False
        self._sorted_by, self.order = sorted_by, np.arange(len(table))
        if cells:
            # The place of a hidden row among the others would give its value away.
            keys = np.where(in_sight(self.scene, table.sets.values) | (section == 0), _sort_keys(cells), np.nan)
            self.order = np.argsort(-keys if descending else keys, kind="stable")
        self._emit_data_changed()
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, max(len(table) - 1, 0))
        return True

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.scene.data.table)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.first_result + len(self.result_names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            ids = self.scene.data.table.ids.values
            return f"{ids[self.order[section]] + 1:.0f}" if section < len(self.order) else None
        if section >= self.first_result:
            return self.result_names[section - self.first_result]
        return self.scene.data.table.columns[section - 1].name if section else "set"

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        shown = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_fixed = self._is_hidden(index) or index.column() >= self.first_result
        return shown if is_fixed else shown | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        is_result = index.column() >= self.first_result
        if role == Role.ForegroundRole and excluded_rows(self.scene.data)[self.order[index.row()]]:
            return self._session.theme.color("truth")
        if role == Role.ForegroundRole and is_result:
            return self._session.theme.text_color("fit")
        if (cells := self._column(index.column())) is None:
            return None
        row = self.order[index.row()]
        value, is_hidden = cells.values[row], self._is_hidden(index)
        own = None if is_hidden else cell_behind(cells, int(self.scene.data.table.ids.values[row]), value)
        if own and np.isnan(value) and role == Role.ForegroundRole:
            return self._session.theme.color("truth")
        if own and np.isnan(value) and role == Role.ToolTipRole:
            return f"This cell could not be read as a {cells.kind}, so it counts as missing."
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if not index.column():
            return SET_LABELS[int(value)]
        if is_hidden:
            return "hidden"
        if own:
            return own
        if cells.kind != "number" or np.isnan(value) or role == Role.EditRole:
            return cells.text(value)
        if is_result:
            return number(value, RESULT_DIGITS)
        return f"{value:.6g}" if len(cells.text(value)) > 14 else cells.text(value)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value == self.data(index, Role.EditRole):  # 4+ may be left as it is
            return True
        rows = self.order[index.row() : index.row() + 1]
        self._session.edit(lambda scene: with_typed_cells(scene, rows, index.column(), [[str(value)]]))
        return True

    def paste(self, corner: Index, text: str) -> None:
        """Paste cells from a spreadsheet: either all of them or, on a refusal, none."""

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
            return with_typed_cells(scene, self.order[corner.row() :][: len(lines)], corner.column(), lines)

        self._session.edit(edit)

    def _column(self, section: int) -> Column | None:
        table = self.scene.data.table
        if section >= self.first_result:
            return (
                self._results[section - self.first_result] if section - self.first_result < len(self._results) else None
            )
        return None if section < 0 else table.columns[section - 1] if section else set_column(self.scene.data)

    def _is_hidden(self, index: Index) -> bool:
        is_test = self.scene.data.table.sets.values[self.order[index.row()]] == TEST
        return bool(index.column() and is_test and not self.scene.display.test_revealed)

    def _emit_data_changed(self) -> None:
        if self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
