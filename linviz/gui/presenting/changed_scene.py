"""Asks what to do with a scene that differs from its lesson step."""

from PySide6.QtWidgets import QMessageBox, QWidget

from linviz.gui.messages import Answer, question
from linviz.scene.history import Work
from linviz.scene.lessons import add_step, edit_step, go_to
from linviz.scene.scene import Scene


def ask_about_changes(window: QWidget, work: Work, scene: Scene, asking: str) -> Work | None:
    """The work after the user has added, stored or discarded the changed scene. None if they cancel."""
    if work.lesson is None:
        return Work(scene)
    if scene == work.lesson.steps[work.index].scene:
        return go_to(work, work.index)
    text = f"The scene on screen differs from step {work.index + 1}, “{work.step.title}”. {asking}"
    choices = {
        "Add it as a step": add_step(work, scene),
        "Update the step": edit_step(work, scene=scene),
        "The step as it was": go_to(work, work.index),
    }
    with question(window, text, Answer.Cancel) as box:
        buttons = {box.addButton(title, QMessageBox.ButtonRole.ActionRole): one for title, one in choices.items()}
        box.setDefaultButton(next(iter(buttons)))
        box.exec()
        return next((one for button, one in buttons.items() if button is box.clickedButton()), None)
