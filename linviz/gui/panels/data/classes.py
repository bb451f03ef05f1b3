"""Which class the tools draw."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from linviz.controls.control import drawn_label
from linviz.gui.fonts import elided
from linviz.gui.panels.icons import marker_icon
from linviz.gui.session import Session
from linviz.gui.widgets import button, caption, column, heading, set_shown
from linviz.scene.formulas.columns import target_column
from linviz.scene.points import MAX_DRAWN_CLASSES, class_labels, relabel_points
from linviz.scene.scene import Scene
from linviz.views.parts.rows import class_symbol

NAME_PIXELS = 56


def choose_class(session: Session, slot: int) -> None:
    """Choose the class to draw, and relabel the selected points. A slot past the last class adds a class."""
    if session.scene.task == "classification":
        slot, selection = min(slot, len(class_labels(session.scene))), session.focus.selection
        session.set_focus(class_slot=slot)
        session.edit(
            lambda scene: relabel_points(scene, selection, str(drawn_label(scene, slot))) if selection else scene
        )
        session.touch()


def _classes_in_use(scene: Scene) -> int:
    """The number of classes that have points. Drawn data also holds labels that are not yet used."""
    if not scene.data.recipe:
        return len(class_labels(scene, MAX_DRAWN_CLASSES))
    return int(np.nanmax(target_column(scene.columns, scene.data.table).values, initial=0)) + 1


class ClassSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._grid = session, QGridLayout()
        self._shown: object = None
        self.buttons: list[QPushButton] = []
        for slot in range(MAX_DRAWN_CLASSES):
            help = "Draw this class, or give it to the selected points." + (f" Key: {slot + 1}" if slot < 9 else "")
            self.buttons.append(button("", partial(choose_class, session, slot), help, "chip"))
            self.buttons[-1].setCheckable(True)
            self.buttons[-1].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._grid.setSpacing(1)
        self.setLayout(column(heading("Class to draw"), self._grid, spacing=4))

    def show_scene(self, scene: Scene) -> None:
        labels, theme = class_labels(scene, MAX_DRAWN_CLASSES), self._session.theme
        chosen = min(self._session.focus.class_slot, len(labels))
        last = max(_classes_in_use(scene), chosen)  # one more than are in use, to begin another with
        for slot, one in enumerate(self.buttons):
            one.setChecked(slot == chosen)
        if self._shown == (labels, theme, last):
            return
        self._shown, across = (labels, theme, last), 3 if all(len(text) <= 3 for text in labels) else 2
        for slot, one in enumerate(self.buttons):
            self._grid.addWidget(one, *divmod(slot, across))
            one.setText(caption(elided(labels[slot], NAME_PIXELS)) if slot < len(labels) else "new")
            one.setAccessibleName(labels[slot] if slot < len(labels) else "new")
            one.setIcon(marker_icon(theme, class_symbol(slot), "solid", slot))
            set_shown(one, slot <= last)
