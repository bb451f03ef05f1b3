"""Immutable tables. A column is identified by its digest, so that undo, the caches and the worker can share it."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Final, Literal, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Indices, Mask, Vector
from linviz.scene.tables.spelling import Spelling

ColumnKind: TypeAlias = Literal["number", "text", "date"]
TRAIN, VALIDATION, TEST = 0, 1, 2
SET_NAMES = ("train", "validation", "test")
EPOCH = datetime(1970, 1, 1)


def in_label_order(labels: Iterable[str]) -> list[str]:
    """Sort labels: numerically if all are numbers."""
    ordered = sorted(labels)
    try:
        return sorted(ordered, key=float)
    except ValueError:
        return ordered


def level_codes(labels: Iterable[str], levels: Sequence[str]) -> Vector:
    """Each label's index into `levels`, or NaN if it is not among them."""
    codes = {level: code for code, level in enumerate(levels)}
    return np.array([codes.get(label, np.nan) for label in labels], dtype=float)


def words_of(name: str) -> str:
    """A name as lower-case words, so that PatientID and patient_id read the same."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def date_text(days: float) -> str:
    """A date cell in ISO spelling, with the time only if it has one."""
    try:
        moment = EPOCH + timedelta(seconds=round(days * 86400))
    except OverflowError:
        return f"day {days:g}"
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Vector
    """Numbers; days since 1970 for dates; indices into `levels` for text. A missing cell is NaN; none is infinite."""
    kind: ColumnKind = "number"
    levels: tuple[str, ...] = ()
    """Edits only ever append to these, so a class keeps its color when another comes or goes."""
    is_index: bool = False
    """Whether these are the row names that R and pandas write, which no model uses unless asked to."""
    is_ordered: bool = False
    """Whether the levels stand in an order of their own, as a data frame's categories do."""
    spelling: Spelling | None = None
    """None if it came from no file, or from a scene saved before format 3."""

    def __post_init__(self) -> None:
        values = np.ascontiguousarray(self.values, dtype=np.float64)
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(
            json.dumps([self.name, self.kind, self.levels, self.is_index, self.is_ordered]).encode()
        )
        digest.update(self.values.data)
        digest.update(self.spelling.digest if self.spelling else b"")
        return digest.hexdigest()[:24]

    @cached_property
    def is_empty(self) -> bool:
        return len(self.values) > 0 and bool(np.isnan(self.values).all())

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    def text(self, value: float) -> str:
        """One of this column's values as the user would write it."""
        if np.isnan(value):
            return ""
        if self.kind == "text":
            return self.levels[int(value)]
        return date_text(value) if self.kind == "date" else repr(float(value) + 0.0).removesuffix(".0")

    def in_order(self, labels: Iterable[str]) -> list[str]:
        """Some of this column's labels, sorted. The first is the reference level."""
        return sorted(labels, key=self.levels.index) if self.is_ordered else in_label_order(labels)

    def holding(self, values: Vector) -> "Column":
        return replace(self, values=values)

    def extended(self, more: Vector) -> "Column":
        """Append values, in place if the buffer has room, so that undo needs no copy for each new point."""
        start, end = len(self.values), len(self.values) + len(more)
        buffer = _buffers.pop(self, None)
        if buffer is None or len(buffer) < end:
            buffer = np.empty(end + end // 64)
            buffer[:start] = self.values
        buffer[start:end] = more
        _buffers[longer := self.holding(buffer[:end])] = buffer
        return longer


_buffers: WeakKeyDictionary[Column, Vector] = WeakKeyDictionary()
"""The array that each column is a prefix of, until a longer column takes it over."""


class Table:
    """Not a dataclass, because msgspec would then write it out wherever a scene refers to it, rather than once."""

    def __init__(self, columns: tuple[Column, ...], ids: Column, sets: Column) -> None:
        self.columns: Final = columns
        self.ids: Final = ids
        """A whole number per row, ascending, that the row keeps while others come and go."""
        self.sets: Final = sets
        """TRAIN, VALIDATION or TEST for each row."""

    @staticmethod
    def of(columns: Iterable[Column]) -> "Table":
        """A table whose rows all train. The columns' names must differ."""
        columns = tuple(columns)
        count = len(columns[0].values)
        return Table(columns, Column("id", np.arange(count, dtype=float)), Column("set", np.zeros(count)))

    @cached_property
    def digest(self) -> str:
        digests = "".join(column.digest for column in (*self.columns, self.ids, self.sets))
        return hashlib.sha256(digests.encode()).hexdigest()[:24]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __len__(self) -> int:
        return len(self.ids.values)

    def __getitem__(self, name: str) -> Column:
        if name not in self.by_name:
            names = ", ".join(list(self.by_name)[:20]) + (", …" if len(self.columns) > 20 else "")
            raise Refusal(f"There is no column called “{name}”. The columns are {names}.")
        return self.by_name[name]

    def spelled(self, typed: str) -> str:
        """The name of the column that the user means, whatever letter case they typed it in."""
        if typed not in self.by_name:
            alike = [name for name in self.by_name if name.casefold() == typed.strip().casefold()]
            if len(alike) == 1:
                return alike[0]
        return self[typed].name

    def rows_with(self, ids: Iterable[int]) -> Mask:
        return np.isin(self.ids.values, np.fromiter(ids, dtype=float))

    def take(self, rows: Mask | Indices) -> "Table":
        def taken(column: Column) -> Column:
            return column.holding(column.values[rows])

        return Table(tuple(map(taken, self.columns)), taken(self.ids), taken(self.sets))

    def with_column(self, new: Column) -> "Table":
        return Table(tuple(new if old.name == new.name else old for old in self.columns), self.ids, self.sets)

    def with_cells(self, rows: Mask, cells: Mapping[str, Vector | float]) -> "Table":
        table = self
        for name, new in cells.items():
            values = self[name].values.copy()
            values[rows] = new
            table = table.with_column(self[name].holding(values))
        return table

    def with_sets(self, sets: Vector) -> "Table":
        return Table(self.columns, self.ids, self.sets.holding(sets))

    def with_rows(self, cells: Mapping[str, Vector], row_set: int, first_id: float = 0) -> "Table":
        """Append rows, with new ids from `first_id` at the least. Columns that `cells` leaves out get missing cells."""
        count = len(next(iter(cells.values())))
        first_id = max(first_id, self.ids.values.max(initial=-1) + 1)
        return Table(
            tuple(column.extended(cells.get(column.name, np.full(count, np.nan))) for column in self.columns),
            self.ids.extended(first_id + np.arange(count, dtype=float)),
            self.sets.extended(np.full(count, float(row_set))),
        )
