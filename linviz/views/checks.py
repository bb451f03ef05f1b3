"""What only the views can check in a lesson from a file. The rest is in `linviz.scene.checks`."""

from linviz.base.notices import Refusal
from linviz.scene.scene import Lesson
from linviz.views.registry import all_views


def check_views(lesson: Lesson, file_name: str) -> Lesson:
    """A view that does not suit its scene waits until it does, but an unknown one would never be shown."""
    known = {view.name for view in all_views()}
    scenes = (scene for step in lesson.steps for scene in (step.scene, *step.scene.parked))
    for name in (name for scene in scenes for name in scene.display.views if name not in known):
        raise Refusal(f"{file_name} asks for an unknown view, “{name}”. The views are {', '.join(sorted(known))}.")
    return lesson
