"""Creates and edits arrows and notes with the mouse, in any plot."""

import math
from typing import Literal, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from linviz.gui.plots.canvas import Canvas
from linviz.gui.plots.gestures import SLIP
from linviz.gui.plots.labels import PlotLabel
from linviz.gui.plots.plot import Plot
from linviz.gui.popup import Popup
from linviz.gui.session import Session
from linviz.gui.stage.stage import Stage
from linviz.gui.widgets import Choice, button, column, row, set_shown, text_field
from linviz.scene.lessons import put_annotation
from linviz.scene.scene import Annotation
from linviz.views.staging import annotations_in, note_text

HELP = "Drag toward a thing for an arrow, or click for a note. Drag an old one to move it, or click to change it."
NO_PICTURE = "This plot shows nothing to point at. If it comes with the answer, play the click first."
REACH = 12
WHEN = (("always", "Always"), ("before", "Until the click"), ("after", "From the click on"))


class Grab(NamedTuple):
    canvas: Canvas
    plot: Plot
    press: QPointF
    annotation: Annotation
    """The annotation as it was when the mouse button was pressed."""
    end: Literal["at", "to"]
    is_new: bool


class Annotator(QWidget):
    """A transparent widget over the plots that takes their mouse events while annotating is on."""

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(stage)
        self._session, self._stage = session, stage
        self._grab: Grab | None = None
        self._current: Annotation | None = None
        self._has_moved = False
        self.form = NoteForm(self)
        self.form.text.textEdited.connect(lambda text: self._change(text=text))
        self.form.when.picked.connect(lambda when: self._change(when=when))
        self.form.delete.clicked.connect(self._delete)
        self.form.closed.connect(self._finish)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.hide()
        stage.installEventFilter(self)
        session.navigated.connect(self.hide)

    def toggle(self) -> None:
        self.setVisible(self.isHidden())
        if self.isVisible():
            self.setGeometry(self._stage.rect())
            self.raise_()
            self._session.set_hover(None)
            self._session.said.emit(HELP)
        self._session.touch()

    def _finish(self) -> None:
        self.hide()
        self._session.touch()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._stage.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for canvas in self._stage.canvases:
            at = canvas.viewport().mapFromGlobal(event.globalPosition())
            for plot in (plot for plot in canvas.plots if plot.projection.rect.contains(at - plot.pos())):
                if plot.content.refusal:
                    return self._session.said.emit(NO_PICTURE)
                self._session.begin_gesture()
                self._grab, self._has_moved = self._grab_at(canvas, plot, at - plot.pos()), False
                self._current = self._grab.annotation

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if grab := self._grab:
            on = grab.plot.projection
            shift = grab.canvas.viewport().mapFromGlobal(event.globalPosition()) - grab.plot.pos() - grab.press
            self._has_moved |= math.hypot(shift.x(), shift.y()) > SLIP
            if self._has_moved:
                to = on.point(*(getattr(grab.annotation, grab.end) or grab.annotation.at)) + shift
                to.setX(min(max(to.x(), on.rect.left()), on.rect.right()))
                to.setY(min(max(to.y(), on.rect.top()), on.rect.bottom()))
                self._change(**{grab.end: tuple(map(float, on.values(to)))})

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grab, self._grab = self._grab, None
        self._session.end_gesture()
        if grab and self._current and event.button() == Qt.MouseButton.RightButton:
            self._delete()
        elif grab and self._current and (grab.is_new or not self._has_moved):
            self.form.ask(self._current, event.globalPosition().toPoint(), self._session.work.lesson is not None)

    def _grab_at(self, canvas: Canvas, plot: Plot, at: QPointF) -> Grab:
        content, on = plot.content, plot.projection
        context = self._session.context._replace(viewport=plot.viewport)
        words = [one.words.text for one in canvas.scene().items(at + plot.pos()) if isinstance(one, PlotLabel)]
        for one in annotations_in(context, content.view.name, content.panel):
            if one.to and (on.point(*one.to) - at).manhattanLength() < 2 * REACH:
                return Grab(canvas, plot, at, one, "to", is_new=False)
            if note_text(one) in words or (on.point(*one.at) - at).manhattanLength() < 2 * REACH:
                return Grab(canvas, plot, at, one, "at", is_new=False)
        x, y = map(float, on.values(at))
        new = Annotation((x, y), view=content.view.name, panel=1 + (content.panel or 0), axes=plot.viewport.keys)
        return Grab(canvas, plot, at, replace(new, when="after") if context.is_played else new, "to", is_new=True)

    def _change(self, **changes: object) -> None:
        if old := self._current:
            session, work, self._current = self._session, self._session.work, replace(old, **changes)
            # In the editor, a scene that differs from its step may be on its way to becoming the next one.
            is_stored = work.lesson is not None and session.unplayed(work.scene) == work.lesson.steps[work.index].scene
            work = put_annotation(work, old, self._current, in_step_too=is_stored or not session.focus.is_editing)
            session.revise(work, ("annotation", old.at))

    def _delete(self) -> None:
        self._change(text="", to=None)
        self.form.close()


class NoteForm(Popup):
    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text, self.when, self.delete = text_field("Note", "A few words"), Choice("When it shows"), button("Delete")
        self.text.setMaxLength(200)
        self.text.returnPressed.connect(self.close)
        box = column(self.text, row(self.when, self.delete, button("Done", self.close, role="main")))
        box.setContentsMargins(8, 8, 8, 8)
        self.setLayout(box)
        self.setFixedWidth(300)

    def hideEvent(self, event: QHideEvent) -> None:
        self.closed.emit()

    def ask(self, annotation: Annotation, near: QPoint, has_click: bool) -> None:
        self.text.setText(annotation.text)
        self.when.offer(WHEN, annotation.when)
        set_shown(self.when, has_click)
        self.open_at(near + QPoint(10, 30))
        self.text.setFocus()
