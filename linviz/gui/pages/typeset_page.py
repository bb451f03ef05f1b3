"""A step's page with its formulas typeset and its images decoded, which is all that its layout must wait for."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QImage

from linviz.analysis.text.markdown import Block, Formulas, Grid, Paragraph, parse_page
from linviz.analysis.text.typeset import typeset
from linviz.base.notices import Refusal
from linviz.scene.images import opened_image
from linviz.scene.scene import Image, LessonStep
from linviz.worker.scheduler import Pending

LARGEST_DRAWN = (2560, 2560)
WAITING = "…"


class TypesetPage(NamedTuple):
    blocks: tuple[Block, ...]
    formulas: dict[tuple[str, bool], str | bytes]
    """By LaTeX and whether it is inline: the SVG, or the text to show in its place."""
    images: tuple[Image, ...]
    is_alone: bool

    @staticmethod
    def of(step: LessonStep, *, waits: bool = True) -> "TypesetPage":
        blocks = parse_page(step.page) if step.page else ()
        formulas = {key: _typeset(*key) for block in blocks for key in _formulas_in(block)}
        if waits and WAITING in formulas.values():  # only now, so that the worker is asked for all of them at once
            raise Pending
        return TypesetPage(blocks, formulas, step.images, not step.plots)


def _formulas_in(block: Block) -> Iterator[tuple[str, bool]]:
    if isinstance(block, Formulas):
        yield from ((cell, False) for line in block.lines for cell in line if cell)
    elif isinstance(block, Paragraph | Grid):
        cells = [block.spans] if isinstance(block, Paragraph) else (cell for row in block.rows for cell in row)
        yield from ((span.text, True) for spans in cells for span in spans if span.kind == "formula")


def _typeset(latex: str, inline: bool) -> str | bytes:
    try:
        return typeset(latex, inline)
    except Refusal:
        return f"${latex}$"
    except Pending:
        return WAITING


@lru_cache(maxsize=8)
def decoded(image: Image) -> QImage:
    """Upright, and no larger than a screen needs. It is null if the file is damaged."""
    from PIL import ImageOps

    try:
        opened = opened_image(image.content)
        opened.draft(None, LARGEST_DRAWN)
        upright = ImageOps.exif_transpose(opened)
        is_deep = upright.mode.startswith("I")  # 16 bits of gray, which Pillow would clip to white
        pixels = (upright.point(lambda gray: gray / 257) if is_deep else upright).convert("RGBA")
    except Exception:  # Pillow's errors for damaged files have no narrower class in common
        return QImage()
    pixels.thumbnail(LARGEST_DRAWN)
    return QImage(pixels.tobytes(), pixels.width, pixels.height, QImage.Format.Format_RGBA8888).copy()
