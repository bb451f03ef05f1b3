"""Undo and redo over immutable lessons, which share their columns within a byte budget."""

from collections.abc import Iterator
from typing import NamedTuple

from linviz.scene.scene import Lesson, Scene
from linviz.scene.table import Table

MAX_STEPS = 500
MAX_BYTES = 200_000_000


class Work(NamedTuple):
    """All that undo brings back: the lesson, and which of its steps is shown."""

    lesson: Lesson
    index: int = 0

    @property
    def scene(self) -> Scene:
        return self.lesson.steps[self.index].scene


def tables_of(scene: Scene) -> Iterator[Table]:
    for data in filter(None, (scene.data, scene.drawn)):
        yield data.table
        yield data.unedited
    yield from (pin.table for pin in scene.display.pins)
    for other in scene.parked:
        yield from tables_of(other)


class History:
    def __init__(self) -> None:
        self._past: list[tuple[Work, int]] = []
        """Each state with the bytes that only it and earlier states hold."""
        self._future: list[Work] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, before: Work, after: Work) -> None:
        self._future.clear()
        self._remember(before, after)

    def undo(self, current: Work) -> Work:
        if not self._past:
            return current
        self._future.append(current)
        return self._past.pop()[0]

    def redo(self, current: Work) -> Work:
        if not self._future:
            return current
        self._remember(current, self._future[-1])
        return self._future.pop()

    def _remember(self, before: Work, after: Work) -> None:
        self._past.append((before, _bytes_dropped(before.scene, after.scene)))
        # The last step can always be undone, however large.
        while len(self._past) > MAX_STEPS or (len(self._past) > 1 and sum(size for _, size in self._past) > MAX_BYTES):
            del self._past[0]


def _bytes_dropped(before: Scene, after: Scene) -> int:
    old, new = ({id(table): table for table in tables_of(scene)} for scene in (before, after))
    if old.keys() <= new.keys():
        return 0
    old_columns, new_columns = (
        {column for table in tables.values() for column in (*table.columns, table.ids, table.sets)}
        for tables in (old, new)
    )
    return sum(column.values.nbytes for column in old_columns - new_columns)
