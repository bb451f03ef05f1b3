"""The `Command` type and the list of tools. The commands themselves are in `menus`."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

Standard = QKeySequence.StandardKey
Role = QAction.MenuRole
TOOLS = (
    ("add", "Add", "A", "Click to add a point; drag the background to pan."),
    ("brush", "Brush", "D", "Drag to spray points."),
    ("select", "Select", "S", "Drag a box around points, then move, delete or relabel them."),
    ("erase", "Erase", "E", "Drag over points to remove them."),
)


class Command(NamedTuple):
    text: str
    run: Callable[[], object]
    keys: tuple[str | Standard, ...] = ()
    typed: str = ""
    """Characters that run it, however the keyboard produces them."""
    role: Role = Role.NoRole
    """Its place in the application menu of macOS. Left to itself, Qt would guess that from the text."""


class Submenu(NamedTuple):
    title: str
    fill: Callable[[QMenu], None]
    """Called with the emptied menu each time that it opens."""


Entry: TypeAlias = Command | Submenu | None
"""None is a separator."""


class Menu(NamedTuple):
    title: str
    entries: list[Entry]

    @property
    def commands(self) -> list[Command]:
        return [entry for entry in self.entries if isinstance(entry, Command)]


def key_text(command: Command) -> str:
    keys = [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in command.keys]
    signs = ["Space" if sign == " " else sign for sign in command.typed if not sign.isalpha() and sign != "="]
    return " or ".join([*keys[:1], *signs])
