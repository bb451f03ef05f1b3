"""A sweep, a solver's run or new samples as an animated GIF."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtGui import QImage

from linviz.base.notices import Refusal
from linviz.controls.slides import Slide, frames
from linviz.files.atomic import write_atomically
from linviz.gui.printing.gradual import Gradual, when_ready
from linviz.gui.printing.markup import pixels_of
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


def animation_frames(step: LessonStep, figure: Figure) -> list[Slide]:
    """Refuses what cannot be animated, before anything is drawn."""
    figure.check()
    if figure.width * figure.height * figure.scale**2 > MOST_PIXELS:
        raise Refusal(f"An animation is limited to {MOST_PIXELS:,} pixels a frame, as in 2560 × 1600.")
    action = step.action
    if action and action.kind == "sweep" and action.knob not in (step.knobs or ()):
        step = replace(step, knobs=(*(step.knobs or ()), action.knob))
    return frames(replace(step, objective=False))


def save_animation(step: LessonStep, figure: Figure, path: Path) -> Gradual[None]:
    """The last frame is drawn first, as its legends are largest."""
    slides = yield from when_ready(animation_frames, step, figure)
    images: list[Image] = []
    later = None
    with PagePainter(figure, figure.scale) as painter:
        for done, slide in enumerate(reversed(slides)):
            is_passing = 0 < done < len(slides) - 1
            page = yield from when_ready(Page.showing, slide._replace(is_passing=is_passing), figure.view)
            page.keep_ranges_of(later or page)
            images.append(_with_palette((yield from when_ready(painter.image, page))))
            later = page
    first, *others = reversed(images)
    each = min(max(RUN_MS // len(images), FRAME_MS[0]), FRAME_MS[1])
    durations, content = [FIRST_MS, *[each] * (len(others) - 1), LAST_MS], BytesIO()
    first.save(content, "GIF", save_all=True, append_images=others, duration=durations if others else each, loop=0)
    write_atomically(path, content.getvalue())


def _with_palette(picture: QImage) -> "Image":
    from PIL import Image

    few = pixels_of(picture).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The paper's color has been averaged with its neighbors', and would flicker from frame to frame.
    palette, paper = few.getpalette() or [], 3 * few.tobytes()[0]
    palette[paper : paper + 3] = picture.pixel(0, 0).to_bytes(4)[1:]
    few.putpalette(palette)
    return few
