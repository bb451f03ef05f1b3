"""What a plot's title opens: the views as thumbnails, a column for each question, and what to do with this plot."""

import textwrap
from collections.abc import Callable, Iterable
from functools import cache, partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from linviz.files.library import asset
from linviz.gui.popup import Popup
from linviz.gui.widgets import button, column, heading, row
from linviz.views.questions import by_question
from linviz.views.view import View

THUMBNAIL = QSize(72, 45)
ROW_PADDING, REST_OF_PICKER = 6, 90
"""In pixels: around a thumbnail, and for the headings, the foot and the margins."""
LONGEST_LINE = 16
SIDEWAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


@cache
def view_icon(name: str) -> QIcon:
    """Cached, since Qt keeps a scaled copy of every new icon that it paints.

    The program's own icon stands in until `./run pictures` has drawn a new view.
    """
    picture = asset("thumbnails", f"view-{name}.png")
    return QIcon(str(picture if picture.is_file() else asset("icon.svg")))


class ViewPicker(Popup):
    def __init__(self, parent: QWidget, views: Iterable[View], current: str, choose: Callable[[str], None]) -> None:
        for hidden in parent.findChildren(ViewPicker):  # one that gave way had to outlive its menu's dialog
            hidden.deleteLater()
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choose, groups = choose, by_question(views)
        room = self.screen().availableGeometry().height() - REST_OF_PICKER
        height = min(room // max(map(len, groups.values())) - ROW_PADDING, THUMBNAIL.height())
        size = THUMBNAIL * (height / THUMBNAIL.height())
        self.tiles = {
            question: [self._tile(view, size, view.name == current) for view in own] for question, own in groups.items()
        }
        columns = (column(heading(question), *tiles, None, spacing=0) for question, tiles in self.tiles.items())
        self._foot = row(None, spacing=16)
        self.fill(column(row(*columns, None, spacing=4), self._foot, spacing=8))

    def offer(self, commands: QMenu) -> None:
        """Add each of the menu's entries as a link in the footer."""
        for action in commands.actions():
            if isinstance(submenu := action.menu(), QMenu):
                link = button(f"{action.text()} ▾", role="link")
                link.clicked.connect(partial(self._open_submenu, submenu, link))
            else:
                link = self.link(action.text(), action.trigger)
            link.setAutoDefault(True)  # so that Enter presses it
            self._foot.insertWidget(self._foot.count() - 1, link)

    def _open_submenu(self, menu: QMenu, link: QWidget, _: bool = False) -> None:
        """Hide the picker and open a submenu, so that the panels that it changes are visible."""
        self.hide()
        menu.popup(link.mapToGlobal(link.rect().bottomLeft()))

    def _tile(self, view: View, size: QSize, is_current: bool) -> QPushButton:
        tile = button("", partial(self._pick, view.name), view.help, "tile", name=view.title)
        tile.setText("\n".join(f" {line}" for line in textwrap.wrap(view.title, LONGEST_LINE)))
        tile.setIcon(view_icon(view.name))
        tile.setIconSize(size)
        tile.setAutoDefault(True)
        tile.setCheckable(True)
        tile.setChecked(is_current)
        tile.installEventFilter(self)
        return tile

    def _pick(self, name: str) -> None:
        self.close()
        self._choose(name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Left and Right change column. A button would take them for Up and Down."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in SIDEWAYS):
            return False
        columns = list(self.tiles.values())
        at, line = next(
            (at, tiles.index(tile)) for at, tiles in enumerate(columns) for tile in tiles if tile is watched
        )
        beside = columns[(at + SIDEWAYS[Qt.Key(event.key())]) % len(columns)]
        beside[min(line, len(beside) - 1)].setFocus()
        return True
