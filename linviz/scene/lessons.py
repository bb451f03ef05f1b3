"""Moving through a lesson, and writing one."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog.parameters import Values
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.scene.scene import Annotation, Image, Lesson, LessonStep, Scene

LONGEST_PAGE = 10_000
SomeValues = TypeVar("SomeValues", bound=Values)


def go_to(work: Work, index: int) -> Work:
    """Go to a step as it is stored, dropping any changes made while it was shown."""
    if work.lesson is None:
        return work
    index = min(max(index, 0), len(work.lesson.steps) - 1)
    return Work(work.lesson.steps[index].scene, work.lesson, index)


def add_step(work: Work, scene: Scene) -> Work:
    """Insert a step after the current one. A plain scene becomes a lesson of one step."""
    lesson, at = work.lesson or Lesson(()), work.index + 1 if work.lesson else 0
    if work.lesson:
        earlier = work.lesson.steps[work.index].scene.display.annotations  # they spoke of the step before
        scene = set_display(scene, annotations=tuple(one for one in scene.display.annotations if one not in earlier))
    step = LessonStep(scene, f"Step {at + 1}", knobs=work.step.knobs)
    return Work(scene, replace(lesson, steps=(*lesson.steps[:at], step, *lesson.steps[at:])), at)


def insert_steps(work: Work, new: Sequence[LessonStep], after: int) -> Work:
    """Insert steps, and go to the first of them. A plain scene becomes the lesson's first step."""
    lesson = work.lesson or work.as_saved
    steps = (*lesson.steps[: after + 1], *new, *lesson.steps[after + 1 :])
    return go_to(Work(work.scene, replace(lesson, steps=steps)), after + 1)


def write_page(work: Work, page: str, *new: Image) -> Work:
    """Set the step's page. It takes the images that it names from other steps too, so their lines can be moved."""
    if len(page) > LONGEST_PAGE:
        raise Refusal(f"A page has at most {LONGEST_PAGE:,} characters.")
    named = (image for step in work.as_saved.steps for image in step.images if image.name in page)
    return edit_step(work, page=page, images=tuple(dict.fromkeys((*work.step.images, *named, *new))))


def without_unused_images(lesson: Lesson) -> Lesson:
    """An image outlives its line while the page is edited, but not in a file."""
    steps = (replace(step, images=tuple(one for one in step.images if one.name in step.page)) for step in lesson.steps)
    return replace(lesson, steps=tuple(steps))


def edit_step(work: Work, **changes: object) -> Work:
    if work.lesson is None:
        return work
    steps = list(work.lesson.steps)
    steps[work.index] = replace(steps[work.index], **changes)
    scene = steps[work.index].scene if "scene" in changes else work.scene
    return Work(scene, replace(work.lesson, steps=tuple(steps)), work.index)


def put_annotation(work: Work, old: Annotation, new: Annotation, *, in_step_too: bool) -> Work:
    """Replace an annotation, or remove it if the new one has neither text nor arrow."""

    def put(scene: Scene) -> Scene:
        others = tuple(one for one in scene.display.annotations if one != old)
        return set_display(scene, annotations=(*others, new) if new.text or new.to else others)

    stored = edit_step(work, scene=put(work.lesson.steps[work.index].scene)) if work.lesson and in_step_too else work
    return Work(put(work.scene), stored.lesson, work.index)


def before_action(scene: Scene, start: Scene, end: Scene) -> Scene:
    """Revert what an action changed from `start` to `end`, keeping the user's other changes."""

    def reverted(now: Any, then: Any, played: Any, *fields: str) -> Any:
        own = (name for name in fields if getattr(now, name) == getattr(played, name))
        return replace(now, **{name: getattr(then, name) for name in own})

    options = _reverted_values(scene.display.options, start.display.options, end.display.options)
    display = replace(reverted(scene.display, start.display, end.display, "test_revealed"), options=options)
    settings = _reverted_values(scene.settings, start.settings, end.settings)
    return replace(cast(Scene, reverted(scene, start, end, "data", "start")), settings=settings, display=display)


def _reverted_values(now: SomeValues, then: SomeValues, played: SomeValues) -> SomeValues:
    if now == played:
        return then
    current, before, after = (dict(values.pairs) for values in (now, then, played))
    own = [name for name in before | after if current.get(name) == after.get(name)]
    return now.without(*own).updated({name: before[name] for name in own if name in before})


def has_notes(lesson: Lesson) -> bool:
    return any(step.notes for step in lesson.steps)


def name_lesson(work: Work, title: str) -> Work:
    return Work(work.scene, replace(work.lesson, title=title), work.index) if work.lesson else work


def move_step(work: Work, by: int) -> Work:
    if work.lesson is None or not 0 <= work.index + by < len(work.lesson.steps):
        return work
    steps = list(work.lesson.steps)
    steps.insert(work.index + by, steps.pop(work.index))
    return Work(work.scene, replace(work.lesson, steps=tuple(steps)), work.index + by)


def delete_steps(work: Work, indices: Collection[int]) -> Work:
    """Deleting them all leaves a plain scene."""
    steps = tuple(step for index, step in enumerate((work.lesson or work.as_saved).steps) if index not in indices)
    if work.lesson is None or not steps:
        return Work(work.scene)
    return go_to(Work(work.scene, replace(work.lesson, steps=steps)), min(indices, default=work.index))
