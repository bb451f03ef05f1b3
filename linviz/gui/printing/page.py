"""What goes on a page, and how large it is."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from linviz.analysis.text.typeset import typeset
from linviz.base.notices import Refusal
from linviz.base.themes import check_theme
from linviz.controls.errors import VERDICT_COLORS
from linviz.controls.slides import Slide, after, before, printed
from linviz.gui.pages.typeset_page import TypesetPage
from linviz.gui.plots.content import Content
from linviz.gui.prose import Pieces, pieces_of
from linviz.scene.scene import LessonStep, Stroke
from linviz.scene.tables.table import SET_NAMES
from linviz.views.multiples import panel_views
from linviz.views.registry import shown_views, view_named
from linviz.views.view import Context

SMALLEST_SIDE = 100
MOST_PIXELS = 100_000_000
LARGEST_SIDE = 20_000


class Figure(NamedTuple):
    width: int = 1200
    height: int = 800
    scale: float = 1.0
    """Pixels per unit of size in a PNG or a GIF."""
    view: str | None = None
    theme: str = "light"
    title: str = ""
    """Overrides the page's own title."""

    def check(self) -> None:
        check_theme(self.theme)
        sides = self.width, self.height
        if min(sides) < SMALLEST_SIDE:
            raise Refusal(f"A figure must be at least {SMALLEST_SIDE} pixels on each side.")
        if max(sides) * max(self.scale, 1) > LARGEST_SIDE or sides[0] * sides[1] * self.scale**2 > MOST_PIXELS:
            raise Refusal(f"A figure is limited to {LARGEST_SIDE:,} pixels a side and {MOST_PIXELS:,} in all.")


class Foot(NamedTuple):
    numbers: Sequence[tuple[str, str, str]]
    """Triples of title, value and color."""
    objective: bytes


class Page(NamedTuple):
    context: Context
    contents: Sequence[Content]
    title: Pieces = ()
    caption: Pieces = ()
    foot: Foot | None = None
    """A page with a footer is a slide, and is laid out as when presenting."""
    alternative_captions: Sequence[Pieces] = ()
    """The question and its answer. Room is reserved for the taller, so that the plots do not move."""
    markdown: TypesetPage | None = None
    ink: Sequence[Stroke] = ()

    @property
    def is_complete(self) -> bool:
        return all(content.is_complete for content in self.contents)

    def by_view(self) -> list["Page"]:
        """A bare page for each view. Small multiples stay together."""
        panels = sum(content.panel is not None for content in self.contents) or 1
        return [Page(self.context, one) for one in (self.contents[:panels], *zip(self.contents[panels:]))]

    def keep_ranges_of(self, other: "Page") -> None:
        """Take the axis ranges of another frame of the same slide, so that they do not move."""
        for content, earlier in zip(self.contents, other.contents, strict=False):
            if (content.view, content.panel) == (earlier.view, earlier.panel):
                content.frame, content.ranges = earlier.frame, earlier.ranges
                content.legend_lines, content.note_lines = earlier.legend_lines, earlier.note_lines

    @staticmethod
    def of(step: LessonStep, view: str | None = None) -> "Page":
        """The scene as it is stored, with nothing hidden and nothing played."""
        return Page.showing(Slide(step, Context.of(step.scene)), view, has_foot=False)

    @staticmethod
    def showing(slide: Slide, view: str | None = None, *, has_foot: bool = True) -> "Page":
        """The page for a slide. With `view` it shows only that view, without title or caption."""
        scene, step = slide.context.scene, slide.step
        markdown = TypesetPage.of(step) if (step.page or step.is_board) and not view else None
        large, *small = [view_named(scene, view)] if view else shown_views(scene)
        contents = [*(Content(*panel) for panel in panel_views(scene, large)), *map(Content, small)]
        if markdown and markdown.is_alone:
            contents = []
        if start := slide.context.start:
            for content in (content for content in contents if content.panel is None):
                _use_start_ranges(start, content)
        words = ("", "") if view else (slide.step.title, slide.printed_caption)
        title, caption = map(pieces_of, words)
        moments = (slide._replace(context=slide.context._replace(is_played=is_played)) for is_played in (False, True))
        in_turn = [pieces_of(one.printed_caption) for one in moments if has_foot and not view]
        foot = foot_of(slide) if has_foot and contents else None
        return Page(
            slide.context, contents, title, caption, foot, in_turn, markdown, step.ink if has_foot or markdown else ()
        )


def _use_start_ranges(start: Context, content: Content) -> None:
    """Use the axis ranges from the start of the action, as the screen does, so that the ghost is visible."""
    if content.view.suits(start.scene):
        with suppress(Refusal), np.errstate(all="ignore"):
            content.view.frame(start)  # unlike the next line, this waits if it must
            content.refresh_frame(start, hold_still=False)


def foot_of(slide: Slide) -> Foot:
    known = slide.errors | slide.cross_validated
    errors = [(*known[name], name) for name in SET_NAMES if name in known]
    if slide.whose_errors:
        errors.insert(0, ("errors of", slide.whose_errors, "ink"))
    if verdict := slide.verdict:
        errors.append(("verdict", verdict.headline, VERDICT_COLORS[verdict.tone]))
    numbers = [*((title, value, "ink") for title, value in slide.settings), *errors]
    return Foot(numbers, typeset(slide.objective) if slide.objective else b"")


def lesson_pages(
    steps: Sequence[LessonStep], view: str | None = None, *, answers: bool = True, every_start: bool = False
) -> Callable[[], list[Page]]:
    """A function that builds the pages. It caches them, since it is retried while analyses are pending."""
    is_lesson = any(step != LessonStep(step.scene) for step in steps) or len(steps) > 1

    @cache
    def pages_at(index: int) -> list[Page]:
        try:
            step = steps[index]
            slides = (before(step), after(step)) if every_start else printed(step, answers=answers)
            return [Page.showing(one, view, has_foot=is_lesson and not view) for one in slides]
        except Refusal as refusal:
            raise Refusal(f"Step {index + 1}: {refusal}" if is_lesson else str(refusal)) from None

    return lambda: [page for index in range(len(steps)) for page in pages_at(index)]
