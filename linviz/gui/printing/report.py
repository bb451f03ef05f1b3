"""An analysis written up, as one web page or a PDF of the same page."""

from base64 import b64decode
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt, QUrl
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from linviz.analysis.fitting.fit import fit
from linviz.analysis.text.markdown import Picture
from linviz.base.notices import Refusal
from linviz.controls.write_up import report_title, write_up
from linviz.files.atomic import write_atomically
from linviz.files.opening import Origin
from linviz.gui.fonts import code_family, plot_font
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.gradual import Gradual, when_ready
from linviz.gui.printing.markup import Markup, data_url, escaped, pixels_of
from linviz.gui.printing.page import Figure, Page
from linviz.gui.theme import THEMES
from linviz.options.command import repetition

PLOT = Figure(680, 380, 2.0)
PRINT_STYLE = """
    h1 {{ font-size: large }} h2 {{ font-size: medium; color: {primary}; margin-top: 16px; margin-bottom: 2px }}
    p, pre {{ margin-top: 4px; margin-bottom: 4px }} table {{ border-collapse: collapse; margin-top: 4px }}
    pre {{ white-space: pre-wrap; background-color: {window}; font-family: "{code}" }}
    th, td {{ padding: 2px 5px }} .grid td {{ border-top: 1px solid {border}; font-size: small }}
    .grid th {{ font-size: small }}
"""
"""Qt knows too little of CSS for the web page's style sheet."""


def save_report(page: Page, origin: Origin, path: Path) -> Gradual[None]:
    if path.suffix.lower() not in (".html", ".pdf"):
        raise Refusal(f"A report's name must end in .html or .pdf, not “{path.name}”.")
    scene, markup, urls, plots = page.context.scene, Markup(THEMES["light"]), dict[str, str](), []
    yield from when_ready(fit, page.context.request)  # without a fit, nothing is written
    for place, part in enumerate(page.by_view()):
        urls[str(place)] = data_url(pixels_of((yield from when_ready(figure_image, part, PLOT))).convert("RGB"))
        plots.append(Picture(0, str(place), part.contents[0].heading))
    blocks = yield from when_ready(lambda: write_up(scene, repetition(scene, origin), plots))
    title, written = report_title(scene), (yield from when_ready(markup.blocks, blocks, urls))
    body = f'<main class="report"><h1>{escaped(title)}</h1>{written}</main>'
    write_atomically(
        path, _pdf(title, body) if path.suffix.lower() == ".pdf" else markup.document(title, body).encode()
    )


class _Document(QTextDocument):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Only the page's own pictures. Qt's would also read files."""
        return QImage.fromData(b64decode(QUrl(name).toString().partition("base64,")[2]))


def _pdf(title: str, body: str) -> bytes:
    document, buffer = _Document(), QBuffer()
    document.setDefaultFont(plot_font(12 / 13))
    document.setDefaultStyleSheet(PRINT_STYLE.format(**THEMES["light"].colors, code=code_family()))
    document.setHtml(body.replace("<h2>Plots", '<h2 style="page-break-before: always">Plots'))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("linviz")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 18, 18, 18), QPageLayout.Unit.Millimeter)
    document.setPageSize(QSizeF(writer.pageLayout().paintRectPixels(96).size()))
    _keep_code_whole(document)
    document.print_(writer)
    return bytes(buffer.data().data())


def _keep_code_whole(document: QTextDocument) -> None:
    """Start a page at code that would run over one's end, so that it can be copied. Qt has no page-break-inside."""
    block, height = document.begin(), document.pageSize().height()
    while block.isValid():
        style, box = block.blockFormat(), document.documentLayout().blockBoundingRect(block)
        is_code = style.background().style() != Qt.BrushStyle.NoBrush
        if is_code and box.top() // height != box.bottom() // height:
            style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(style)
        block = block.next()
