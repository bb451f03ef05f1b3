"""Tracks whether there are unsaved changes, and whether they are worth asking about before closing."""

from msgspec.structs import replace

from linviz.scene.scene import Dataset, Display, Lesson, Scene


class SavedState:
    """The work as it was last saved or opened. Merely switching to another task does not count as a change."""

    def __init__(self, lesson: Lesson | None) -> None:
        """`lesson` is None for work that is in no file, such as what was recovered after a crash."""
        self._unchanged = [lesson] if lesson else []
        self._substantial = [_substantial_part(lesson)] if lesson else []

    def note_visit(self, before: Lesson, after: Lesson) -> None:
        """Record a switch of task, so that the scene which it creates does not count as a change."""
        if before in self._unchanged and after not in self._unchanged:
            self._unchanged.append(after)
        if _substantial_part(before) in self._substantial and _substantial_part(after) not in self._substantial:
            self._substantial.append(_substantial_part(after))

    def differs_from(self, lesson: Lesson) -> bool:
        return lesson not in self._unchanged

    def differs_substantially_from(self, lesson: Lesson) -> bool:
        """Whether the lesson differs by more than a turned knob or a choice of model, view or generator."""
        return _substantial_part(lesson) not in self._substantial


def _substantial_part(lesson: Lesson) -> object:
    """The lesson without the choices that are quick to redo. Any field that is not listed counts as substantial."""
    return lesson.title, [(replace(step, scene=None), _substantial_scene(step.scene)) for step in lesson.steps]


def _substantial_scene(scene: Scene) -> object:
    data, plain = scene.data, Display()
    is_generated = data.recipe and data == Dataset(data.title, data.table, recipe=data.recipe, split=data.split)
    display = replace(scene.display, views=plain.views, options=plain.options, test_revealed=False)
    rest = replace(scene, settings=None, display=display, parked=())
    if is_generated and not scene.columns.terms:
        rest = replace(rest, data=None, columns=None)
    return rest, {other.task: _substantial_scene(other) for other in scene.parked}
