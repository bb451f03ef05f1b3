"""The large view and the small ones, each with its header and its menu."""

import math
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from linviz.files.export.listings import TABLE_FORMATS
from linviz.files.manual import paragraph_on
from linviz.gui.engine import LARGE_VIEW_SECONDS, SMALL_VIEW_SECONDS, Engine, RefreshTask
from linviz.gui.explanation import Explanation
from linviz.gui.plots.axis_menu import fill_axis_menu
from linviz.gui.plots.canvas import Canvas
from linviz.gui.plots.plot import HEADER
from linviz.gui.printing.slide_layout import LARGE_HEIGHT, LARGE_SHARE, square_width
from linviz.gui.session import Session
from linviz.gui.stage.plot_header import WHAT_IS_THIS, PlotHeader
from linviz.gui.stage.repeat_menu import add_repeat_menu
from linviz.gui.stage.solver_player import SolverPlayer
from linviz.gui.stage.view_buttons import ViewButtons
from linviz.gui.stage.view_picker import ViewPicker
from linviz.gui.widgets import add_checkable, set_shown, tip
from linviz.scene.edits import set_display, unzoomed
from linviz.scene.scene import Scene, Zoom
from linviz.views.multiples import panel_views
from linviz.views.parts.framing import has_regions
from linviz.views.questions import by_question
from linviz.views.registry import shown_views, suited_views, with_view
from linviz.views.view import Context, Frame, View

PLACES = 3
GAP = 8
LOWEST_SMALL = 170


