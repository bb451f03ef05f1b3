"""The `.linviz` format: versioned JSON that holds each column once, the tables made of them, and a list of steps."""

import base64
import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from linviz.base.notices import Refusal
from linviz.files.atomic import write_atomically
from linviz.files.migrations import VERSION, migrate
from linviz.scene.checks import check_lesson
from linviz.scene.lessons import without_unused_images
from linviz.scene.scene import Lesson
from linviz.scene.tables.spelling import Spelling
from linviz.scene.tables.table import Column, ColumnKind, Table

SUFFIX = ".linviz"
MAX_BYTES = 2_000_000_000
READABLE_ROWS = 2000  # longer columns are saved as base64, which is fifty times as fast
PIECE_ROWS = 30_000  # a multiple of three, so that base64 pads only the last piece


class Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class SavedColumn(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    values: list[float | None] | str
    """Numbers with null for a missing cell, or little-endian doubles in base64."""
    kind: ColumnKind = "number"
    levels: tuple[str, ...] = ()
    is_index: bool = False
    is_ordered: bool = False
    spelling: Spelling | None = None


class SavedTable(msgspec.Struct, forbid_unknown_fields=True):
    """Each string is a key into `SavedFile.columns`."""

    columns: list[str]
    ids: str
    sets: str


class SavedFile(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    lesson: msgspec.Raw
    """Within the lesson, each table is written as its index in `tables`."""
    tables: list[SavedTable]
    columns: dict[str, SavedColumn]


def encoded_columns(columns: Iterable[Column]) -> Iterator[bytes]:
    """A JSON object of `SavedColumn`s by digest, in small pieces: no other thread runs while one is being made."""
    yield b"{"
    for index, column in enumerate(columns):
        is_long = len(column.values) > READABLE_ROWS
        values = "" if is_long else column.values.tolist()  # NaN is written as null
        saved = SavedColumn(
            column.name, values, column.kind, column.levels, column.is_index, column.is_ordered, column.spelling
        )
        head, opening, tail = msgspec.json.encode(saved).partition(b',"values":"')
        yield (b"," if index else b"") + msgspec.json.encode(column.digest) + b":" + head + opening
        for start in range(0, len(column.values), PIECE_ROWS) if is_long else ():
            yield base64.b64encode(column.values[start : start + PIECE_ROWS].astype("<f8").data)
        yield tail
    yield b"}"


def loaded_column(saved: SavedColumn) -> Column:
    if isinstance(saved.values, str):
        values = np.frombuffer(base64.b64decode(saved.values, validate=True), dtype="<f8")
    else:
        values = np.array(saved.values, dtype=float)
    return Column(saved.name, values, saved.kind, saved.levels, saved.is_index, saved.is_ordered, saved.spelling)


def encode(lesson: Lesson, keep_elsewhere: Callable[[Column], None] | None = None) -> bytes:
    """The lesson as JSON. With `keep_elsewhere`, columns are passed to it and only their digests are written."""
    return b"".join(_pieces(lesson, keep_elsewhere))


def _pieces(lesson: Lesson, keep_elsewhere: Callable[[Column], None] | None = None) -> list[bytes]:
    tables: dict[Table, int] = {}
    body = msgspec.json.encode(
        without_unused_images(lesson), enc_hook=lambda table: tables.setdefault(table, len(tables))
    )
    columns = {column.digest: column for table in tables for column in (*table.columns, table.ids, table.sets)}
    if keep_elsewhere:
        while columns:
            keep_elsewhere(columns.popitem()[1])
    saved_tables = [SavedTable([c.digest for c in t.columns], t.ids.digest, t.sets.digest) for t in tables]
    without_columns = msgspec.json.encode(SavedFile("linviz", VERSION, msgspec.Raw(body), saved_tables, {}))
    return [without_columns.removesuffix(b"{}}"), *encoded_columns(columns.values()), b"}\n"]


def decode(content: bytes, name: str, kept_elsewhere: Callable[[str], Column] | None = None) -> Lesson:
    content = content.removeprefix(codecs.BOM_UTF8)  # as Notepad saves it
    try:
        header = msgspec.json.decode(content, type=Header)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        cause = "is damaged: it is cut short or garbled" if b'"linviz"' in content[:80] else "is not a linviz scene"
        raise Refusal(f"{name} {cause}.") from None
    if header.format != "linviz":
        raise Refusal(f"{name} is not a linviz scene.")
    if header.version > VERSION:
        raise Refusal(f"{name} was saved by a newer linviz (format {header.version}). Update linviz to open it.")
    try:
        saved = msgspec.json.decode(content, type=SavedFile)
        lesson = _lesson_in(saved, _tables_in(saved, kept_elsewhere))
        check_lesson(lesson)
    except Refusal as fault:
        raise Refusal(f"{name} is damaged: {str(fault).rstrip('.')}.") from None
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise Refusal(f"{name} is damaged: {in_plain_words(error)}.") from None
    return lesson


def _tables_in(saved: SavedFile, kept_elsewhere: Callable[[str], Column] | None) -> list[Table]:
    columns = {key: loaded_column(column) for key, column in saved.columns.items()}
    column = kept_elsewhere or columns.__getitem__
    try:
        return [Table(tuple(map(column, t.columns)), column(t.ids), column(t.sets)) for t in saved.tables]
    except KeyError:
        raise Refusal("a table refers to a column that is not in the file") from None


def _lesson_in(saved: SavedFile, tables: list[Table]) -> Lesson:
    def table_at(_: type, index: Any) -> Table:
        if type(index) is not int or not 0 <= index < len(tables):
            raise ValueError  # to which msgspec adds the place
        return tables[index]

    lesson = msgspec.json.decode(saved.lesson)
    try:
        migrate(lesson, saved.version, tables)
    except (LookupError, TypeError, AttributeError):
        raise Refusal(f"it is not laid out as format {saved.version} is") from None
    return msgspec.convert(lesson, Lesson, dec_hook=table_at)


def in_plain_words(error: Exception) -> str:
    """Reword a msgspec error to name the place and the field, and no Python types."""
    fault, _, path = str(error).partition(" - at `$.")
    place = path.removesuffix("`").replace("[...]", "")
    if field := re.fullmatch("Object (missing required|contains unknown) field `(.*)`", fault):
        verb = "lacks the field" if field[1] == "missing required" else "has an unknown field,"
        return f"{place or 'it'} {verb} “{field[2]}”"
    return f"{place or 'it'} holds a value that cannot be used"


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{path.name} is larger than the {MAX_BYTES // 10**9} GB that a scene may have.")


def save_lesson(lesson: Lesson, path: Path) -> None:
    pieces = _pieces(lesson)
    _check_size(sum(map(len, pieces)), path)
    write_atomically(path, *pieces)


def load_lesson(path: Path) -> Lesson:
    try:
        _check_size(path.stat().st_size, path)
        return decode(path.read_bytes(), path.name)
    except OSError as error:
        raise Refusal(f"Cannot open {path}: {error.strerror}.") from None
