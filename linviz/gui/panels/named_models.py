"""The named models and the current one, a line each with its errors. It takes the error table's place."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QInputDialog, QMenu, QToolTip, QWidget

from linviz.analysis.fitting.fit import Score, scores_on
from linviz.analysis.text.model_names import model_names
from linviz.core.notices import Refusal
from linviz.core.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.panels.card import PADDING
from linviz.gui.session import Session
from linviz.gui.widgets import button, set_shown, tip
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_display, toggle_test
from linviz.scene.pins import compared_models, current_model, is_same_model, make_current, remove_pin, rename_pin
from linviz.scene.scene import Pin, Scene
from linviz.scene.table import SET_NAMES, TEST
from linviz.views.parts.captions import error_name, error_text, model_color, pin_names
from linviz.views.registry import shown_views, with_view
from linviz.views.view import Context

ROW = 19
TOP = 6
TEXT = 0.9
MENU_WIDTH = 14
HEADINGS = {"validation": "valid."}


class ModelLine(NamedTuple):
    name: str
    color: str
    cells: dict[str, str]
    pin: Pin | None
    is_current: bool


def model_lines(context: Context) -> Iterator[ModelLine]:
    """A pinned fit is scored as it is drawn, on the rows as they are now."""
    scene, current = context.scene, current_model(context.scene)

    def cells(pin: Pin | None) -> dict[str, str]:
        scores: dict[str, Score] = {}
        with suppress(Refusal):  # the plot says why, once that model is current
            if pin:
                scores = scores_on(FitRequest.of(scene, pin), FitRequest.of(make_current(scene, pin)).sample)
            else:
                scores = context.scores
        seen = (name for name in scores if name != "test" or scene.display.test_revealed)
        return {name: error_text(scene.task, scores[name].error) for name in seen}

    is_listed = False
    for pin, name in zip(scene.display.pins, pin_names(scene), strict=True):
        is_current = (
            context.shows_the_fit and is_same_model(pin, current) and pin.table.columns == current.table.columns
        )
        is_listed |= is_current
        yield ModelLine(name, model_color(scene, pin), cells(pin), pin, is_current)
    if not is_listed:
        models = compared_models(scene)
        yield ModelLine(
            "now" if models == scene.display.pins else model_names(models)[-1], "fit", cells(None), None, True
        )


def _with_comparison(scene: Scene) -> Scene:
    if shown_views(scene)[0].name == "comparison":
        return with_view(scene, 0, "data")
    return with_view(set_display(scene, repeat=None), 0, "comparison")  # panels would part the models again


class NamedModels(QWidget):
    """Painted rather than laid out, because it changes with every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Named models")
        self.lines: list[ModelLine] = []
        self._session, self._title = session, ""
        help = "The models refitted on the same rows and folds, as a dot plot and a table."
        self._compare = button("Compare", lambda: session.edit(_with_comparison), help, "link")
        self._reveal = button("", lambda: session.edit(toggle_test), "Show or hide the test rows. Key: T", "link")
        self._unpin = button("✕", partial(session.edit, partial(set_display, pins=())), "Remove the pins.", "link")
        self._unpin.setAccessibleName("Remove the pins")
        for link in (self._compare, self._reveal, self._unpin):
            link.setParent(self)

    def refresh(self, context: Context) -> None:
        scene, lines = context.scene, list(model_lines(context))
        if lines != self.lines:
            self.lines, self._title = lines, error_name(scene.task).upper()
            self.setAccessibleDescription("; ".join(f"{one.name}: {', '.join(one.cells.values())}" for one in lines))
            self.setFixedHeight(2 * TOP + (len(lines) + 2) * ROW + 2)
            self.update()
        self._compare.setText("Back to the data" if shown_views(scene)[0].name == "comparison" else "Compare")
        self._reveal.setText("hide test" if scene.display.test_revealed else "reveal test")
        set_shown(self._reveal, (scene.data.table.sets.values == TEST).any())
        for link, left in ((self._compare, PADDING), (self._reveal, PADDING + 120), (self._unpin, self.width() - 24)):
            link.adjustSize()
            link.move(left, TOP + (len(lines) + 1) * ROW + 2)

    def _line_at(self, y: float) -> ModelLine | None:
        index = int((y - TOP) // ROW) - 1
        return self.lines[index] if 0 <= index < len(self.lines) else None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (line := self._line_at(event.y())):
            how = "Click to make it current; ⋮ renames or removes it." if line.pin else "The current model."
            QToolTip.showText(event.globalPos(), tip(line.name) + tip(how), self)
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

    def paintEvent(self, event: QPaintEvent) -> None:
        def write(left: float, right: float, row: int, text: str, color: str, is_name: bool = False) -> None:
            side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
            box = QRectF(left, TOP + ROW * row, right - left, ROW)
            painter.setPen(theme.text_color(color))
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, elided(displayed(text), box.width(), TEXT))

        theme, right = self._session.theme, float(self.width() - PADDING - MENU_WIDTH + 6)
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, theme.color("border"))
            painter.setOpacity(1.0 if self.isEnabled() else 0.35)
            painter.setFont(plot_font(TEXT))
            for row, line in enumerate(self.lines, 1):
                if line.is_current:
                    painter.fillRect(QRectF(0, TOP + ROW * row, self.width(), ROW), theme.color("fit", 0.1))
                painter.fillRect(QRectF(3, TOP + ROW * row + 3, 4, ROW - 6), theme.color(line.color))
                write(right, right + MENU_WIDTH, row, "⋮" if line.pin else "", "muted")
            for name in (name for name in reversed(SET_NAMES) if any(name in line.cells for line in self.lines)):
                texts = [HEADINGS.get(name, name), *(line.cells.get(name, "–") for line in self.lines)]
                left = right - max(text_width(text, TEXT) for text in texts) - 7
                for row, text in enumerate(texts):
                    write(left, right, row, text, name)
                right = left
            write(PADDING, right, 0, self._title, "muted", is_name=True)
            for row, line in enumerate(self.lines, 1):
                write(PADDING, right, row, line.name, line.color, is_name=True)
