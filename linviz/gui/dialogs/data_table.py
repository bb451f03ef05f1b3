"""The rows as an editable table, whose selection is the plot's."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    Qt,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QDockWidget, QTableView

from linviz.analysis.fitting.row_results import row_results
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of
from linviz.gui.dialogs.table_rows import Rows
from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, column, holder, row, tip
from linviz.scene.exclusion import toggle_rows
from linviz.scene.points import edit_table, remove_points
from linviz.scene.tables.table import Column
from linviz.views.view import Context

MOST_RANGES = 2000
Keys = QKeySequence.StandardKey


class Cells(QTableView):
    """A table view that overrides the window's shortcuts for Copy, Paste and paging."""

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
        self._is_syncing = False
        self.view = Cells(session, self.rows)
        self.view.setAccessibleName("Data table")
        self.view.setTabKeyNavigation(False)
        self.view.setModel(self.rows)
        # Or else each heading would ask every selected row whether its column is selected.
        self.view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.rows, self))
        self._header = header = self.view.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setToolTip(tip("Click to sort up, again to sort down, and once more for the file's order."))
        header.sortIndicatorChanged.connect(lambda: session.touch())
        self._headings: list[object] = []
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.verticalHeader().setDefaultSectionSize(22)
        self.view.selectionModel().selectionChanged.connect(self._select)
        self.count = Label(role="muted")
        remove, exclude = (partial(session.edit_selection, edit) for edit in (remove_points, toggle_rows))
        self.add, self.remove = button("Add a row", self._add), button("Delete the selected rows", remove)
        self.exclude = button("Leave out or take back", exclude, "The selected rows stay in the table.")
        box = column(self.view, row(self.add, self.remove, self.exclude, None, self.count), margins=(8, 0, 8, 6))
        self.setWidget(holder(box))
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)

    def refresh(self, context: Context) -> None:
        self._is_syncing = True
        were_replaced = self.rows.show_scene(context.scene)
        self._place_results()
        results: tuple[Column, ...] = ()
        try:
            with suppress(Refusal):  # the plot says why there is no fit
                results = row_results(context.request, context.scene.data.table)
        finally:  # while the worker is busy, the rows show without results
            self.rows.show_results(results)
            is_descending = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            have_moved = self.rows.sort_rows(self._header.sortIndicatorSection(), descending=is_descending)
            self._show_selection(context, is_stale=were_replaced or have_moved)
            self._is_syncing = False

    def _place_results(self) -> None:
        """Put the fit's results first, make room for each heading, and reset the sorting if the columns changed."""
        rows, header = self.rows, self._header
        headings = [rows.headerData(section, Qt.Orientation.Horizontal) for section in range(rows.columnCount())]
        if headings == self._headings and header.visualIndex(rows.first_result) == 1:
            return
        if headings != self._headings:
            self._headings = headings
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        results = range(rows.first_result, rows.columnCount())
        for place, section in enumerate([0, *results, *range(1, rows.first_result)]):
            header.moveSection(header.visualIndex(section), place)
            header.resizeSection(section, max(header.sectionSizeHint(section), header.defaultSectionSize()))

    def _show_selection(self, context: Context, *, is_stale: bool) -> None:
        table, is_new = context.scene.data.table, context.selection != self._selected
        if is_stale or is_new:
            self._selected, selection = context.selection, QItemSelection()
            lines = table.rows_with(context.selection)[self.rows.order]
            edges = np.flatnonzero(np.diff(lines, prepend=False, append=False))
            for first, end in edges.reshape(-1, 2)[:MOST_RANGES].tolist():
                selection.select(self.rows.index(first, 0), self.rows.index(end - 1, self.rows.columnCount() - 1))
            self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if len(edges) and is_new:
                self.view.updateGeometries()  # a new row is not yet within the scroll bar's reach
                self.view.scrollTo(self.rows.index(int(edges[0]), 0))
        for widget in (self.remove, self.exclude):
            widget.setEnabled(bool(context.selection))
        self.count.setText(
            f"{count_of(len(table), 'row')}, {len(context.selection):,} selected. The file is unchanged."
        )

    def _select(self) -> None:
        if not self._is_syncing:
            ids = self.rows.scene.data.table.ids.values[self.rows.order]
            selection = self.view.selectionModel().selection()
            spans = (ids[selection.at(at).top() : selection.at(at).bottom() + 1] for at in range(selection.count()))
            self._selected = frozenset(row_id for span in spans for row_id in span.astype(int).tolist())
            self._session.set_focus(selection=self._selected)

    def _add(self) -> None:
        data = self._session.scene.data
        empty = {data.table.columns[0].name: np.array([np.nan])}
        table = data.table.with_rows(empty, self._session.focus.row_set, first_id=len(data.unedited))
        self._session.edit(lambda scene: edit_table(scene, table))
        self._session.set_focus(selection=frozenset([int(table.ids.values[-1])]))
