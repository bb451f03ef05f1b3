"""Opens the window from Python."""

from linviz.api.fits import Fit
from linviz.api.keywords import file_name, load_given
from linviz.api.processes import start_window
from linviz.base.notices import Refusal
from linviz.files.scenes import encode
from linviz.scene.scene import Lesson, LessonStep


def show(table: object, formula: str | None = None, **options: object) -> None:
    """Open the window on a fit, or on a table with the options of `fit`.

    It runs in a process of its own, so this returns as soon as it is open. Nothing done there changes the table or the
    fit here. Without a display, this raises `Refusal`.
    """
    if isinstance(table, Fit):
        if formula or options:
            raise Refusal("A fit is shown as it is. To use other options, give them with its table.")
        return start_window(["-"], encode(Lesson((LessonStep(table._scene),))))
    given, loaded = load_given(table, {"formula": formula, **options})
    if name := file_name(table):  # the window reads it too, and so can say what it set aside
        return start_window([*given.as_flags(), "--", name], b"")
    return start_window(["-"], encode(loaded.opened.lesson))
