"""Messages between the window and the worker. A column is sent once, and then referred to by its digest."""

import io
import pickle
from collections import OrderedDict
from typing import Any, NamedTuple

from linviz.jobs.job import Job, Outcome
from linviz.scene.tables.table import Column

SPARE_COLUMN_BYTES = 8_000_000


class Progress(NamedTuple):
    ticket: int
    done: float


class Finished(NamedTuple):
    ticket: int
    outcome: Outcome
    seconds: float
    failure: str = ""
    """The traceback of an unexpected exception."""


class Packer:
    """Pickles jobs in the window. It also tells the worker which columns to forget, so the two always agree."""

    def __init__(self) -> None:
        self._sent: OrderedDict[str, int] = OrderedDict()
        self._bytes = 0

    def pack(self, wanted: dict[int, Job]) -> bytes:
        used: dict[str, Column] = {}

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> str | None:
                return used.setdefault(value.digest, value).digest if type(value) is Column else None

        jobs = io.BytesIO()
        Pickler(jobs, pickle.HIGHEST_PROTOCOL).dump(wanted)
        new = {digest: column for digest, column in used.items() if digest not in self._sent}
        for digest, column in used.items():
            self._sent[digest] = column.values.nbytes + 1000
            self._sent.move_to_end(digest)
        self._bytes += sum(self._sent[digest] for digest in new)
        allowed, forgotten = SPARE_COLUMN_BYTES + sum(self._sent[digest] for digest in used), []
        while used and self._bytes > allowed:
            digest, size = self._sent.popitem(last=False)
            forgotten.append(digest)
            self._bytes -= size
        return pickle.dumps((new, forgotten, jobs.getvalue()), pickle.HIGHEST_PROTOCOL)


class Unpacker:
    """Unpickles jobs in the worker, and keeps the columns that it has received."""

    def __init__(self) -> None:
        self._columns: dict[str, Column] = {}

    def unpack(self, message: bytes) -> dict[int, Job]:
        new, forgotten, jobs = pickle.loads(message)
        columns = self._columns
        columns.update(new)
        for digest in forgotten:
            del columns[digest]

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, digest: str) -> Column:
                return columns[digest]

        wanted: dict[int, Job] = Unpickler(io.BytesIO(jobs)).load()
        return wanted
