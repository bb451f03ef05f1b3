"""The card that follows a lesson's last step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from linviz.files.library import lesson_after, lesson_plan
from linviz.gui.documents.documents import Documents
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.presenting.slide_show import SlideShow
from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, column, row, set_shown
from linviz.scene.sources import opening_scene


class LessonEnd(QFrame):
    def __init__(
        self,
        slide: QWidget,
        session: Session,
        navigator: LessonNavigator,
        documents: Documents,
        slide_show: SlideShow,
        show_gallery: Callable[[], object],
    ) -> None:
        super().__init__(slide)
        self.setObjectName("ending")
        self._slide, self._session, self._navigator, self._documents = slide, session, navigator, documents
        self._slide_show, self._show_gallery = slide_show, show_gallery
        self._following: str | None = None
        self._focus_before: QWidget | None = None
        self.explore = button("Explore this scene", partial(self._leave, True), "Keep it, without the lesson.")
        self.next, self.text = button("Next lesson", self._go_on, role="main"), Label(role="caption", wraps=True)
        buttons = self.explore, self.next, button("Close", partial(self._leave, False), "Back to the first screen.")
        for one in buttons:
            one.setAutoDefault(True)  # so that Enter presses it
        title = Label("End of the lesson", "title")
        self.setLayout(column(title, self.text, row(*buttons), spacing=12, margins=(22, 16, 22, 20)))
        self.hide()

    def refresh(self) -> None:
        work, has_ended = self._session.work, self._session.focus.has_ended
        if has_ended and self.isHidden():
            self._following, self._focus_before = lesson_after(work.as_saved.title), self.window().focusWidget()
            following = f"“{lesson_plan(self._following).title}”" if self._following else "your choice from the gallery"
            self.text.setText(f"Next comes {following}.")
            set_shown(self.explore, work.step.plots)
            self.show()
            self.next.setFocus()
        elif not has_ended and not self.isHidden():
            if self._focus_before:
                self._focus_before.setFocus()
            self.hide()
        if has_ended:
            self.adjustSize()
            self.move(self._slide.rect().center() - self.rect().center())
            self.raise_()

    def _put_back_step(self) -> bool:
        """Drop what was scribbled on the last step, so that nobody is asked to save that."""
        if may_leave := self._navigator.may_leave():
            self._navigator.restore()
        return may_leave

    def _go_on(self) -> None:
        if self._put_back_step():
            self._documents.open_lesson(self._following) if self._following else self._show_gallery()

    def _leave(self, keeps_scene: bool) -> None:
        scene = self._session.scene if keeps_scene else opening_scene()
        if self._put_back_step() and self._documents.start_from(scene) and self._session.focus.is_presenting:
            self._slide_show.stop()
