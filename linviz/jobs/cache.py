"""A least-recently-used cache bounded in bytes. A large array or a table that several entries hold counts once."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FunctionType, ModuleType, NoneType
from typing import NamedTuple

import msgspec
import numpy as np

from linviz.catalog.problem import Problem
from linviz.scene.tables.table import Table

BASE_BYTES = 24_000_000
LARGE_ENTRIES = 3
"""Room is added for this many of the largest entry, so that the stages of one large fit do not evict each other."""
MAX_ENTRIES = 400
"""Bounds the memory of small objects, whose bytes are not counted."""
OBJECT_BYTES = 100
"""About what Python spends on an array besides its numbers, or on a number or a name in a list."""
COLUMN_BYTES = 5 * OBJECT_BYTES
"""A column is several objects, which matters in a wide table."""
SMALL_BYTES = 4000
"""A smaller array counts for every entry that holds it, which errs on the safe side and spares keeping track of it."""
UNCOUNTED_TYPES = frozenset({NoneType, bool, int, float, str, FunctionType, ModuleType})
"""Too small to count, or alive whether cached or not."""


class _Entry(NamedTuple):
    value: object
    blocks: dict[int, int]
    """The size of each thing that other entries may hold too, by its identity."""
    small: int
    size: int
    grows: bool
    """Whether it holds a `Problem`, whose memo fills as solvers use it."""


class Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._reference_counts: dict[int, tuple[int, int]] = {}
        """For each block, how many entries hold it, and its size."""
        self._may_have_grown: set[Hashable] = set()
        self._depth = 0
        self.bytes = 0

    def get(self, key: Hashable) -> object | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        if entry.grows:
            self._may_have_grown.add(key)
        return entry.value

    def put(self, key: Hashable, value: object) -> None:
        if key not in self._entries:
            self._hold(key, value)
            self._trim()

    @contextmanager
    def lending(self) -> Iterator[None]:
        """Wrap a computation. When the outermost one ends, the entries that it may have grown are measured again."""
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            if not self._depth and self._may_have_grown:
                # All are released first: a block that was freed may have passed its identity on to a new one.
                for key in self._may_have_grown:
                    self._release(self._entries[key])
                for key in list(self._may_have_grown):
                    self._hold(key, self._entries[key].value)
                self._may_have_grown.clear()
                self._trim()

    def clear(self) -> None:
        while self._entries:
            self._evict_oldest()

    def _hold(self, key: Hashable, value: object) -> None:
        entry = self._entries[key] = _measured_entry(key, value)
        self.bytes += entry.small
        for block, size in entry.blocks.items():
            holders, counted = self._reference_counts.get(block, (0, 0))
            self._reference_counts[block] = holders + 1, size
            self.bytes += size - counted
        if entry.grows:
            self._may_have_grown.add(key)

    def _release(self, entry: _Entry) -> None:
        self.bytes -= entry.small
        for block in entry.blocks:
            holders, size = self._reference_counts.pop(block)
            if holders > 1:
                self._reference_counts[block] = holders - 1, size
            else:
                self.bytes -= size

    def _trim(self) -> None:
        while len(self._entries) > MAX_ENTRIES or (self.bytes > BASE_BYTES and self.bytes > self._budget()):
            self._evict_oldest()

    def _budget(self) -> int:
        return BASE_BYTES + LARGE_ENTRIES * max(entry.size for entry in self._entries.values())

    def _evict_oldest(self) -> None:
        key, entry = self._entries.popitem(last=False)
        self._may_have_grown.discard(key)
        self._release(entry)


def _measured_entry(key: Hashable, value: object) -> _Entry:
    """Follow every reference from the key and the value down to the arrays and tables."""
    blocks: dict[int, int] = {}
    seen, pending, small, grows = set(), [key, value], 0, False
    for item in pending:
        if (kind := type(item)) in UNCOUNTED_TYPES:
            continue
        if isinstance(item, np.ndarray):
            owner = item.base if isinstance(item.base, np.ndarray) else item  # a slice keeps the whole array alive
            if (size := OBJECT_BYTES + owner.nbytes) < SMALL_BYTES:
                small += size
            else:
                blocks[id(owner)] = size
            continue
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, (tuple, list)):
            if kind in (tuple, list) and item and type(item[0]) is type(item[-1]) in (float, int, str):
                blocks[id(item)] = OBJECT_BYTES * len(item)
            else:
                pending += item
        elif isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, partial):
            pending += [getattr(item.func, "__self__", None), *item.args]
        elif isinstance(item, Table):
            blocks[id(item)] = (8 * len(item) + COLUMN_BYTES) * (len(item.columns) + 2)  # with the ids and the sets
        elif isinstance(item, msgspec.Struct):
            pending.append(getattr(item, "table", None))
        elif hasattr(item, "__dict__") and not isinstance(item, type):
            grows = grows or kind is Problem
            pending += vars(item).values()
    return _Entry(value, blocks, small, small + sum(blocks.values()), grows)
