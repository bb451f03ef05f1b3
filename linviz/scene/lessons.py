"""Moving through a lesson, and writing one."""

from msgspec.structs import replace

from linviz.scene.history import Work
from linviz.scene.scene import Lesson, LessonStep, Scene


def go_to(work: Work, index: int) -> Work:
    """The step as it was written, whatever has been scribbled on it."""
    if work.lesson is None:
        return work
    index = min(max(index, 0), len(work.lesson.steps) - 1)
    return Work(work.lesson.steps[index].scene, work.lesson, index)


def add_step(work: Work, scene: Scene) -> Work:
    """After the current one. A plain scene becomes a lesson of one step."""
    lesson, at = work.lesson or Lesson(()), work.index + 1 if work.lesson else 0
    step = LessonStep(scene, f"Step {len(lesson.steps) + 1}", knobs=work.step.knobs)
    return Work(scene, replace(lesson, steps=(*lesson.steps[:at], step, *lesson.steps[at:])), at)


def edit_step(work: Work, **changes: object) -> Work:
    if work.lesson is None:
        return work
    steps = list(work.lesson.steps)
    steps[work.index] = replace(steps[work.index], **changes)
    scene = steps[work.index].scene if "scene" in changes else work.scene
    return Work(scene, replace(work.lesson, steps=tuple(steps)), work.index)


def name_lesson(work: Work, title: str) -> Work:
    return Work(work.scene, replace(work.lesson, title=title), work.index) if work.lesson else work


def move_step(work: Work, by: int) -> Work:
    if work.lesson is None or not 0 <= work.index + by < len(work.lesson.steps):
        return work
    steps = list(work.lesson.steps)
    steps.insert(work.index + by, steps.pop(work.index))
    return Work(work.scene, replace(work.lesson, steps=tuple(steps)), work.index + by)


def delete_step(work: Work) -> Work:
    """Without its last step, a lesson is a plain scene again."""
    if work.lesson is None or len(work.lesson.steps) == 1:
        return Work(work.scene)
    steps = work.lesson.steps[: work.index] + work.lesson.steps[work.index + 1 :]
    return go_to(Work(work.scene, replace(work.lesson, steps=steps)), work.index)
