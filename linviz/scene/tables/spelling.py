"""How a column was written in its file. Rows to predict are read in the same way, and exports repeat its cells."""

import hashlib
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from linviz.core.arrays import Vector

DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["day-first", "month-first", "year-first"]
TimeFormat: TypeAlias = Literal["h:mm", "m:ss", "h:mm:ss"]
"""How to read 45:00. It is "h:mm:ss" if no time in the column had just two parts."""
DateFormat: TypeAlias = Literal["number", "month-year", "month-day"]
"""Dates such as 20240131; or whether Sep-22 is a month or a day."""
MOST_UNPACKED_BYTES = 1_000_000_000


class FileCells(NamedTuple):
    texts: list[str]
    values: Vector
    """What each text was read as."""
    codes: NDArray[np.int32]
    """For each row id, an index into `texts`; or -1 for a plain number."""


class PackedCells(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`FileCells`, compressed. They go by row id, so that editing or dropping rows never has to touch them."""

    texts: bytes
    values: bytes
    codes: bytes

    @staticmethod
    def of(texts: Sequence[str], values: Vector, codes: NDArray[np.int32]) -> "PackedCells":
        parts = "\0".join(texts).encode(errors="replace"), values.astype("<f8").data, codes.astype("<i4").data
        return PackedCells(*(zlib.compress(part, 1) for part in parts))

    def unpacked(self) -> FileCells:
        """Raises ValueError if they are damaged."""
        try:
            texts, values, codes = (
                zlib.decompressobj().decompress(part, MOST_UNPACKED_BYTES)
                for part in (self.texts, self.values, self.codes)
            )
        except zlib.error as error:
            raise ValueError from error
        cells = FileCells(texts.decode().split("\0"), np.frombuffer(values, "<f8"), np.frombuffer(codes, "<i4"))
        if len(cells.texts) != len(cells.values) or np.any((cells.codes < -1) | (cells.codes >= len(cells.texts))):
            raise ValueError
        return cells


class Spelling(msgspec.Struct, frozen=True, dict=True, omit_defaults=True, forbid_unknown_fields=True):
    """The formats that a column used. None means that the file did not determine one."""

    decimal: DecimalMark | None = None
    unit: str = ""
    time_format: TimeFormat | None = None
    date_order: DateOrder | None = None
    date_format: DateFormat | None = None
    missing: tuple[str, ...] = ()
    """The cells that stood for a missing value, such as NA and -999."""
    cells: PackedCells | None = None
    """None if the values themselves print as the file had them."""

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(msgspec.msgpack.encode(self)).digest()
