"""The named models and the current one, a line each with its errors on the same rows."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QInputDialog, QMenu, QToolTip, QWidget

from linviz.base.text import displayed
from linviz.controls.errors import GUESSING, HELD_OUT, ModelLine, ModelList, model_list, unscored_lines
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.panels.card import PADDING
from linviz.gui.panels.fading import FADED, Fader
from linviz.gui.panels.model.errors import COLORS
from linviz.gui.session import Session
from linviz.gui.widgets import button, icon_button, set_shown, tip
from linviz.gui.written import Written
from linviz.scene.edits import set_display, toggle_test
from linviz.scene.pins import make_current, remove_pin, rename_pin
from linviz.scene.scene import Pin, Scene
from linviz.scene.sources import is_supervised
from linviz.scene.tables.table import TEST
from linviz.views.registry import shown_views, with_view
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

ROW = 17
TOP = 4 + ROW
TEXT = 0.9
MENU_WIDTH = 14
UNSCORED = "can't be scored"
LINES_BESIDE_PINS = 5
"""Two header lines, the current model, the baseline and the links."""


def _with_comparison(scene: Scene) -> Scene:
    if shown_views(scene)[0].name == "comparison":
        return with_view(scene, 0, "data")
    return with_view(set_display(scene, repeat=None), 0, "comparison")  # panels would part the models again


class NamedModels(QWidget):
    """Painted rather than laid out, because it changes with every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Named models")
        self.listed = ModelList()
        self._session, self._fader = session, Fader(self, self)
        help = "The models refitted on the same rows and folds, as a dot plot and a table."
        self._compare = button("Compare", lambda: session.edit(_with_comparison), help, "link")
        self._reveal = button("", lambda: session.edit(toggle_test), "Show or hide the test rows. Key: T", "link")
        self._unpin = icon_button(
            "✕", "Remove the pins", partial(session.edit, partial(set_display, pins=())), role="link"
        )
        for link in (self._compare, self._reveal, self._unpin):
            link.setParent(self)

    def refresh(self, context: Context) -> None:
        """The current model has room for a line even while it is among the pinned, so turning a knob moves nothing."""
        scene = context.scene
        set_shown(self, is_shown := is_supervised(scene.task) and scene.display.pins)
        if not is_shown:
            return
        self.setFixedHeight((len(scene.display.pins) + LINES_BESIDE_PINS) * ROW + 10)
        self._compare.setText("Back to the data" if shown_views(scene)[0].name == "comparison" else "Compare")
        self._reveal.setText("hide test" if scene.display.test_revealed else "reveal test")
        set_shown(self._reveal, (scene.data.table.sets.values == TEST).any())
        for link, left in ((self._compare, PADDING), (self._reveal, PADDING + 120), (self._unpin, self.width() - 24)):
            link.adjustSize()
            link.move(left, self.height() - ROW - 4)
        try:
            with self._fader.refreshing():
                listed = model_list(context)
        except Pending:
            self._show(ModelList(self.listed.title, self._waiting_lines(scene)))
            raise
        self._show(listed)

    def _waiting_lines(self, scene: Scene) -> tuple[ModelLine, ...]:
        """Current names with the previous errors, so that a click never reaches a removed model."""
        cells = {line.pin: line.cells for line in self.listed.lines if line.name != GUESSING}
        named = [line._replace(cells=cells.get(line.pin, {})) for line in unscored_lines(scene)]
        return (*named, *(line for line in self.listed.lines[-1:] if line.name == GUESSING))

    def _show(self, listed: ModelList) -> None:
        if listed != self.listed:
            self.listed = listed
            self.setAccessibleDescription(
                "; ".join(f"{one.name}: {', '.join(one.cells.values())}" for one in self.listed.lines)
            )
            self.update()

    def _line_at(self, y: float) -> ModelLine | None:
        index = int((y - TOP) // ROW) - 1
        return self.listed.lines[index] if 0 <= index < len(self.listed.lines) else None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (line := self._line_at(event.y())):
            how = "Click to make it current; ⋮ renames or removes it." if line.pin else ""
            QToolTip.showText(event.globalPos(), tip(line.name) + tip(line.refusal) + tip(how), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = self._line_at(event.position().y())
        if line is None or (pin := line.pin) is None:
            return
        if event.button() == Qt.MouseButton.LeftButton and event.position().x() < self.width() - PADDING - MENU_WIDTH:
            self._session.edit(lambda scene: make_current(scene, pin))
        else:
            self._pop_up(pin, line.name, event.globalPosition().toPoint())

    def _pop_up(self, pin: Pin, name: str, at: QPoint) -> None:
        def rename() -> None:
            text, is_accepted = QInputDialog.getText(self, "Rename", "Name, or nothing for the default:", text=name)
            if is_accepted:
                self._session.edit(lambda scene: rename_pin(scene, pin, text))

        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Make current", lambda: self._session.edit(lambda scene: make_current(scene, pin)))
        menu.addAction("Rename…", rename)
        menu.addAction("Remove", lambda: self._session.edit(lambda scene: remove_pin(scene, pin)))
        menu.popup(at)

    @property
    def written(self) -> list[Written]:
        """The title alone, since a click on a line chooses its model."""
        return [Written(self.listed.title, plot_font(TEXT), QRectF(PADDING, TOP - ROW, self.width() - PADDING, ROW))]

    def paintEvent(self, event: QPaintEvent) -> None:
        def write(left: float, right: float, row: int, text: str, color: str, is_name: bool = False) -> None:
            side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
            box = QRectF(left, TOP + ROW * row, right - left, ROW)
            painter.setPen(theme.text_color(color))
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, elided(displayed(text), box.width(), TEXT))

        theme, right = self._session.theme, float(self.width() - PADDING - MENU_WIDTH + 6)
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, theme.color("border"))
            painter.setOpacity(1.0 if self.isEnabled() else FADED)
            painter.setFont(plot_font(TEXT))
            for row, line in enumerate(self.listed.lines, 1):
                if line.is_current:
                    painter.fillRect(QRectF(0, TOP + ROW * row, self.width(), ROW), theme.color("fit", 0.1))
                if line.pin or line.is_current:
                    painter.fillRect(QRectF(3, TOP + ROW * row + 3, 4, ROW - 6), theme.color(line.color))
                write(right, right + MENU_WIDTH, row, "⋮" if line.pin else "", "muted")
            write(PADDING, self.width(), -1, self.listed.title, "muted", is_name=True)
            end = right
            for name in (
                name for name in ("test", HELD_OUT, "train") if any(name in one.cells for one in self.listed.lines)
            ):
                texts = [name, *(line.cells.get(name, "") for line in self.listed.lines)]
                left = right - max(text_width(text, TEXT) for text in texts) - 7
                for row, text in enumerate(texts):
                    write(left, right, row, text, COLORS[name])
                right = left
            right = (
                min(right, end - text_width(UNSCORED, TEXT) - 7)
                if any(one.refusal for one in self.listed.lines)
                else right
            )
            for row, line in enumerate(self.listed.lines, 1):
                write(PADDING, right, row, line.name, line.color, is_name=True)
                write(right, end, row, UNSCORED if line.refusal else "", "muted")
