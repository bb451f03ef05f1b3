"""Undo and redo over immutable scenes, which share their columns within a byte budget."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from linviz.scene.scene import Lesson, LessonStep, Scene
from linviz.scene.tables.table import Table

MAX_STEPS = 500
MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Work:
    """The state that undo restores. In a lesson, the scene is a working copy of the step at `index`."""

    scene: Scene
    lesson: Lesson | None = None
    index: int = 0

    @staticmethod
    def of(lesson: Lesson, index: int = 0) -> "Work":
        scene = lesson.steps[index].scene
        return Work(scene) if lesson == Lesson((LessonStep(scene),)) else Work(scene, lesson, index)

    @property
    def step(self) -> LessonStep:
        """The current step, with the edited scene."""
        return replace(self.lesson.steps[self.index], scene=self.scene) if self.lesson else LessonStep(self.scene)

    @property
    def as_saved(self) -> Lesson:
        """The lesson to save, with the current step as it is on screen."""
        lesson = self.lesson or Lesson(())
        return replace(lesson, steps=(*lesson.steps[: self.index], self.step, *lesson.steps[self.index + 1 :]))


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
    old_arrays, new_arrays = (_arrays_of(tables.values()) for tables in (old, new))
    return sum(size for array, size in old_arrays.items() if array not in new_arrays)


def _arrays_of(tables: Iterable[Table]) -> dict[int, int]:
    """The size of each array by its identity. A column that grew in place shares its array with the shorter one."""
    cells = (column.values for table in tables for column in (*table.columns, table.ids, table.sets))
    owners = (values.base if isinstance(values.base, np.ndarray) else values for values in cells)
    return {id(owner): owner.nbytes for owner in owners}
