"""A sweep, a solver's run or new samples as an animated GIF."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from PySide6.QtGui import QImage

from linviz.base.notices import Refusal
from linviz.controls.slides import Slide, frames
from linviz.files.atomic import write_atomically
from linviz.gui.printing.gradual import Gradual, when_ready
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
PAPER, UNCHANGED = 254, 255
"""The last two entries of a frame's palette."""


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
    later, pictures = None, list[QImage]()
    with PagePainter(figure, figure.scale) as painter:
        for done, slide in enumerate(reversed(slides)):
            is_passing = 0 < done < len(slides) - 1
            page = yield from when_ready(Page.showing, slide._replace(is_passing=is_passing), figure.view)
            page.keep_ranges_of(later or page)
            pictures = [*pictures[-1:], (yield from when_ready(painter.image, page))]
            images += [_changes(*pictures)] if later else []
            later = page
    first, others = _changes(pictures[-1]), images[::-1]
    each = min(max(RUN_MS // len(slides), FRAME_MS[0]), FRAME_MS[1])
    durations, content = [FIRST_MS, *[each] * (len(others) - 1), LAST_MS] if others else each, BytesIO()
    first.save(
        content, "GIF", save_all=True, append_images=others, duration=durations, loop=0, disposal=1, optimize=False
    )
    write_atomically(path, content.getvalue())


def _changes(picture: QImage, before: QImage | None = None) -> "Image":
    """The picture with a palette, and transparent where it is as `before`. Few pixels change, so this is quick."""
    from PIL import Image

    pixels = np.frombuffer(picture.constBits(), np.uint32)
    is_new = pixels != (0 if before is None else np.frombuffer(before.constBits(), np.uint32))
    indices = np.full(len(pixels), UNCHANGED, np.uint8)
    new = pixels[places := np.append(0, np.flatnonzero(is_new))]  # the first is paper
    colors = Image.frombytes("RGB", (len(new), 1), new.astype("<u4").tobytes(), "raw", "BGRX")
    few = colors.quantize(PAPER, Image.Quantize.FASTOCTREE)
    # The paper has an entry of its own. Averaged with the colors near it, it would show where a line has been.
    indices[places] = np.where(new == new[0], PAPER, np.asarray(few)[0])
    frame = Image.frombytes("P", (picture.width(), picture.height()), indices.tobytes())
    frame.putpalette(bytes(few.getpalette() or []).ljust(3 * PAPER, b"\0") + 2 * int(new[0]).to_bytes(4)[1:])
    if before is not None:
        frame.info["transparency"] = UNCHANGED
    return frame
