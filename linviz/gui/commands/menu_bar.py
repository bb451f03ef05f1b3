"""Builds the menus from the commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from linviz.gui.command import Command, Entry, key_text
from linviz.gui.theme import THEMES
from linviz.gui.widgets import add_checkable, caption
from linviz.gui.workspace import Workspace


def build_menus(window: Workspace, entries: dict[str, list[Entry]]) -> dict[str, QMenu]:
    fillers: dict[str, Callable[[QMenu], None]] = {
        "Open &recent": partial(_recent, window),
        "&Large view": partial(window.stage.fill_menu, place=0),
        "&Second view": partial(window.stage.fill_menu, place=1),
        "T&hird view": partial(window.stage.fill_menu, place=2),
        "&Theme": partial(_themes, window),
        "Present &on": partial(_screens, window),
    }
    built = {}
    for title, its_entries in entries.items():
        built[title.replace("&", "")] = menu = QMenu(title, window)
        window.menuBar().addMenu(menu)
        for entry in its_entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, str):
                menu.addMenu(submenu := QMenu(entry, menu))
                submenu.aboutToShow.connect(partial(fillers[entry], submenu))
            else:
                menu.addAction(_action(window, entry))
    return built


def _action(window: Workspace, command: Command) -> QAction:
    action = QAction(command.text + (f"\t{key_text(command)}" if command.typed else ""), window)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    action.setMenuRole(command.role)
    action.triggered.connect(lambda: command.run())
    window.addAction(action)  # so that its keys work while the menu bar is hidden
    return action


def _recent(window: Workspace, menu: QMenu) -> None:
    menu.clear()
    for path in window.preferences.recent_files:
        menu.addAction(caption(f"{path.name}  ({path.parent})"), partial(window.importer.open, path))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _themes(window: Workspace, menu: QMenu) -> None:
    menu.clear()
    for theme in THEMES.values():
        add_checkable(menu, theme.title, partial(window.set_theme, theme), theme is window.session.theme)


def _screens(window: Workspace, menu: QMenu) -> None:
    menu.clear()
    for number, screen in enumerate(QGuiApplication.screens(), 1):
        text = f"Display {number}: {screen.name()}, {screen.size().width()} × {screen.size().height()}"
        menu.addAction(caption(text), partial(window.slide_show.start, screen))
