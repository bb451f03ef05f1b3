"""The terms, each with a tick and a menu."""

import re
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QAbstractListModel, QPoint, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QFont, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from linviz.base.text import displayed
from linviz.controls.term_menu import Entry, listed_terms, term_entries
from linviz.gui.session import Session
from linviz.gui.widgets import Index, caption, tip
from linviz.scene.formulas.columns import term_title
from linviz.scene.scene import Scene, Term
from linviz.scene.suggestion import reasons_not_suggested
from linviz.scene.terms import terms_of, tick_terms

ROWS_SHOWN, ROW_PIXELS = 7, 20
TICK_PIXELS, ARROW_PIXELS, REASON_PIXELS = 24, 16, 11


def show_menu(entries: Iterable[Entry], session: Session, parent: QWidget, at: QPoint) -> None:
    def fill(menu: QMenu, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.entries:
                submenu = menu.addMenu(caption(entry.title))
                fill(submenu, entry.entries)
                action = submenu.menuAction()
            elif entry.edit:
                action = menu.addAction(caption(entry.title))
                action.triggered.connect(lambda _=False, edit=entry.edit: session.edit(edit))
            else:
                action = menu.addSeparator()
            action.setCheckable(entry.is_current)
            action.setChecked(entry.is_current)

    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu, entries)
    menu.popup(at)


class TermRows(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.terms: list[Term] = []
        self.ticked: frozenset[Term] = frozenset()
        self.reasons: dict[str, str] = {}
        """Why a column was not suggested."""
        self._session = session

    def reason(self, row: int) -> str:
        return "" if self.terms[row] in self.ticked else self.reasons.get(term_title(self.terms[row]), "")

    def show_terms(self, terms: list[Term], ticked: frozenset[Term]) -> None:
        self.ticked = ticked
        if len(terms) != len(self.terms):
            self.beginResetModel()
            self.terms = terms
            self.endResetModel()
        elif terms:
            self.terms = terms
            self.dataChanged.emit(self.index(0), self.index(len(terms) - 1))

    def tick(self, terms: list[Term], ticked: bool) -> None:
        self._session.edit(lambda scene: tick_terms(scene, terms, ticked))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.terms)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        term = self.terms[index.row()]
        match role:
            case Qt.ItemDataRole.SizeHintRole:
                return QSize(0, ROW_PIXELS)
            case Qt.ItemDataRole.CheckStateRole:
                return Qt.CheckState.Checked if term in self.ticked else Qt.CheckState.Unchecked
            case Qt.ItemDataRole.DisplayRole:
                return displayed(term_title(term))
            case Qt.ItemDataRole.ToolTipRole:
                reason = self.reason(index.row())
                return tip(f"{term_title(term)}: left out ({reason})" if reason else term_title(term))
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return self.reason(index.row())
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.tick([self.terms[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class _WithArrow(QStyledItemDelegate):
    """Marks each row as having a menu, and says why a column was left out."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        reason = re.sub("^(too|an?) ", "", index.data(Qt.ItemDataRole.AccessibleDescriptionRole))
        rest, small = QStyleOptionViewItem(option), QFont(option.font)
        small.setPixelSize(REASON_PIXELS)
        room = option.rect.adjusted(0, 0, -ARROW_PIXELS, 0)
        rest.rect = room.adjusted(0, 0, -QFontMetrics(small).horizontalAdvance(reason), 0)  # a long name gives way
        super().paint(painter, rest, index)
        painter.save()
        painter.setPen(option.palette.text().color())
        painter.setOpacity(0.45)
        painter.drawText(option.rect.adjusted(room.width(), 0, 0, 0), Qt.AlignmentFlag.AlignCenter, "▾")
        painter.setFont(small)
        painter.setOpacity(0.65)
        painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, reason)
        painter.restore()


class TermList(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__(uniformItemSizes=True)
        self._most_rows = ROWS_SHOWN
        self._session, self.rows = session, TermRows(session)
        self.listed: list[Term] = []
        self._ticked: tuple[Term, ...] = ()
        self._unticked: list[Term] = []
        """Unchecked terms stay listed, so that they can be checked again."""
        self._reasons_for: object = None
        self.setAccessibleName("Terms")
        self.setModel(self.rows)
        self.setItemDelegate(_WithArrow(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def forget(self) -> None:
        self._ticked, self._unticked, self.listed = (), [], []

    def limit_rows(self, most: int) -> None:
        self._most_rows = most
        self.setFixedHeight(4 + ROW_PIXELS * min(max(len(self.listed), 1), most))

    def show_scene(self, scene: Scene, wanted: str) -> None:
        """It shows only the terms that hold the `wanted` text."""
        ticked, before = terms_of(scene), set(self._ticked)
        now = frozenset(ticked)
        gone = [term for term in self._ticked if term not in now] if now < before else []  # not just reshaped
        self._ticked, self._unticked = ticked, [term for term in (*self._unticked, *gone) if term not in now]
        known, self.listed = set(self.listed), listed_terms(scene, self._unticked)
        scrolled = self.verticalScrollBar().value()
        shown = [term for term in self.listed if not wanted or wanted in term_title(term).casefold()]
        if (scene.data.unedited, scene.columns.target) != self._reasons_for:
            self._reasons_for = scene.data.unedited, scene.columns.target
            self.rows.reasons = reasons_not_suggested(scene.data, scene.columns.target)
        self.rows.show_terms(shown, now)
        self.limit_rows(self._most_rows)
        self.executeDelayedItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        if known and (new := [row for row, term in enumerate(shown) if term in now and term not in known]):
            self.scrollTo(self.rows.index(new[-1]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and at.x() > TICK_PIXELS:
            self._open_menu(self.indexAt(at))
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self._open_menu(self.indexAt(event.pos()) if by_mouse else self.currentIndex())

    def _open_menu(self, index: Index) -> None:
        if index.isValid() and (
            entries := term_entries(self._session.scene, self.rows.terms[index.row()], self.listed)
        ):
            self.setCurrentIndex(index)
            corner = self.visualRect(index).bottomLeft() + QPoint(TICK_PIXELS, 1)
            show_menu(entries, self._session, self, self.viewport().mapToGlobal(corner))
