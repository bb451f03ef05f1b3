"""The controls beside a plot's title: its options, its explanation and, on the large plot, the pin."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from linviz.controls.control import Control, option_controls
from linviz.controls.folding import reveal_controls
from linviz.gui.engine import SMALL_VIEW_SECONDS
from linviz.gui.fonts import elided
from linviz.gui.panels.controls import ControlList
from linviz.gui.plots.axis_menu import fill_axis_menu
from linviz.gui.plots.canvas import Canvas
from linviz.gui.popup import Popup
from linviz.gui.session import Session
from linviz.gui.widgets import button, caption, column, icon_button, row, set_shown, tip
from linviz.scene.pins import pin_fit
from linviz.scene.sources import is_supervised
from linviz.views.axis_menu import option_menu
from linviz.views.parts.groups import color_option
from linviz.views.view import Context, View, option
from linviz.worker.scheduler import Scheduler

WHAT_IS_THIS = "What am I looking at?"
HEIGHT, INSET = 22, 5
OPTIONS_WIDTH = 215
TYPING_WIDTH = 400
LONGEST_NAME = 90


class Options(Popup):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.controls = ControlList(session, is_narrow=True)
        self.controls.setFixedWidth(OPTIONS_WIDTH)
        self.fill(column(self.controls))

    def show_controls(self, controls: Sequence[Control], context: Context) -> None:
        width = TYPING_WIDTH if any(one.parameter.kind == "text" for one in controls) else OPTIONS_WIDTH
        has_grown = width > self.controls.width()
        self.controls.setFixedWidth(width)
        self.controls.show_controls(controls, context)
        if has_grown and self.isVisible():
            self.open_at(self.pos())  # back onto the screen


class PlotHeader(QWidget):
    explanation_wanted = Signal()

    def __init__(self, canvas: Canvas, session: Session, *, is_large: bool) -> None:
        super().__init__(canvas)
        self._canvas, self._session, self._is_large = canvas, session, is_large
        self._controls: list[Control] = []
        self.color_by = button("", self._offer_colors, role="header", name="Color by")
        self.pin = button("Pin fit", partial(session.edit, pin_fit), "Keep this model, to compare. Key: P", "header")
        self.opener = button("", self._open_options, "What this plot shows, and how.", "header")
        self.opener.setAccessibleName("Options of the plot")
        self.explain = icon_button("?", WHAT_IS_THIS, self.explanation_wanted.emit, role="header")
        self.options = Options(self, session)
        self.setLayout(row(self.color_by, self.pin, self.opener, self.explain, spacing=2))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        canvas.installEventFilter(self)

    def refresh(self, context: Context, view: View) -> None:
        scene = context.scene
        controls, is_data = option_controls(scene, view), view.name == "data"
        controls = [one for one in controls if not one.parameter.on_axis]
        # Simpson's paradox should take no more gestures than it must, so this one option is not folded away.
        coloring = [one for one in controls if self._is_large and one.parameter.name == color_option(scene).name]
        self._controls = [one for one in controls if one not in coloring]
        self._controls += reveal_controls(scene) if is_data else []
        for control in coloring:
            name = elided(str(control.value), LONGEST_NAME)
            self.color_by.setText(caption(f"Color: {name} ▾" if control.value else "Color by ▾"))
            self.color_by.setToolTip(tip(control.parameter.help))
        self.opener.setText("⚙" if not self._is_large else "Show ▾" if is_data else "Options ▾")
        set_shown(self.color_by, coloring)
        set_shown(self.pin, self._is_large and is_supervised(scene.task))
        set_shown(self.opener, self._controls)
        set_shown(self, not self._session.focus.is_presenting)
        self._place()
        if self.options.isVisible():
            self.options.show_controls(self._controls, context)

    def _offer_colors(self) -> None:
        scene, menu = self._session.scene, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        colors = color_option(scene)
        fill_axis_menu(menu, option_menu(colors, option(scene, colors)), self._session)
        menu.popup(self.color_by.mapToGlobal(self.color_by.rect().bottomLeft()))

    def _open_options(self) -> None:
        with Scheduler().allowing(SMALL_VIEW_SECONDS):  # a number that takes longer comes with a later frame
            self.options.show_controls(self._controls, self._session.context)
        self.options.open_under(self.opener)
        self._session.touch()

    def _place(self) -> None:
        width = self.sizeHint().width()
        self.setGeometry(self._canvas.width() - width - INSET, INSET, width, HEIGHT)
        self._canvas.heading.reserved = 0 if self.isHidden() else width

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False