class Stage(QWidget):
    table_copy_wanted = Signal(object, object)
    table_file_wanted = Signal(object, object)
    """Both signals carry the view and the table format."""
    manual_wanted = Signal(str)

    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self._all = [Canvas(session, engine, shown_views(session.scene)[0]) for _ in range(PLACES)]
        self._buttons = [ViewButtons(canvas, session, engine) for canvas in self._all]
        self.headers = [PlotHeader(canvas, session, is_large=canvas is self._all[0]) for canvas in self._all]
        self.player = SolverPlayer(session, engine)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: tuple[int, bool, int | None, int] = (0, False, None, 0)
        self._is_square = False
        for place, canvas in enumerate(self._all):
            canvas.menu_wanted.connect(partial(self._pop_up, place))
            self.headers[place].explanation_wanted.connect(partial(self._explain, place))
        session.navigated.connect(self._forget)
        self._arrange(session.context)

    @property
    def canvases(self) -> list[Canvas]:
        return self._all[: self._arranged[0]]

    @property
    def active_canvas(self) -> Canvas:
        """The plot under the pointer, or else that with the focus, or else the large one."""
        under = (canvas for canvas in self.canvases if canvas.underMouse())
        return next(under, next((canvas for canvas in self.canvases if canvas.hasFocus()), self._all[0]))

    def parts_around(self, panels: list[RefreshTask]) -> list[RefreshTask]:
        """All refresh tasks by priority, so that the panels' numbers do not wait behind a small view.

        The panels and the small plots take turns while the hand moves, except for the one that it is in.
        """
        times = (LARGE_VIEW_SECONDS, SMALL_VIEW_SECONDS, SMALL_VIEW_SECONDS)
        turns = [None if place == 0 or canvas.is_in_hand else place for place, canvas in enumerate(self._all)]
        plots = [RefreshTask(partial(self._refresh, at), times[at], True, turns[at]) for at in range(PLACES)]
        panels = [one if one.follows_pointer else one._replace(turn=0) for one in panels]
        return [RefreshTask(self._arrange), plots[0], *panels, RefreshTask(self.player.refresh), *plots[1:]]

    def scene_as_shown(self) -> Scene:
        """The scene with each plot's pan and zoom, which are added to a scene only when it is stored."""
        scene = self._session.scene
        for plot in (canvas.plot for canvas in self.canvases if canvas.content.is_moved):
            zoom = Zoom(plot.content.view.name, plot.viewport.limits, plot.viewport.keys)
            scene = set_display(scene, zooms=(*(one for one in scene.display.zooms if one.view != zoom.view), zoom))
        return scene

    def set_zoom(self, zoom: float) -> None:
        for canvas in self._all:
            canvas.zoom = zoom
            canvas.setObjectName("" if self._session.focus.is_presenting else "plot")
            canvas.style().polish(canvas)

    def refit(self) -> None:
        self._session.edit(unzoomed)
        for canvas in self._all:
            for plot in canvas.plots:
                plot.content.refit()
        self._engine.redraw()

    def pick_view(self) -> None:
        self._pop_up(self._all.index(self.active_canvas))

    def explain_view(self) -> None:
        self._explain(self._all.index(self.active_canvas))

    def fill_menu(self, menu: QMenu, place: int) -> None:
        """Fill a menu of the menu bar with the choices that the plot's title offers."""
        scene = self._session.scene
        for question, views in by_question(suited_views(scene).values()).items():
            menu.addMenu(group := QMenu(question, menu))
            group.setToolTipsVisible(True)
            for view in views:
                show = partial(self._show_view, place, view.name)
                is_shown = shown_views(scene)[place : place + 1] == [view]
                add_checkable(group, view.title, show, is_shown).setToolTip(tip(view.help))
        menu.addSeparator()
        self._add_commands(menu, place)

    def _show_view(self, place: int, name: str | None) -> None:
        self._session.edit(lambda scene: with_view(scene, place, name))

    def _add_commands(self, menu: QMenu, place: int) -> None:
        scene, names = self._session.scene, [view.name for view in shown_views(self._session.scene)]

        def add(text: str, at: int, name: str | None) -> None:
            menu.addAction(text, partial(self._show_view, at, name))

        if place < len(names):
            add_repeat_menu(menu, self._session, lambda scene: with_view(scene, 0, names[place]))
            self._offer_axes(menu, self._all[place].content.frame)
            menu.addAction(WHAT_IS_THIS, partial(self._explain, place))
            self._offer_table(menu, shown_views(scene)[place])
        if 0 < place < len(names):
            add("Make this the large view", 0, names[place])
            add("Close this view", place, None)
        spare = next((name for name in suited_views(scene) if name not in names), None)
        if place < len(names) < PLACES and spare:
            add("Add another view", len(names), spare)

    def _offer_axes(self, menu: QMenu, frame: Frame) -> None:
        """Add the axis labels' menus, so that the keyboard can reach them."""
        for title, choices in (("Horizontal axis", frame.x_menu), ("Vertical axis", frame.y_menu)):
            if choices:
                menu.addMenu(submenu := QMenu(title, menu))
                fill_axis_menu(submenu, choices, self._session)

    def _offer_table(self, menu: QMenu, view: View) -> None:
        if view.listing is None:
            return
        for title, wanted in (("Copy the table", self.table_copy_wanted), ("Export the table", self.table_file_wanted)):
            formats = QMenu(title, menu)
            menu.addMenu(formats)
            for kind in TABLE_FORMATS:
                formats.addAction(kind.name, partial(wanted.emit, view, kind))

    def _pop_up(self, place: int) -> None:
        scene, canvas = self._session.scene, self._all[place]
        current = shown_views(scene)[place].name
        picker = ViewPicker(self.window(), suited_views(scene).values(), current, partial(self._show_view, place))
        self._add_commands(commands := QMenu(picker), place)
        picker.offer(commands)
        picker.open_at(canvas.mapToGlobal(QPoint(0, HEADER)))

    def _explain(self, place: int) -> None:
        """Open the view's explanation, beside the plot if there is room."""
        view, canvas = shown_views(self._session.scene)[place], self._all[place]
        paragraph = paragraph_on(view.name) or view.help
        popup = Explanation(self.window(), view.title, paragraph, partial(self.manual_wanted.emit, "views.md"))
        left = canvas.width() if place < PLACES - 1 else -popup.sizeHint().width()
        popup.open_at(canvas.mapToGlobal(QPoint(left, 0)))

    def _forget(self) -> None:
        for canvas in self._all:
            canvas.show_views(canvas.shown, afresh=True)

    def _refresh(self, place: int, context: Context) -> None:
        if place < len(self.canvases) and context.scene == self._views_for:  # a view cannot draw every scene
            canvas = self._all[place]
            canvas.refresh(context)
            frame, is_alone = canvas.content.frame, len(canvas.plots) == 1
            buttons = (*canvas.content.view.buttons(context.scene), *(frame.buttons if is_alone else ()))
            self._buttons[place].offer(() if self._is_slide or canvas.plots[0].content.refusal else buttons)
            if place == 0 and not canvas.content.is_waiting:
                # A classifier's plane may change when a gesture ends, and the plots must not jump then.
                is_plane = canvas.content.view.name == "data" and has_regions(context.scene)
                self._is_square = is_alone and (frame.equal or is_plane)
                self._lay_out(len(self.canvases))
            self._buttons[place].make_room()

    @property
    def _is_slide(self) -> bool:
        return self._session.focus.is_presenting or self._session.focus.is_editing

    def _arrange(self, context: Context) -> None:
        views = shown_views(context.scene)
        self._views_for = context.scene
        for canvas, view in zip(self._all, views, strict=False):
            canvas.show_views(panel_views(context.scene, view) if canvas is self._all[0] else [(view, None)])
        for header, view in zip(self.headers, views, strict=False):
            header.refresh(context, view)
        self._lay_out(len(views))

    def _share_above(self) -> int:
        """The large plot's height in percent: half the window's, as long as the small plots stay legible."""
        room = self.height() - GAP - (0 if self.player.isHidden() else self.player.height() + GAP)
        wanted = min(self.window().height() / 2, room - LOWEST_SMALL)
        return math.ceil(100 * max(wanted / max(room, 1), LARGE_HEIGHT))

    def _lay_out(self, count: int) -> None:
        """The small views go under the large one; but beside it on a slide, and where that makes it nearer square."""
        is_slide, width = self._is_slide, self.width()
        square = square_width(width, self.height()) if self._is_square else None
        share = round(100 * LARGE_SHARE) if is_slide else square and round(100 * square / width)
        share = None if self._session.work.step.page else share  # beside a page there is no width to spare
        above = self._share_above()
        if self._arranged == (count, is_slide, share, above):
            return
        self._arranged, grid, small = (count, is_slide, share, above), self._grid, count - 1
        for place, canvas in enumerate(self._all):
            if share:
                cell = (0, 0, 2, 1) if place == 0 else (place - 1, 1, 3 - max(small, place), 1)
            else:
                cell = (0, 0, 1, 2) if place == 0 else (2, place - 1, 1, 3 - max(small, place))
            grid.addWidget(canvas, *cell)
            set_shown(canvas, place <= small)
        grid.addWidget(self.player, 2 if share else 1, 0, 1, 2)
        grid.setSpacing(0 if is_slide else GAP)
        for index, stretch in enumerate((1, 1, 0) if share else (above, 0, 100 - above if small else 0)):
            grid.setRowStretch(index, stretch)
        for index, stretch in enumerate((share, 100 - share if small else 0) if share else (1, 1)):
            grid.setColumnStretch(index, stretch)
        grid.activate()
