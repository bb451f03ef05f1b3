"""A sweep, a solver's run or new samples as an animated GIF."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import finalize

from msgspec.structs import replace
from PySide6.QtGui import QImage

from linviz.base.notices import Refusal
from linviz.controls.slides import Slide, frames
from linviz.files.atomic import write_atomically
from linviz.gui.printing.page import Figure, Page
from linviz.gui.printing.page_painter import PagePainter
from linviz.scene.scene import LessonStep

if TYPE_CHECKING:
    from PIL.Image import Image

RUN_MS = 4000
FRAME_MS = (80, 700)
"""The whole animation lasts about `RUN_MS`, with each frame's duration kept within `FRAME_MS`."""
FIRST_MS, LAST_MS = 900, 2000
MOST_PIXELS = 4_200_000
"""The limit for one frame, since all frames are held in memory."""


class Animation:
    def __init__(self, step: LessonStep, figure: Figure) -> None:
        action = step.action
        if action and action.kind == "sweep" and action.knob not in (step.knobs or ()):
            step = replace(step, knobs=(*(step.knobs or ()), action.knob))
        self._step, self._figure = replace(step, objective=False), figure
        self._slides: list[Slide] = []
        self._images: list[Image] = []
        self._page: Page | None = None
        """The page being drawn. In the window it may have to wait for its analyses."""
        self._page_index = -1
        self._painter: PagePainter | None = None

    def add_frame(self) -> bool:
        """Draw one frame, and return True when all are drawn. The last comes first, as its legends are largest."""
        self._figure.check()
        if self._figure.width * self._figure.height * self._figure.scale**2 > MOST_PIXELS:
            raise Refusal(f"An animation is limited to {MOST_PIXELS:,} pixels a frame, as in 2560 × 1600.")
        self._slides = self._slides or frames(self._step)
        if (done := len(self._images)) < len(self._slides):
            if self._page is None or self._page_index < done:
                slide = self._slides[-1 - done]._replace(is_passing=0 < done < len(self._slides) - 1)
                self._page, self._page_index = self._next_page(slide), done
            if self._painter is None:
                self._painter = PagePainter(self._figure, self._figure.scale)
                finalize(self, self._painter.discard).atexit = False  # also for an animation that is cancelled
            self._images.append(_with_palette(self._painter.image(self._page)))
        return len(self._images) == len(self._slides)

    def save(self, path: Path) -> None:
        first, *others = reversed(self._images)
        each = min(max(RUN_MS // len(self._images), FRAME_MS[0]), FRAME_MS[1])
        durations, content = [FIRST_MS, *[each] * (len(others) - 1), LAST_MS], BytesIO()
        first.save(content, "GIF", save_all=True, append_images=others, duration=durations if others else each, loop=0)
        write_atomically(path, content.getvalue())

    def _next_page(self, slide: Slide) -> Page:
        page = Page.showing(slide, self._figure.view)
        page.keep_ranges_of(self._page or page)
        return page


def _with_palette(picture: QImage) -> "Image":
    from PIL import Image

    picture = picture.convertToFormat(QImage.Format.Format_RGB888)
    size, pixels = (picture.width(), picture.height()), bytes(picture.constBits())
    colors = Image.frombytes("RGB", size, pixels, "raw", "RGB", picture.bytesPerLine())
    few = colors.quantize(method=Image.Quantize.FASTOCTREE)
    # The paper's color has been averaged with its neighbors', and would flicker from frame to frame.
    palette, paper = few.getpalette() or [], 3 * few.tobytes()[0]
    palette[paper : paper + 3] = pixels[:3]
    few.putpalette(palette)
    return few
