"""Builds the menus from the commands."""

from functools import partial

from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from linviz.gui.command import Command, Menu, Submenu, key_text
from linviz.gui.theme import THEMES
from linviz.gui.widgets import add_checkable, caption
from linviz.gui.workspace import Workspace


def build_menus(window: Workspace, menus: dict[str, Menu]) -> dict[str, QMenu]:
    built = {}
    for key, (title, entries) in menus.items():
        built[key] = menu = QMenu(title, window)
        window.menuBar().addMenu(menu)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                menu.addMenu(submenu := QMenu(entry.title, menu))
                submenu.aboutToShow.connect(partial(_empty, submenu))
                submenu.aboutToShow.connect(partial(entry.fill, submenu))
            else:
                menu.addAction(_action(window, entry))
    return built


def _empty(menu: QMenu) -> None:
    menu.clear()  # which deletes its actions, but not its submenus
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()


def _action(window: Workspace, command: Command) -> QAction:
    action = QAction(command.text + (f"\t{key_text(command)}" if command.typed else ""), window)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    action.setMenuRole(command.role)
    action.triggered.connect(lambda: command.run())
    window.addAction(action)  # so that its keys work while the menu bar is hidden
    return action


def fill_recent(window: Workspace, menu: QMenu) -> None:
    for path in window.preferences.recent_files:
        menu.addAction(caption(f"{path.name}  ({path.parent})"), partial(window.importer.open, path))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def fill_themes(window: Workspace, menu: QMenu) -> None:
    for theme in THEMES.values():
        add_checkable(menu, theme.title, partial(window.set_theme, theme), theme is window.session.theme)


def fill_screens(window: Workspace, menu: QMenu) -> None:
    for number, screen in enumerate(QGuiApplication.screens(), 1):
        text = f"Display {number}: {screen.name()}, {screen.size().width()} × {screen.size().height()}"
        menu.addAction(caption(text), partial(window.slide_show.start, screen))
