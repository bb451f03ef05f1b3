"""A small picture of the step as it will be presented."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.base.notices import Refusal
from linviz.controls.slides import Slide, after, before
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.gui.session import Session
from linviz.scene.scene import LessonStep

PROJECTOR = QSize(1024, 768)
"""The smallest supported screen: a slide that fits here fits on any."""
PAUSE_MS = 350
"""The preview is redrawn after a pause this long in typing or dragging."""


class Preview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="The slide as it will be presented")
        self.slide: Slide | None = None
        self._session, self._image, self._error_text = session, QImage(), ""
        self._wanted: object = None
        self._drawn: object = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(session.touch)
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_step(self, step: LessonStep, is_played: bool, *, must_wait: bool) -> None:
        """Laying out a page is slow and reuses the plots' results, so `must_wait` defers it until they are drawn."""
        moment: Callable[[LessonStep], Slide] = after if is_played else before
        if (wanted := (step, moment, self._session.theme)) != self._wanted or must_wait:
            self._wanted = wanted
            self._pause.start()
        if wanted == self._drawn or self._pause.isActive() or self._session.is_in_gesture:
            return
        try:
            slide, figure = moment(step), Figure(PROJECTOR.width(), PROJECTOR.height(), theme=self._session.theme.name)
            self._image, self._error_text, self.slide = figure_image(Page.showing(slide), figure), "", slide
        except Refusal as refusal:
            self._image, self._error_text, self.slide = QImage(), str(refusal), None
        self._drawn = wanted
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, size = self._session.theme, PROJECTOR.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF((self.width() - size.width()) // 2, 0, size.width(), size.height())
        with QPainter(self) as painter:
            painter.fillRect(box, theme.color("paper"))
            if not self._image.isNull():
                sharp = size * self.devicePixelRatioF()
                painter.drawImage(box, self._image.scaled(sharp, mode=Qt.TransformationMode.SmoothTransformation))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._error_text)
            painter.setPen(theme.color("faint"))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
