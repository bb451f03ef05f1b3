"""Writes one HTML page that holds all it needs, for a lesson or a report. All text is escaped here."""

import hashlib
import html
import math
from base64 import b64encode
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from linviz.analysis.text.markdown import Block, Code, Formulas, Grid, Paragraph, Picture, Span
from linviz.analysis.text.typeset import FONT_PIXELS, split_formulas, typeset
from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.files.library import asset
from linviz.gui.prose import formula_box, paint_formula
from linviz.gui.theme import Theme

if TYPE_CHECKING:
    from PIL.Image import Image

FORMULA_SCALE, LONGEST_SIDE = 2.5, 4000
"""Formulas are bitmaps, which take a fifth of the room of their outlines and need no font."""


def escaped(text: str) -> str:
    return html.escape(displayed(text))


def pixels_of(image: QImage) -> "Image":
    from PIL import Image

    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits()))


def data_url(image: "Image", kind: str = "png", **options: object) -> str:
    image.save(content := BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{b64encode(content.getvalue()).decode()}"


class Markup:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme

    def document(self, title: str, body: str, script: str = "") -> str:
        """Its policy lets the browser load nothing, and run no script but this one."""
        digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
        colors = ";".join(f"--{name}:{self._theme.text_color(name).name()}" for name in ("train", "validation", "test"))
        colors = "".join(f"--{name}:{color};" for name, color in self._theme.colors.items()) + colors
        return (
            f'<!doctype html><html><head><meta charset="utf-8"><title>{escaped(title)}</title>'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<style>:root{{{colors}}}{asset('web', 'page.css').read_text('utf-8')}</style></head>"
            f"<body>{body}{script and f'<script>{script}</script>'}</body></html>"
        )

    def prose(self, text: str) -> str:
        """Text with formulas between dollar signs."""
        return self._spans(
            Span(piece, "formula" if is_formula else "text") for piece, is_formula in split_formulas(text)
        )

    def formula(self, latex: str, *, inline: bool = False) -> str:
        try:
            svg = typeset(latex, inline)
        except Refusal:
            return escaped(f"${latex}$")
        box = formula_box(svg)
        size = formula_box(svg, FORMULA_SCALE, LONGEST_SIDE, LONGEST_SIDE).size().expandedTo(QSizeF(1, 1))
        image = QImage(math.ceil(size.width()), math.ceil(size.height()), QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            paint_formula(painter, svg, QRectF(image.rect()), self._theme.color("ink"))
        width, drop = (1.1 * length / FONT_PIXELS for length in (box.width(), box.bottom()))
        return (
            f'<img class="formula" src="{data_url(pixels_of(image).quantize(16))}" alt="{escaped(latex)}" '
            f'width="{box.width() * 0.75:.0f}" style="--width:{width:.2f}em;--drop:{-drop:.2f}em">'
        )

    def blocks(self, blocks: Iterable[Block], pictures: Mapping[str, str]) -> str:
        """`pictures` has the data URLs by name. What waits for a click has its number in `data-click`."""
        return "\n".join(f'<div data-click="{one.click}">{self._block(one, pictures)}</div>' for one in blocks)

    def _block(self, block: Block, pictures: Mapping[str, str]) -> str:
        match block:
            case Paragraph(_, spans, kind, depth, marker):
                tag = {"text": "p", "heading": "h2", "quote": "blockquote"}[kind]
                listed = f' class="item" style="--depth:{depth}" data-marker="{escaped(marker)}"' if depth else ""
                return f"<{tag}{listed}>{self._spans(spans)}</{tag}>"
            case Code(_, text):
                return f"<pre>{escaped(text)}</pre>"
            case Picture(_, name, description) if name in pictures:
                return f'<p><img class="picture" src="{pictures[name]}" alt="{escaped(description)}" width="550"></p>'
            case Picture(_, name, description):
                return f"<p>[Missing image: {escaped(description or name)}]</p>"
            case Formulas(first, lines):
                rows = (f'<tr data-click="{at}">{self._line(line)}</tr>' for at, line in enumerate(lines, first))
                return f'<table class="formulas">{"".join(rows)}</table>'
            case Grid(_, (header, *body), alignments):
                cells = (
                    [
                        f'<{tag} align="{side}">{self._spans(one)}</{tag}>'
                        for one, side in zip(row, alignments, strict=False)
                    ]
                    for tag, row in [("th", header), *(("td", row) for row in body)]
                )
                head, *rest = (f"<tr>{''.join(row)}</tr>" for row in cells)
                return f'<table class="grid" cellspacing="0"><thead>{head}</thead>{"".join(rest)}</table>'
        raise AssertionError(block)

    def _line(self, cells: tuple[str, ...]) -> str:
        span = ' colspan="9"' if len(cells) == 1 else ""
        return "".join(f"<td{span}>{cell and self.formula(cell)}</td>" for cell in cells)

    def _spans(self, spans: Iterable[Span]) -> str:
        def written(span: Span) -> str:
            is_formula = span.kind == "formula"
            text = self.formula(span.text, inline=True) if is_formula else escaped(span.text).replace("\n", "<br>")
            for tag, applies in (("code", span.kind == "code"), ("b", span.bold), ("i", span.italic)):
                text = f"<{tag}>{text}</{tag}>" if applies else text
            return text

        return "".join(map(written, spans))
