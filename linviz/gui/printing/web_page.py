"""A lesson as one web page. Its words are text, and each view at each position of a slider is a picture."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linviz.analysis.text.markdown import click_count, parse_page
from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.controls.exercises import NO_ANSWERS, ROUNDING, solution_text
from linviz.controls.sliders import Slider, slider_of
from linviz.controls.slides import Slide, after, before, has_click
from linviz.files.atomic import write_atomically
from linviz.files.library import asset
from linviz.gui.pages.typeset_page import decoded
from linviz.gui.printing.gradual import Gradual, when_ready
from linviz.gui.printing.markup import Markup, data_url, escaped, pixels_of
from linviz.gui.printing.page import Figure, Page, foot_of
from linviz.gui.printing.page_painter import PagePainter
from linviz.gui.theme import THEMES
from linviz.scene.scene import Exercise, Lesson, LessonStep

PICTURE_BYTES = 8_500_000
"""Sliders get fewer positions rather than go past this, which leaves a course's words room under 10 MB."""
FEWEST_NOTCHES = 4
SCALE, COLORS, LARGEST_IMAGE = 1.6, 128, (1400, 1400)
FOR_THE_APP = "This goal is met in the live scene: open the lesson in linviz to try it."


def save_web_page(lesson: Lesson, path: Path, theme: str = "light") -> Gradual[None]:
    markup, sections, steps = Markup(THEMES[theme]), [], []
    with ExitStack() as painters:
        pictures = _Pictures(theme, painters)
        for index, step in enumerate(lesson.steps):
            room = (PICTURE_BYTES - pictures.size) / max(sum(one.plots for one in lesson.steps[index:]), 1)
            try:
                slider = (yield from when_ready(_slider, step)) if step.plots else Slider()
                frames = yield from pictures.frames(step, slider, pictures.size + room)
                sections.append((yield from when_ready(_section, step, slider, markup)))
            except Refusal as refusal:
                raise Refusal(f"Step {index + 1}: {refusal}") from None
            clicks = 0 if step.ink else click_count(step.page)
            has_last = has_click(step) or bool(step.exercise)
            steps.append({"clicks": clicks + has_last, "hasClick": has_last, "isEarly": slider.is_early, **frames})
    title = lesson.title or lesson.steps[0].title or lesson.steps[0].scene.data.title
    places = "".join(f"<option>{at}. {escaped(one.title)}</option>" for at, one in enumerate(lesson.steps, 1))
    data = json.dumps({"steps": steps, "pictures": list(pictures.urls)}).replace("<", "\\u003c")
    body = (
        f'<main class="lesson">{"".join(sections)}<noscript>Open this in a browser with JavaScript.</noscript></main>'
        f'<nav><b>{escaped(title)}</b><button id="back" title="Left or Page Up">Back</button>'
        f'<select id="place" aria-label="Step">{places}</select>'
        '<button id="next" title="Right or Page Down">Next</button></nav>'
        f'<script id="data" type="application/json">{data}</script>'
    )
    write_atomically(path, markup.document(title, body, asset("web", "lesson.js").read_text("utf-8")).encode())


def _slider(step: LessonStep) -> Slider:
    with suppress(Refusal):  # the plot says why there is no fit
        return slider_of(step)
    return Slider()


def _section(step: LessonStep, slider: Slider, markup: Markup) -> str:
    """Ink belongs to places on the whole slide, so the page of a step with ink is part of its picture."""
    images = {one.name: pixels_of(read) for one in step.images if (read := decoded(one)).width()}
    for image in images.values():
        image.thumbnail(LARGEST_IMAGE)
    urls = {name: data_url(image, "webp", quality=85) for name, image in images.items()}
    page = "" if step.ink or not step.page else f"<article>{markup.blocks(parse_page(step.page), urls)}</article>"
    answer = f'<p class="after">{markup.prose(step.answer)}</p>' if step.answer else ""
    objective = markup.formula(latex) if step.plots and (latex := before(step).objective) else ""
    knob = f'<label class="knob">{escaped(slider.label)} <input type="range" title="[ and ]"><output></output></label>'
    return (
        f'<section hidden><h1>{markup.prose(step.title)}</h1><div class="caption">'
        f'<p class="{"before" * bool(answer)}">{markup.prose(step.caption)}</p>{answer}</div>'
        f"{_exercise(step.exercise, markup) if step.exercise else ''}"
        f'<div class="body">{page}<div class="plots"></div></div>'
        f'<footer>{knob}<span class="numbers"></span>{objective}</footer></section>'
    )


