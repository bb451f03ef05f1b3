"""The Markdown of a step's page, which takes pasted and dropped images."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from linviz.base.notices import Refusal
from linviz.gui.fonts import code_family
from linviz.gui.pages.typeset_page import decoded
from linviz.gui.preferences import Preferences
from linviz.gui.session import Session
from linviz.gui.widgets import button, check_box, column, row
from linviz.scene.images import check_image_size, new_image
from linviz.scene.lessons import edit_step, write_page
from linviz.scene.scene import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp")
OTHER_SUFFIXES = (".svg", ".webp", ".tif", ".tiff", ".heic")
"""These are taken as images too, so that the refusal names the formats."""
HINT = """Markdown: # heading, - bullet, **bold**, $x^2$, | table |
$$ lines of formulas, one a click $$, and --- to wait for a click
Paste or drop an image here"""


def image_in(content: QMimeData) -> Path | QImage | None:
    """Cells copied from a spreadsheet come as a picture too, and are meant as text."""
    for path in (Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()):
        return path if path.suffix.lower() in SUFFIXES + OTHER_SUFFIXES else None
    return QImage(content.imageData()) if content.hasImage() and (content.hasUrls() or not content.hasText()) else None


def _loaded(source: Path | QImage) -> Image:
    if isinstance(source, QImage):
        check_image_size(pixels=source.width() * source.height())
        QImageWriter(buffer := QBuffer(), b"png").write(source)
        return new_image(bytes(buffer.data().data()))
    try:
        check_image_size(source.stat().st_size)
        image = new_image(source.read_bytes())
    except OSError as error:
        raise Refusal(f"Cannot open {source.name}: {error.strerror}.") from None
    if decoded(image).isNull():
        raise Refusal(f"{source.name} is damaged.")
    return image


class PageText(QPlainTextEdit):
    def __init__(self, add_image: Callable[[Path | QImage], None]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=HINT)
        self.setAccessibleName("Page in Markdown")
        self.setStyleSheet(f'font-family: "{code_family()}"')
        self._add_image = add_image

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or source.hasText()

    def insertFromMimeData(self, source: QMimeData) -> None:
        image = image_in(source)
        self.insertPlainText(source.text()) if image is None else self._add_image(image)


class PageForm(QWidget):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self._session, self._preferences, self._new_images = session, preferences, list[Image]()
        self.text = PageText(self.add_image)
        self.text.textChanged.connect(self._write)
        self.plots = check_box(
            "Plots beside it",
            self._show_plots,
            "Without plots the page is alone. With neither, the step is a blank board for the pen.",
        )
        image = button(
            "Image…", self._ask_for_image, "It is kept in the lesson's file. You can also paste or drop one."
        )
        self.setLayout(column(self.text, row(self.plots, None, image), spacing=4))

    def refresh(self) -> None:
        step = self._session.work.step
        self.plots.setChecked(step.plots)
        if self.text.toPlainText() != step.page:
            self.text.blockSignals(True)
            self.text.setPlainText(step.page)
            self.text.moveCursor(self.text.textCursor().MoveOperation.End)
            self.text.blockSignals(False)

    def add_image(self, source: Path | QImage) -> None:
        try:
            self._new_images = [image := _loaded(source)]
        except Refusal as refusal:
            return self._session.said.emit(str(refusal))
        line_end = "" if self.text.textCursor().atBlockStart() else "\n"
        self.text.insertPlainText(f"{line_end}![]({image.name})\n")

    def _show_plots(self, is_on: bool) -> None:
        self._session.revise(edit_step(self._session.work, plots=is_on, action=None, hide=()))

    def _ask_for_image(self) -> None:
        kinds = f"Images ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        if path := self._preferences.ask_what_to_open(self, "Add an image", kinds):
            self.add_image(path)

    def _write(self) -> None:
        work, new, self._new_images = self._session.work, self._new_images, []
        try:
            self._session.revise(write_page(work, self.text.toPlainText(), *new), None if new else (work.index, "page"))
        except Refusal as refusal:
            self._session.said.emit(str(refusal))
            self._session.touch()  # which brings the last text back
