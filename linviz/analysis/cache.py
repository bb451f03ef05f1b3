"""A least-recently-used cache bounded in bytes. An array or table that several entries hold counts once."""

from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator
from dataclasses import is_dataclass

import msgspec
import numpy as np

from linviz.scene.table import Table

BASE_BYTES = 24_000_000
LARGE_ENTRIES = 5
"""Room is added for this many of the largest entry, so that the stages of one large fit do not evict each other."""
MAX_ENTRIES = 400
SMALL_BYTES = 2000  # arrays below this are covered by MAX_ENTRIES


class Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[object, dict[int, int], int]] = OrderedDict()
        self._holders: Counter[int] = Counter()
        self.bytes = 0

    def get(self, key: Hashable) -> object | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: Hashable, value: object) -> None:
        if key in self._entries:
            return
        blocks = dict(_blocks((key, value)))
        self._entries[key] = (value, blocks, sum(blocks.values()))
        self.bytes += sum(size for block, size in blocks.items() if not self._holders[block])
        self._holders.update(blocks.keys())
        while len(self._entries) > MAX_ENTRIES or (self.bytes > BASE_BYTES and self.bytes > self._budget()):
            self._evict_oldest()

    def clear(self) -> None:
        while self._entries:
            self._evict_oldest()

    def _budget(self) -> int:
        return BASE_BYTES + LARGE_ENTRIES * max(size for _, _, size in self._entries.values())

    def _evict_oldest(self) -> None:
        _, (_, blocks, _) = self._entries.popitem(last=False)
        for block, size in blocks.items():
            self._holders[block] -= 1
            if not self._holders[block]:
                del self._holders[block]
                self.bytes -= size


def _blocks(value: object) -> Iterator[tuple[int, int]]:
    """The identity and size of each large thing that a value holds."""
    if isinstance(value, np.ndarray):
        if value.nbytes > SMALL_BYTES:
            yield id(value), value.nbytes
    elif isinstance(value, Table):
        yield id(value), 8 * len(value) * (len(value.columns) + 2)
    elif isinstance(value, tuple | list):
        if len(value) > 64:  # long sequences are uniform: weigh the first item
            yield id(value), len(value) * (200 + sum(size for _, size in _blocks(value[0])))
        else:
            for item in value:
                yield from _blocks(item)
    elif isinstance(value, msgspec.Struct):
        yield from _blocks(getattr(value, "table", None))
    elif is_dataclass(value):
        yield from _blocks(list(vars(value).values()))
