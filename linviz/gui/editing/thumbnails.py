"""Steps as a grid of small slides, which are drawn one a frame as they come into sight."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.controls.slides import before
from linviz.gui.editing.preview import PROJECTOR
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.gui.session import Session
from linviz.gui.widgets import tip
from linviz.scene.scene import LessonStep
from linviz.worker.scheduler import Pending

THUMBNAIL = QSize(220, 165)
GAPS = QSize(20, 40)
TRIES = 3
"""How many steps may wait for the worker at once, so that a slow one does not hold up the rest."""


class Thumbnails(QListWidget):
    dragged = Signal(int)
    """The current step was dragged to this place."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setAccessibleName("Thumbnails")
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.steps: Sequence[LessonStep] = ()
        self._session, self._theme, self._icons = session, session.theme, dict[LessonStep, QIcon]()
        self._is_held = False
        self.verticalScrollBar().valueChanged.connect(lambda _: session.touch())

    def set_zoom(self, zoom: float) -> None:
        if self.iconSize() != THUMBNAIL * zoom:
            self._icons.clear()
        self.setIconSize(THUMBNAIL * zoom)
        self.setGridSize((THUMBNAIL + GAPS) * zoom)

    @property
    def chosen(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def show_steps(self, steps: Sequence[LessonStep], current: int) -> None:
        kept = self._icons if self._theme is self._session.theme else {}
        self.steps, self._theme = steps, self._session.theme
        self._icons = {step: kept[step] for step in steps if step in kept}
        while self.count() > len(steps):
            self.takeItem(self.count() - 1)
        blank = self._icon(None)
        for index, step in enumerate(steps):
            item = self.item(index) or QListWidgetItem(self)
            item.setText(displayed(f"{index + 1}. {step.title}"))
            item.setToolTip(tip(step.title))
            item.setSizeHint(self.gridSize() - QSize(6, 8))
            item.setIcon(self._icons.get(step, blank))
        self.clearSelection()
        self.setCurrentRow(current, self.selectionModel().SelectionFlag.ClearAndSelect)
        self._session.touch()

    def draw_one(self) -> None:
        in_sight = (at for at in range(self.count()) if self.visualItemRect(self.item(at)).intersects(self.rect()))
        for step in [self.steps[at] for at in in_sight if self.steps[at] not in self._icons][:TRIES]:
            with suppress(Pending):
                self._icons[step] = icon = self._icon(step)
                for index in (index for index, other in enumerate(self.steps) if other == step):
                    self.item(index).setIcon(icon)
                return self._session.touch()

    def _icon(self, step: LessonStep | None) -> QIcon:
        """The slide before its click, so that the audience sees no answer."""
        picture = QPixmap(self.iconSize() * self.devicePixelRatioF())
        picture.fill(self._theme.color("paper"))
        with suppress(Refusal):
            if step:
                figure = Figure(PROJECTOR.width(), PROJECTOR.height(), theme=self._theme.name)
                slide = figure_image(Page.showing(before(step)), figure)
                picture = QPixmap(slide.scaled(picture.size(), mode=Qt.TransformationMode.SmoothTransformation))
        with QPainter(picture) as painter:
            painter.setPen(self._theme.color("faint"))
            painter.drawRect(picture.rect().adjusted(0, 0, -1, -1))
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)  # or it would be tinted
        return icon

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._session.touch()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A clicker's buttons move by one step."""
        if by := {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}.get(Qt.Key(event.key())):
            row = min(max(self.currentRow() + by, 0), self.count() - 1)
            return self.setCurrentRow(row, self.selectionModel().SelectionFlag.ClearAndSelect)
        super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_held = self.indexAt(event.position().toPoint()).isValid() and not event.modifiers()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        if self._is_held and event.buttons() and row not in (-1, self.currentRow()):
            self.dragged.emit(row)
