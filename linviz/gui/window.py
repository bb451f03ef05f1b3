"""The main window: a workspace, with the menus and keys that command it."""

from PySide6.QtGui import QKeyEvent

from linviz.gui.commands.findables import show_search
from linviz.gui.commands.keys import Keys
from linviz.gui.commands.menu_bar import build_menus
from linviz.gui.commands.menus import menus
from linviz.gui.plots.point_keys import take_point_key
from linviz.gui.workspace import Workspace
from linviz.scene.history import Work


class Window(Workspace):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._menus = menus(self)
        self.menus = build_menus(self, self._menus)
        self.top_bar.export.setMenu(self.menus["export"])
        self.top_bar.search.clicked.connect(lambda: show_search(self, self._menus))

    def start(self, *, present: bool = False) -> None:
        super().start(present=present)
        typed = {sign: one.run for menu in self._menus.values() for one in menu.commands for sign in one.typed}
        keys = Keys(
            self,
            typed,
            self.slide_show.overlay,
            self.focus_slide,
            self._take_point_key,
            self.lesson_bar.exercise.take_key,
        )
        self.windowHandle().installEventFilter(keys)

    def _take_point_key(self, event: QKeyEvent) -> bool:
        return any(take_point_key(self.session, canvas.plot, event) for canvas in self.stage.canvases)
