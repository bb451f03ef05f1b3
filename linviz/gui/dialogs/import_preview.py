"""Shows how a file was read, and lets the user change the reading options."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QDialog,
    QGridLayout,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from linviz.base.notices import Advised, Refusal, spelled
from linviz.gui.widgets import Choice, Label, button, column, heading, row, set_shown, text_field
from linviz.reading import DELIMITERS, NO_HEADER, Reading, ReadOptions

ROWS_SHOWN, COLUMNS_SHOWN = 40, 60
KINDS = (("number", "number"), ("text", "text"), ("date", "date"))
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "mac-roman",
    "shift-jis",
    "gb18030",
    "big5",
    "euc-kr",
)
CHOICES: dict[str, tuple[str, list[tuple[Any, str]]]] = {
    "delimiter": ("Delimiter", [(mark, name.replace("-", " ")) for name, mark in DELIMITERS.items()]),
    "decimal": ("Decimal mark", [(".", "point"), (",", "comma")]),
    "header_row": ("Column names", [(NO_HEADER, "none"), *((line, f"line {line}") for line in range(1, 51))]),
    "encoding": ("Encoding", [(name, name) for name in ENCODINGS]),
    "date_order": ("Dates", [("day-first", "day first"), ("month-first", "month first"), ("year-first", "year first")]),
    "sheet": ("Sheet", []),
}
TITLES = {key: title for key, (title, _) in CHOICES.items()} | {"missing": "Also missing", "last_row": "Last line"}
TITLES["keep_codes"] = "Keep codes such as -999 as numbers"


def as_control(name: str, value: Advised) -> str:
    """An option for reading a table, as the control of the preview that sets it."""
    if isinstance(value, tuple):
        return f"the kind “{value[1]}” for “{value[0]}”"
    title = TITLES.get(name.replace("-", "_"), name)
    return f"“{title}”" if value is None or value is True else f"“{title}: {value}”"


class ImportPreview(QDialog):
    def __init__(
        self, parent: QWidget, name: str, read: Callable[[ReadOptions], Reading], options: ReadOptions
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {name}")
        self.options, self._read = options, read
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.choices = {key: Choice(title) for key, (title, _) in CHOICES.items()}
        self.missing = text_field("Missing", "such as -200", " ".join(options.missing))
        self.last_row = text_field("Last line", "detect", str(options.last_row or ""))
        fields = [(CHOICES[key][0], choice) for key, choice in self.choices.items()]
        grid = QGridLayout()
        for at, (title, field) in enumerate(
            [*fields, (TITLES["missing"], self.missing), (TITLES["last_row"], self.last_row)]
        ):
            grid.addLayout(column(Label(title), field, spacing=2), *divmod(at, 4))
            grid.setColumnStretch(at % 4, 1)
        self.keep_codes = QCheckBox(TITLES["keep_codes"])
        self.keep_codes.setChecked(options.keep_codes)
        self.keep_codes.toggled.connect(lambda is_kept: self._change(keep_codes=is_kept))
        grid.addWidget(self.keep_codes, grid.rowCount(), 0, 1, -1)
        for key, choice in self.choices.items():
            choice.picked.connect(lambda value, key=key: self._change(**{key: value}))
        self.missing.textChanged.connect(lambda text: self._change(missing=tuple(text.split())))
        self.last_row.textChanged.connect(
            lambda text: self._change(last_row=int(text[:9]) if text.isdecimal() else None)
        )
        self.lines = QPlainTextEdit(readOnly=True)
        self.lines.setAccessibleName("The file as written")
        self.lines.setMaximumHeight(110)
        self.lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.table = QTableWidget()
        self.table.setAccessibleName("The table as read")
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.notices = QPlainTextEdit(readOnly=True)
        self.notices.setAccessibleName("Notices")
        self.notices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.accept_button = button("Import", self.accept, role="main")
        self.accept_button.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.accept_button)
        box = column(heading("As written"), self.lines, grid, heading("As read"), self.table, self.notices, buttons)
        box.setContentsMargins(14, 8, 14, 14)
        self.setLayout(box)
        self.resize(860, 690)
        self._change()

    def _change(self, **changes: Any) -> None:
        # Another layout gives other columns, so their kinds start afresh.
        stale: dict[str, Any] = (
            {"kinds": ()} if changes.keys() & {"delimiter", "header_row", "sheet", "encoding"} else {}
        )
        self.options = replace(self.options, **changes | stale)
        reading: Reading | None = None
        try:
            reading = self._read(self.options)
            self.lines.setPlainText("\n".join(f"{at:>3}  {line}" for at, line in enumerate(reading.first_lines, 1)))
            messages = [notice.message for notice in reading.notices]
        except Refusal as refusal:
            messages = [str(refusal)]
        self.messages = messages
        self.notices.setPlainText("\n".join(spelled(message, as_control) for message in messages))
        self.notices.setFixedHeight(min(20 + 36 * len(messages), 180))
        set_shown(self.notices, messages)
        self.accept_button.setEnabled(reading is not None)
        for key, choice in self.choices.items():
            offered = [(name, name) for name in reading.sheets] if key == "sheet" and reading else CHOICES[key][1]
            found = getattr(reading.detected, key) if reading and getattr(self.options, key) is None else None
            detect = "detect" if found is None else f"detected: {dict(offered).get(found, found)}"
            choice.offer([(None, detect), *offered], getattr(self.options, key))
            choice.setEnabled(bool(offered) or getattr(self.options, key) is not None)
        self._fill(reading)

    def _fill(self, reading: Reading | None) -> None:
        columns = reading.table.columns[:COLUMNS_SHOWN] if reading else ()
        self.table.clear()
        self.table.setColumnCount(len(columns))
        self.table.setRowCount(1 + min(len(reading.table), ROWS_SHOWN) if reading else 0)
        self.table.setHorizontalHeaderLabels([one.name for one in columns])
        for at, one in enumerate(columns):
            kind = Choice(f"Kind of {one.name}")
            kind.offer(KINDS, one.kind)
            kind.picked.connect(lambda picked, name=one.name: self._declare(name, picked))
            self.table.setCellWidget(0, at, kind)
            for line, value in enumerate(one.values[:ROWS_SHOWN], 1):
                self.table.setItem(line, at, QTableWidgetItem(one.text(value)))
        self.table.resizeColumnsToContents()

    def _declare(self, name: str, kind: Any) -> None:
        self._change(kinds=tuple((dict(self.options.kinds) | {name: kind}).items()))
