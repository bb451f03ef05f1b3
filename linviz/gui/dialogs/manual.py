"""The manual, in a window beside the main one."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from linviz.files.manual import anchor_of, manual_folder, page_text, page_titles
from linviz.gui.widgets import column, row, text_field

SIZE = (940, 700)
CONTENTS_WIDTH, PICTURE_WIDTH = 215, 620
HEADING_GAP, PARAGRAPH_GAP, CELL_PADDING = 18, 8, 5


class ManualPage(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(18)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Scale pictures to the page's width; Qt would show them at full size."""
        image, ratio = QImage(str(manual_folder() / QUrl(name).path())), self.devicePixelRatioF()
        if image.width() > PICTURE_WIDTH * ratio:
            image = image.scaledToWidth(round(PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(max(image.width() / PICTURE_WIDTH, 1))
        return image

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        editing = QTextCursor(self.document())
        editing.beginEditBlock()  # so that the page is laid out once
        for block in self._blocks():
            cursor, look = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable() and not look.nonBreakableLines():
                look.setTopMargin(HEADING_GAP if look.headingLevel() > 1 else 0)
                look.setBottomMargin(PARAGRAPH_GAP)
                cursor.setBlockFormat(look)
        for table in (frame for frame in self.document().rootFrame().childFrames() if isinstance(frame, QTextTable)):
            grid = table.format()
            grid.setCellPadding(CELL_PADDING)
            grid.setBottomMargin(PARAGRAPH_GAP)
            table.setFormat(grid)
        editing.endEditBlock()

    def scroll_to(self, anchor: str) -> None:
        """Search the headings by text, since Qt gives Markdown headings no anchors."""
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.document().size()  # finishes the layout, on which the scroll bar's range depends
                self.verticalScrollBar().setValue(round(top) - HEADING_GAP)

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self._names = list(page_titles())
        self.contents, self.page = QListWidget(), ManualPage()
        self.contents.setAccessibleName("Pages")
        self.contents.setSpacing(3)
        self.contents.addItems(list(page_titles().values()))
        self.contents.currentRowChanged.connect(lambda row: self.page.show_markdown(page_text(self._names[row])))
        self.page.anchorClicked.connect(self._follow)
        self.finder = text_field("Find in this page", "Find in this page")
        self.finder.returnPressed.connect(self._find_next)
        for part in (self.contents, self.finder):
            part.setFixedWidth(CONTENTS_WIDTH)
        self.setLayout(row(column(self.contents, self.finder), self.page, spacing=8, margins=(8, 8, 8, 8)))
        room = self.screen().availableGeometry()
        self.resize(min(SIZE[0], room.width()), min(SIZE[1], room.height() - 40))

    def turn_to(self, link: str) -> None:
        """Open a link such as `views.md#the-path`. An empty link keeps the current page."""
        name, _, anchor = link.partition("#")
        self.contents.setCurrentRow(self._names.index(name) if name else max(self.contents.currentRow(), 0))
        self.show()
        self.raise_()
        self.activateWindow()
        self.page.scroll_to(anchor)

    def _follow(self, url: QUrl) -> None:
        if url.isRelative() and url.path() in ("", *self._names):
            self.turn_to(url.toString())
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(f"{manual_folder()}/").resolved(url))

    def _find_next(self) -> None:
        if not self.page.find(self.finder.text(), QTextDocument.FindFlag(0)):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.finder.text(), QTextDocument.FindFlag(0))
