"""Tells whether work has changed since it was saved or opened, and whether the change is worth a question."""

from msgspec.structs import replace

from linviz.scene.scene import Dataset, Display, Lesson, Scene


class SavedState:
    """The work as it was last saved or opened. Visiting other tasks from there is no change."""

    def __init__(self, lesson: Lesson | None) -> None:
        """None for work that is in no file, such as what was recovered after a crash."""
        self._unchanged = [lesson] if lesson else []
        self._efforts = [_effort(lesson)] if lesson else []

    def note_visit(self, before: Lesson, after: Lesson) -> None:
        """The user has switched to another task, which sets that task up."""
        if before in self._unchanged and after not in self._unchanged:
            self._unchanged.append(after)
        if _effort(before) in self._efforts and _effort(after) not in self._efforts:
            self._efforts.append(_effort(after))

    def differs_from(self, lesson: Lesson) -> bool:
        return lesson not in self._unchanged

    def lacks_effort_in(self, lesson: Lesson) -> bool:
        """Whether the lesson differs by more than a turned knob or a choice of model, view or generator."""
        return _effort(lesson) not in self._efforts


def _effort(lesson: Lesson) -> object:
    """Everything but the quick choices. Those are named, so that whatever a scene gains later counts as effort."""
    return lesson.title, [(replace(step, scene=None), _scene_effort(step.scene)) for step in lesson.steps]


def _scene_effort(scene: Scene) -> object:
    data, plain = scene.data, Display()
    is_generated = data.recipe and data == Dataset(data.title, data.table, recipe=data.recipe, split=data.split)
    display = replace(scene.display, views=plain.views, options=plain.options, test_revealed=False)
    rest = replace(scene, settings=None, display=display, parked=())
    if is_generated and not scene.columns.terms:
        rest = replace(rest, data=None, columns=None)
    return rest, {other.task: _scene_effort(other) for other in scene.parked}
