"""Cross-validation as a diagram: a line for each round, with the fold that it holds out and the error there."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.statistics.held_out import fold_sizes, held_out_error
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.core.arrays import Vector
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised
from linviz.views.marks import Boxes, Mark
from linviz.views.parts.captions import error_name, error_text
from linviz.views.parts.page import CHARACTER, Box, Page, fitting
from linviz.views.parts.tuning import FOLD, FOLDS_ONLY, crossed_folds, fold_count, reshuffle_buttons, scoring_of
from linviz.views.view import Button, Context, Frame, Layer, View, option

MOST_LINES = 10
"""The most rounds drawn. With more, as in leave-one-out, those around the current round are shown."""


def _sizes(context: Context) -> Vector:
    return fold_sizes(context.request.sample, crossed_folds(context.scene))


class Layout:
    def __init__(self, context: Context) -> None:
        self.page, self.sizes = Page(context.viewport), _sizes(context)
        count, box = len(self.sizes), self.page.box
        self.current = min(option(context.scene, FOLD), count)
        """The round on show, from 1. With 0, all are."""
        first = int(np.clip(self.current - MOST_LINES // 2, 0, max(count - MOST_LINES, 0)))
        self.shown = range(first, min(first + MOST_LINES, count))
        self.size = size = float(np.clip(min(box.width / 400, box.height / 230), 0.85, 1.35))
        self.is_wide = box.width > 330
        names = CHARACTER * size * (len(str(count)) + (7.5 if self.is_wide else 1))
        self.grid = box.inset(names, 20 * size, 9 * CHARACTER * size, 22 * size + 20)  # above the buttons
        self.lines = dict(zip(self.shown, self.grid.rows(len(self.shown), 0), strict=True))
        self.line_size = min(size, self.grid.height / len(self.shown) / 13)

    def has_text(self, index: int) -> bool:
        """In a low plot, only the round on show has room for words."""
        return self.line_size >= 0.7 or index + 1 == self.current

    def is_done(self, index: int) -> bool:
        return not self.current or index < self.current


def _frame(context: Context) -> Frame:
    sizes = _sizes(context)
    method = "Leave one out" if sizes.max() == 1 else f"{len(sizes)} folds"
    dealing = context.scene.data.dealing
    how = f", by {dealing.groups}" if dealing.groups else f", in order of {dealing.order}" if dealing.order else ""
    return Frame(f"{method} of {int(sizes.sum()):,} training rows{how}")


def _diagram(context: Context) -> Iterator[Mark]:
    at = Layout(context)
    page, grid, size = at.page, at.grid, max(at.line_size, 0.7)
    edges = grid.left + grid.width * np.append(0, np.cumsum(at.sizes)) / at.sizes.sum()
    gap = 1.0 if grid.width / len(at.sizes) > 6 else 0.0
    for index, line in at.lines.items():
        is_current, middle = index + 1 == at.current, line.top + line.height / 2
        strength = 1.0 if is_current or not at.current else 0.55 if at.is_done(index) else 0.2
        bar = line.inset(top=0.1 * line.height, bottom=0.1 * line.height)
        fitted = np.delete(np.arange(len(at.sizes)), index)
        starts, ends = (edges[fitted], edges[fitted + 1]) if gap else (edges[[0, index + 1]], edges[[index, -1]])
        (left, low), (right, high) = page.at(starts + gap, bar.bottom), page.at(ends - gap, bar.top)
        yield Boxes(left, right, low, high, color="faint", alpha=0.7 * strength)
        held = Box(edges[index] + gap, bar.top, max(edges[index + 1] - edges[index] - 2 * gap, 2), bar.height)
        yield page.fill(held, "validation", strength)
        if at.has_text(index):
            name, color = f"round {index + 1}" if at.is_wide else str(index + 1), "ink" if is_current else "muted"
            yield page.text(grid.left - 6, middle, name, 1, size, color, is_current)


def _key(context: Context) -> Iterator[Mark]:
    at = Layout(context)
    page, grid = at.page, at.grid
    left, y = grid.left, page.box.top + 8 * at.size
    for name, color, alpha in (("held out", "validation", 1.0), ("fitted", "faint", 0.7)):
        yield page.fill(Box(left, y - 5 * at.size, 10 * at.size, 10 * at.size), color, alpha)
        yield page.text(left + 14 * at.size, y, name, 0, at.size)
        left += (26 + CHARACTER * len(name)) * at.size


def _errors(context: Context) -> Iterator[Mark]:
    at, task = Layout(context), context.scene.task
    scoring = scoring_of(context.scene, context.request)
    page, found = at.page, held_out_error(context.request, crossed_folds(context.scene), scoring)
    if scoring == "error" and not np.isfinite(found.error):
        raise Refusal("The held-out error overflows in some fold.")
    right, count = page.box.right, len(at.sizes)
    yield page.text(right, page.box.top + 8 * at.size, error_name(task, scoring), 1, at.size, "validation")
    for index, line in at.lines.items():
        if at.is_done(index) and at.has_text(index):
            text, size = error_text(task, found.by_fold[index], scoring), max(at.line_size, 0.7)
            yield page.text(right, line.top + line.height / 2, text, 1, size, "validation", index + 1 == at.current)
    y, room = at.grid.bottom + 12 * at.size, page.box.width
    if at.is_done(count - 1):
        pooled = error_text(task, found.error, scoring)
        wordings = (f"pooled over all {count:,} rounds: {pooled}", f"pooled: {pooled}")
        yield page.text(right, y, fitting(room, 1.15 * at.size, *wordings), 1, at.size, "validation", True)
    else:
        held = int(at.sizes[at.current - 1])
        fitted = int(at.sizes.sum()) - held
        wordings = (f"fit to {fitted:,} rows, score on the other {held:,}", f"fit {fitted:,}, score {held:,}")
        yield page.text(right, y, fitting(room, at.size, *wordings), 1, at.size, "muted")


def _choose(context: Context, x: float, y: float) -> Scene:
    """A click on a round shows it. Another, or one elsewhere, shows them all."""
    at, down = Layout(context), context.viewport.height * (1 - float(context.viewport.y.share(y)))
    chosen = next((index + 1 for index, line in at.lines.items() if line.top <= down < line.bottom), 0)
    return set_option(context.scene, FOLD, 0 if chosen == at.current else chosen)


def _has_rounds_left(scene: Scene) -> bool:
    return option(scene, FOLD) < fold_count(scene)


def _next_round(scene: Scene) -> Scene:
    return set_option(scene, FOLD, option(scene, FOLD) + 1 if _has_rounds_left(scene) else 1)


PLAY = Button("▶ Play the folds", "Hold out each fold in turn.", _next_round, _has_rounds_left)


def _listing(context: Context) -> Listing:
    task, scoring, sizes = context.scene.task, scoring_of(context.scene, context.request), _sizes(context)
    found = held_out_error(context.request, crossed_folds(context.scene), scoring)
    errors = np.sqrt(found.by_fold) if (task, scoring) == ("regression", "error") else found.by_fold
    return Listing.of(
        ("fold", np.arange(len(sizes)) + 1),
        ("rows", sizes.astype(int)),
        (error_name(task, scoring), errors),
        notes=[f"{_frame(context).title}. Pooled: {error_text(task, found.error, scoring)}."],
    )


VIEW = View(
    "folds",
    "Cross-validation folds",
    "Each fold is held out once and scored by a fit to the others, so no fit is judged on rows that it saw.",
    lambda scene: is_supervised(scene.task),
    _frame,
    (Layer(_diagram), Layer(_key), Layer(_errors)),
    lambda scene: [FOLDS_ONLY, replace(FOLD, slider=(0, fold_count(scene)))],
    lambda scene: [PLAY, *reshuffle_buttons(scene)],
    click=_choose,
    listing=_listing,
)