def _exercise(exercise: Exercise, markup: Markup) -> str:
    if exercise.kind == "goal":
        return f"<blockquote>{FOR_THE_APP}</blockquote>"
    if exercise.kind == "choice":
        hints = [one.hint or exercise.hint for one in exercise.choices]
        fields = "".join(
            f'<label><input type="radio" name="reply" value="{at}" data-correct="{one.correct:d}"> '
            f"{at + 1}. {markup.prose(one.text)}</label>"
            for at, one in enumerate(exercise.choices)
        )
    else:
        hints, value = [exercise.hint], exercise.value or 0.0
        fields = (
            f'<input name="reply" aria-label="Your answer" autocomplete="off" data-value="{value}" '
            f'data-tolerance="{exercise.tolerance + ROUNDING * abs(value)}">'
        )
    if not (solution := solution_text(exercise)):
        return f"<blockquote>{fields}<br>{NO_ANSWERS}</blockquote>"
    hidden = "".join(f"<template>✗ Not yet. {markup.prose(hint)}</template>" for hint in hints)
    return (
        f'<form>{fields}<button title="C">Check</button>{hidden}<output></output>'
        f'<b class="after">{markup.prose(solution)}</b></form>'
    )


class _Pictures:
    """A view's first picture is whole. Its later ones lie over that, and hold only the pixels that differ."""

    def __init__(self, theme: str, painters: ExitStack) -> None:
        self._theme, self._stack, self._painters = theme, painters, dict[Figure, PagePainter]()
        self._firsts: dict[tuple[int, Figure], tuple[NDArray[np.uint32], int]] = {}
        self.urls: dict[str, int] = {}
        self.size = 0

    def frames(self, step: LessonStep, slider: Slider, limit: float) -> Gradual[dict[str, Any]]:
        """The step before and after its click, and as many of the slider's positions as `limit` allows."""
        if not (step.plots or step.ink):
            return {"before": {"views": []}, "notches": []}
        self._firsts.clear()
        final, last = yield from self._frame((yield from when_ready(after, step)))
        found = {"before": last | {"value": slider.end}, "after": last | {"value": slider.end}}
        if has_click(step):
            found["before"] = (yield from self._frame(before(step), final))[1] | {"value": slider.start}
        notches: list[dict[str, Any]] = []
        for value, text, slide in slider.notches:
            if len(notches) < FEWEST_NOTCHES or self.size < limit:
                with suppress(Refusal):  # the slider does without that position
                    notches.append((yield from self._frame(slide, final))[1] | {"value": value, "text": text})
        if all(one["views"] == notches[0]["views"] for one in notches):
            notches = []  # the knob changes nothing in these views
        return found | {"notches": sorted(notches, key=lambda one: one["value"]), "label": slider.label}

    def _frame(self, slide: Slide, final: Page | None = None) -> Gradual[tuple[Page, dict[str, Any]]]:
        page = yield from when_ready(Page.showing, slide)
        if final and (slide.context.is_played or not slide.step.hide):
            page.keep_ranges_of(final)
        views = []
        for place, (part, width, height) in enumerate(_parts(page)):
            figure = Figure(width, height, SCALE, theme=self._theme)
            layers = yield from when_ready(self._layers, part, place, figure)
            name = part.contents[0].heading if part.contents else "Drawing"
            views.append({"layers": layers, "width": width, "height": height, "name": displayed(name)})
        # Before the click, a moved slider must not show the verdict that a question asks for.
        asked = slide._replace(context=slide.context._replace(is_played=False))
        feet = yield from when_ready(lambda: [foot_of(one).numbers if page.foot else () for one in (asked, slide)])
        return page, {"views": views, "feet": feet}

    def _layers(self, page: Page, place: int, figure: Figure) -> list[int]:
        from PIL import Image

        if figure not in self._painters:
            self._painters[figure] = self._stack.enter_context(PagePainter(figure, SCALE))
        pixels = np.asarray(pixels_of(self._painters[figure].image(page))).view(np.uint32)
        first = self._firsts.get((place, figure))
        changed, paper = np.where(pixels == first[0], 0, pixels) if first else pixels, pixels[0, 0]
        # The paper is kept out of the palette, where it would be averaged with pale tints.
        is_exact = (changed == paper) | (changed == 0)
        marks = Image.fromarray(np.where(is_exact, 0, changed).view(np.uint8)).convert("RGB")
        few = np.asarray(marks.quantize(COLORS, Image.Quantize.FASTOCTREE).convert("RGBA")).view(np.uint32)
        layer = Image.fromarray(np.where(is_exact, changed, few).view(np.uint8))
        url = data_url(layer, "webp", lossless=True, method=1, quality=50)
        self.size += len(url) * (url not in self.urls)
        number = self.urls.setdefault(url, len(self.urls))
        self._firsts.setdefault((place, figure), (pixels, number))
        return [first[1], number] if first else [number]


def _parts(page: Page) -> Iterator[tuple[Page, int, int]]:
    """Each view alone with its size, so that a phone can stack them."""
    if page.ink:
        yield page._replace(title=(), caption=(), alternative_captions=(), foot=None), 720, 400
        return
    large, *small = page.by_view()
    sizes: Sequence[tuple[int, int]] = [(460 if small else 600, 400), *[(360, 400 // max(len(small), 1))] * len(small)]
    if page.markdown:
        sizes = [(440, 260 if small else 400), *[(440, 200)] * len(small)]
    if len(large.contents) > 1:
        sizes = [(520 if small or page.markdown else 760, 400), *sizes[1:]]
    yield from ((part, *size) for part, size in zip([large, *small], sizes, strict=True))
