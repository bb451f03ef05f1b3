"""The gallery of a table's columns, in which one click chooses the target."""

from functools import partial

from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QSizePolicy

from linviz.gui.panels.data.column_card import NARROWEST, WIDEST, ColumnCard
from linviz.gui.session import Session
from linviz.gui.widgets import Label, column, icon_button, row, set_shown
from linviz.scene.sources import choose_target
from linviz.views.parts.rows import in_sight
from linviz.views.view import Context

TWO_ROWS_FROM = 860
"""A lower window has one row of cards, so that the large plot keeps half of its height."""
GAP, PADDING = 4, 8
WHEEL_NOTCH = 120


def is_gallery_open(session: Session) -> bool:
    scene, focus = session.scene, session.focus
    has_choice = scene.columns.target is not None and not scene.data.recipe
    return has_choice and focus.is_choosing_target and not focus.is_presenting


class TargetGallery(QFrame):
    """It holds one page of cards, so that it costs the same however many columns there are."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._session = session
        self.cards: list[ColumnCard] = []
        self._table: object = None
        self._arranged = (0, 0)
        self._page: int | None = None
        """None for the page that holds the target."""
        self._page_shown = self._wheeled = 0
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.search.setProperty("role", "slim")
        self.search.setFixedWidth(160)
        self.search.textEdited.connect(lambda: self._turn_to(None))
        self.place = Label(role="muted")
        self.earlier = icon_button("‹", "Earlier columns", lambda: self._turn_to(self._page_shown - 1))
        self.later = icon_button("›", "Later columns", lambda: self._turn_to(self._page_shown + 1))
        help = "Close. The Target button brings the columns back."
        close = icon_button("✕", "Close columns", partial(session.set_focus, is_choosing_target=False), help)
        question = Label("What do you want to predict?", "strong")
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        box = column(
            row(question, None, self.search, self.earlier, self.place, self.later, close), self._grid, spacing=2
        )
        box.setContentsMargins(PADDING, 3, PADDING, PADDING - 2)
        self.setLayout(box)
        self.hide()

    def refresh(self, context: Context) -> None:
        scene = context.scene
        set_shown(self, is_gallery_open(self._session))
        if self.isHidden():
            self._page = None
            return
        table = scene.data.table
        if self._table != table.by_name.keys():
            self._table, self._page = table.by_name.keys(), None
            self.search.clear()
        across = max((self.width() - 2 * PADDING + GAP) // (NARROWEST + GAP), 1)
        page_size = min(across * (2 if self.window().height() >= TWO_ROWS_FROM else 1), len(table.columns))
        is_paged = page_size < len(table.columns)
        self._arrange(page_size, across)
        wanted = self.search.text().casefold() if is_paged else ""
        names = [name for name in table.by_name if wanted in name.casefold()]
        first = self._first_on_page(names, page_size, scene.columns.target)
        shown, rows = names[first : first + page_size], in_sight(scene, table.sets.values)
        for card, name in zip(self.cards, shown, strict=False):
            card.show_column(scene, name, rows, self._session.theme)
        for place, card in enumerate(self.cards):
            set_shown(card, place < len(shown))
        self.place.setText(f"{first + 1:,}–{first + len(shown):,} of {len(names):,}" if names else "none found")
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(first + page_size < len(names))
        for one in (self.search, self.earlier, self.place, self.later):
            set_shown(one, is_paged)

    def _first_on_page(self, names: list[str], page_size: int, target: str | None) -> int:
        """The last page is a full one too, so it may repeat some columns of the one before."""
        if self._page is None:
            self._page = names.index(target) // page_size if target is not None and target in names else 0
        self._page_shown = min(max(self._page, 0), max(len(names) - 1, 0) // page_size)
        return max(min(self._page_shown * page_size, len(names) - page_size), 0)

    def _arrange(self, count: int, most_across: int) -> None:
        """Arrange the cards in rows of equal length, which keep their height when a search empties them."""
        rows = -(-count // most_across)
        across = -(-count // rows)
        if self._arranged == (count, across):
            return
        self._arranged = count, across
        while len(self.cards) < count:
            self.cards.append(self._new_card())
        for place, card in enumerate(self.cards):
            self._grid.removeWidget(card)
            if place < count:
                self._grid.addWidget(card, *divmod(place, across))
        for index in range(max(self._grid.columnCount(), across + 1)):
            # The spare column after the cards takes only what is left once they are at their widest.
            self._grid.setColumnStretch(index, 1000 if index < across else int(index == across))
        self._session.rearranged.emit()

    def _new_card(self) -> ColumnCard:
        card = ColumnCard()
        card.setMaximumWidth(WIDEST)
        policy = card.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        card.setSizePolicy(policy)
        card.clicked.connect(lambda: self._choose(card.name))
        return card

    def _choose(self, name: str) -> None:
        self._session.edit(partial(choose_target, target=name))
        self._session.touch()  # a second click must not leave the card unchecked

    def _turn_to(self, page: int | None) -> None:
        self._page = page
        self._session.touch()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheeled += event.angleDelta().y()
        if abs(self._wheeled) >= WHEEL_NOTCH:
            self._turn_to(self._page_shown + (1 if self._wheeled < 0 else -1))
            self._wheeled = 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._turn_to(None)
