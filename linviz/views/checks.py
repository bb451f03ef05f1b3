"""Validates the view names in a loaded lesson. The other checks are in `linviz.scene.checks`."""

from linviz.base.notices import Refusal
from linviz.scene.scene import Lesson
from linviz.views.registry import all_views


def check_views(lesson: Lesson, file_name: str) -> Lesson:
    """Refuse unknown view names. A known view that does not apply to its scene is allowed."""
    known = {view.name for view in all_views()}
    scenes = (scene for step in lesson.steps for scene in (step.scene, *step.scene.parked))
    for name in (name for scene in scenes for name in scene.display.views if name not in known):
        raise Refusal(f"{file_name} asks for an unknown view, “{name}”. The views are {', '.join(sorted(known))}.")
    return lesson
