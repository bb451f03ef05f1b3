"""The training, validation and test sets: their shares, their sizes, and which one is drawn into."""

from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QWidget

from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.text.held_out_rows import held_out_words
from linviz.base.notices import Refusal
from linviz.base.numbers import percent
from linviz.core.arrays import Vector
from linviz.gui.panels.card import PADDING
from linviz.gui.panels.icons import SIDE, marker_icon
from linviz.gui.session import Session
from linviz.gui.theme import Theme
from linviz.gui.widgets import Choice, Label, NumberField, Remark, button, column, heading, holder, row, set_shown, tip
from linviz.jobs.requests import FitRequest
from linviz.reading import parse_typed_number
from linviz.scene.dependence import TIME_NAME
from linviz.scene.exclusion import kept_table
from linviz.scene.points import move_to_set
from linviz.scene.scene import Dataset, Scene, Split
from linviz.scene.sources import set_dealing, set_split
from linviz.scene.tables.roles import level_counts, role_of, sample_of
from linviz.scene.tables.split_column import names_sets
from linviz.scene.tables.table import SET_NAMES, TEST, TRAIN, VALIDATION, Column, words_of
from linviz.views.parts.rows import SET_FILLS, SET_SYMBOLS
from linviz.worker.scheduler import Pending

MOST_HELD_OUT = 0.95
GRIP = 7
MOST_COLUMNS = 200
Way = tuple[str | None, str | None]
"""The column of groups, and the column of the order."""
SET_HELP = (
    "The model is fitted to these rows alone.",
    "These rows choose λ, the degree or k.",
    "These rows choose nothing, and stay hidden until you reveal them for the final score.",
)


def with_shares(scene: Scene, **shares: float) -> Scene:
    if shares.get("test") and (rule := scene.data.split.test_where):
        raise Refusal(f"The test rows are those where {rule}. Clear that rule under “Rows” to hold out a share.")
    return set_split(scene, replace(scene.data.split, **shares))


def _dealings(data: Dataset) -> list[tuple[Way, str]]:
    """The columns with repeated labels can be groups, and those that are dates or sorted can be an order."""
    columns = [one for one in data.unedited.columns[:MOST_COLUMNS] if role_of(one) not in ("constant", "empty")]
    groups = [one.name for one in columns if one.name == data.dealing.groups or _repeats(one)]
    orders = [one.name for one in columns if one.name == data.dealing.order or _may_order(one)]
    return [
        ((None, None), "At random"),
        *(((name, None), f"By groups of “{name}”") for name in groups),
        *(((None, name), f"In order of “{name}”") for name in orders),
    ]


def _repeats(cells: Column) -> bool:
    values, counts = level_counts(cells)
    is_label = cells.kind != "number" or not (values % 1).any()
    return is_label and bool(counts.max(initial=0) > 1)


def _may_order(cells: Column) -> bool:
    steps = np.diff(sample_of(cells))
    is_sorted = not ((steps < 0).any() and (steps > 0).any())
    return cells.kind == "date" or (
        cells.kind == "number" and (is_sorted or bool(TIME_NAME.search(words_of(cells.name))))
    )


def _counts(sets: Vector) -> list[int]:
    return [int(np.count_nonzero(sets == index)) for index in (TRAIN, VALIDATION, TEST)]


def _shares(scene: Scene) -> tuple[float, ...]:
    train, validation, test = _counts(kept_table(scene.data).sets.values)
    total = train + validation + test
    return (train / total, validation / total, test / total) if total else (1.0, 0.0, 0.0)


def _split_note(scene: Scene, shares: tuple[float, ...]) -> str:
    rule, words = scene.data.split.test_where, held_out_words(kept_table(scene.data), scene.data.dealing)
    first = f"Test rows: {rule}" if rule else "Drag to hold out rows." if shares[TRAIN] == 1 else ""
    return "\n".join(filter(None, (words, first)))


def _icon(theme: Theme, row_set: int) -> QIcon:
    return marker_icon(theme, SET_SYMBOLS[row_set], SET_FILLS[row_set], SET_NAMES[row_set])


class SplitBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setToolTip(tip("Drag the dividers to hold out rows for validation and testing."))
        self.shares: tuple[float, ...] = (1.0, 0.0, 0.0)
        self._session, self._moves_first = session, True
        self.setFixedHeight(18)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName("Shares of the sets")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            left = 0.0
            for name, share in zip(SET_NAMES, self.shares, strict=True):
                if share:
                    box = QRectF(left, 5, max(share * self.width() - 2, 1), 8)
                    painter.setBrush(self._session.theme.color(name))
                    painter.drawRoundedRect(box, 2, 2)
                left += share * self.width()
            painter.setPen(QPen(self._session.theme.color("muted"), 1.5))
            painter.setBrush(self._session.theme.color("paper"))
            edges = self.shares[TRAIN], 1 - self.shares[TEST]
            for edge in edges[: 1 if self._session.scene.data.split.test_where else 2]:
                at = min(max(edge * self.width() - GRIP / 2 - 1, 1), self.width() - GRIP - 1)
                painter.drawRoundedRect(QRectF(at, 1, GRIP, self.height() - 2), 2, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        train, validation, _ = self.shares
        self._moves_first = event.position().x() / self.width() <= train + validation / 2
        self._session.begin_gesture()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        split = self._session.scene.data.split
        beyond = min(max(1 - event.position().x() / self.width(), 0), MOST_HELD_OUT)
        if split.test_where:  # the rule keeps its test rows, and the share is one of the others
            share = round(max(beyond - self.shares[TEST], 0) / (1 - self.shares[TEST] or 1), 2)
            self._session.edit(lambda scene: with_shares(scene, validation=share))
            return
        test = min(split.test, beyond) if self._moves_first else beyond
        held_out = beyond if self._moves_first else max(beyond, split.validation + split.test)
        validation = round(held_out - round(test, 2), 2) + 0.0
        self._session.edit(lambda scene: with_shares(scene, validation=max(validation, 0), test=round(test, 2)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._session.end_gesture()


class SplitSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._table_seen: object = None
        self.bar, self.how = SplitBar(session), Remark("muted")
        self.by_column = Choice("Split column", "A column that says train, validation or test; or TRUE and FALSE.")
        self.by_column.picked.connect(lambda name: session.edit(lambda scene: set_split(scene, Split(column=name))))
        help = "How rows go into sets and folds. Keep a subject's rows together, and test a series on its end."
        self.dealing = Choice("Hold out rows", help)
        self.dealing.picked.connect(lambda way: session.edit(lambda scene: set_dealing(scene, *way)))
        self._icons, self.counts = [Label() for _ in SET_NAMES], [Label() for _ in SET_NAMES]
        self._lines = [
            holder(row(icon, Label(name), None, count))
            for icon, name, count in zip(self._icons, SET_NAMES, self.counts, strict=True)
        ]
        for line, help in zip(self._lines, SET_HELP, strict=True):
            line.setToolTip(tip(help))
        self.details = holder(column(self.dealing, *self._lines, self.how, spacing=2))
        # The bar comes last, so that at the panel's foot it stays under the pointer as lines come and go.
        box = column(heading("Split"), self.by_column, self.details, self.bar, spacing=2)
        box.setContentsMargins(PADDING, 0, PADDING, 8)
        self.setLayout(box)

    def show_scene(self, scene: Scene) -> None:
        data, theme = scene.data, self._session.theme
        if (shares := _shares(scene)) != self.bar.shares:
            self.bar.shares = shares
            self.bar.update()
        if self._table_seen != (data.unedited.columns, data.dealing, theme):
            self._table_seen = data.unedited.columns, data.dealing, theme
            for row_set, icon in enumerate(self._icons):
                icon.setPixmap(_icon(theme, row_set).pixmap(SIDE))
            columns = (
                [] if data.recipe else [one.name for one in data.unedited.columns[-MOST_COLUMNS:] if names_sets(one)]
            )
            self._column_choices = [(None, "By shares"), *((name, f"By “{name}”") for name in columns)]
            self._dealings = [] if data.recipe else _dealings(data)
        ways = [(way, title) for way, title in self._dealings if not way[0] or way[0] != scene.columns.target]
        self.dealing.offer(ways, (data.dealing.groups, data.dealing.order))
        set_shown(self.dealing, len(ways) > 1)
        self.by_column.offer(self._column_choices, data.split.column)
        set_shown(self.by_column, len(self._column_choices) > 1)
        with suppress(Pending):  # the rest of the panel need not wait
            self._show_counts(scene)
            self.how.setText(_split_note(scene, shares))

    def _show_counts(self, scene: Scene) -> None:
        """Show each set's number of usable rows, which excludes the skipped ones."""
        try:
            sets = usable_rows(FitRequest.of(scene).sample).sets
        except Refusal:
            sets = kept_table(scene.data).sets.values
        for row_set, count in enumerate(_counts(sets)):
            self.counts[row_set].setText(f"{count:,}")
            set_shown(self._lines[row_set], count or row_set == TRAIN)


class SetChooser(QWidget):
    """Under “More”: the set that is drawn into, and the shares to type."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._theme: Theme | None = None
        self.buttons, self.shares, grid = [], {}, QGridLayout()
        for index, name in enumerate(SET_NAMES):
            help = f"{SET_HELP[index]} Choose it to draw into this set, or to move the selection there."
            self.buttons.append(button(name, partial(self._choose, index), help, "chip"))
            self.buttons[-1].setCheckable(True)
            grid.addWidget(self.buttons[-1], index, 0)
            if index != TRAIN:
                self.shares[name] = field = NumberField(f"{name} share")
                field.setToolTip(tip(f"The share of rows in the {name} set. Type a percentage."))
                field.setFixedWidth(44)
                field.entered.connect(lambda text, name=name: self._type_share(name, text))
                grid.addWidget(field, index, 1)
        grid.setSpacing(1)
        grid.setColumnStretch(0, 1)
        self.setLayout(column(heading("Draw into"), grid, spacing=4))

    def show_scene(self, scene: Scene) -> None:
        data, theme, shares = scene.data, self._session.theme, _shares(scene)
        for row_set, one in enumerate(self.buttons):
            one.setChecked(row_set == self._session.focus.row_set)
            if self._theme is not theme:
                one.setIcon(_icon(theme, row_set))
        self._theme = theme
        for name, field in self.shares.items():
            is_by_share = data.split.column is None and not (data.split.test_where and name == "test")
            is_unedited = is_by_share and data.table.sets.digest == data.unedited.sets.digest
            actual = round(shares[SET_NAMES.index(name)], 2)
            field.show_text(percent(getattr(data.split, name) if is_unedited else actual))

    def _choose(self, row_set: int) -> None:
        if selection := self._session.focus.selection:
            self._session.edit(lambda scene: move_to_set(scene, selection, row_set))
        else:
            self._session.set_focus(row_set=row_set)
        self._session.touch()

    def _type_share(self, name: str, text: str) -> None:
        def edit(scene: Scene) -> Scene:
            value = parse_typed_number(text.removesuffix("%") or "0")
            if not 0 <= value < 100:
                raise Refusal("A share must be a percentage from 0 to below 100.")
            return with_shares(scene, **{name: value if value < 1 and "%" not in text else value / 100})

        self._session.edit(edit)
        self._session.touch()
