"""An axis's choices as a menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from linviz.gui.fonts import elided
from linviz.gui.session import Session
from linviz.gui.widgets import add_checkable
from linviz.views.axis_menu import AxisMenu

LONGEST_TITLE = 360


def fill_axis_menu(menu: QMenu, choices: AxisMenu, session: Session) -> None:
    menu.setStyleSheet("QMenu { menu-scrollable: 1; }")  # a table may have hundreds of columns
    for group in choices():
        menu.addSeparator()
        for choice in group:
            title = elided(choice.title, LONGEST_TITLE)
            add_checkable(menu, title, partial(session.edit, choice.edit), choice.is_current)
