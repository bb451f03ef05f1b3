"""A least-recently-used cache bounded in bytes. An array or table that several entries hold counts once."""

from collections import Counter, OrderedDict
from collections.abc import Hashable

import msgspec
import numpy as np

from linviz.scene.table import Table

BASE_BYTES = 24_000_000
LARGE_ENTRIES = 3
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
        blocks = _blocks((key, value))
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


def _blocks(value: object) -> dict[int, int]:
    """The size of each large thing that a value holds, by its identity."""
    sizes, pending = {}, [value]
    for item in pending:
        if isinstance(item, np.ndarray):
            if item.nbytes > SMALL_BYTES:
                sizes[id(item)] = item.nbytes
        elif isinstance(item, (tuple, list)):
            if len(item) > 64:  # long sequences are uniform: weigh the first item
                sizes[id(item)] = len(item) * (200 + sum(_blocks(item[0]).values()))
            else:
                pending += item
        elif isinstance(item, msgspec.Struct):
            pending.append(getattr(item, "table", None))
        elif isinstance(item, Table):
            sizes[id(item)] = 8 * len(item) * (len(item.columns) + 2)
        elif hasattr(item, "__dataclass_fields__"):
            pending += vars(item).values()
    return sizes
