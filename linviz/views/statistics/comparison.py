"""Compares the pinned models: a dot plot of their errors, and a table of their statistics."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linviz.analysis.statistics.comparison import TITLES, Comparison, compare
from linviz.analysis.text.listing import Cell, Listing
from linviz.analysis.text.model_names import model_names
from linviz.base.numbers import number
from linviz.catalog import model_named
from linviz.catalog.model import Model
from linviz.jobs.requests import FitRequest
from linviz.scene.pins import MAX_PINS, compared_models, current_model, is_same_model, make_current, pin_fit
from linviz.scene.scene import Pin, Scene
from linviz.scene.sources import is_supervised
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import Backdrop, Grip, Line, Mark, Points
from linviz.views.parts.captions import model_color
from linviz.views.parts.page import CHARACTER, Box, Page, fitting
from linviz.views.parts.tuning import asked_scoring, folds_of, method_option, score_options
from linviz.views.view import Button, Context, Frame, Layer, View

ROW = 20.0
FOOT = 18.0
"""The height reserved for the buttons."""
SMALLEST, LARGEST = 0.8, 1.25
NARROWEST_DOTS = 100.0
COLUMN_PRIORITY = ("held out", "test", "terms", "AIC", "p", "p of LR", "BIC", "adj. R²", "F", "LR χ²", "train", "SE")
"""The table's columns by priority. A narrow plot drops the last ones."""
ERRORS = ("train_error", "validation_error", "standard_error", "test_error")
DECIMALS = {"terms_used": 0, "adjusted_r2": 3, "aic": 1, "bic": 1, "f": 2, "f_p": 3, "lr": 2, "lr_p": 3}
MOST_DECIMALS = 6


class Entry(NamedTuple):
    model: Pin
    name: str
    color: str
    is_current: bool


def _models(scene: Scene) -> list[Model]:
    return [model_named(model.settings.model) for model in compared_models(scene)]


def _comparison(context: Context) -> Comparison:
    scene, models = context.scene, compared_models(context.scene)
    requests = [FitRequest.of(make_current(scene, model)) for model in models]
    return compare(model_names(models), requests, folds_of(scene), asked_scoring(scene, _models(scene)))


def _listing(context: Context) -> Listing:
    return _comparison(context).listing(with_test=context.scene.display.test_revealed)


def _frame(context: Context) -> Frame:
    found = _comparison(context)
    return Frame(f"{'MSE' if found.error == 'mean squared error' else found.error.capitalize()}, {found.method}")


def _texts(key: str, cells: Sequence[Cell], error_decimals: int | None) -> list[str]:
    """Format a column. Errors get `error_decimals` decimals, or are percentages if that is None."""

    def text(cell: float) -> str:
        if key in ERRORS and error_decimals is None:
            return f"{100 * cell:.1f}%"
        if key in ("f_p", "lr_p") and cell < 0.001:
            return "<0.001"
        decimals = error_decimals if key in ERRORS else DECIMALS.get(key)
        is_plain = decimals is not None and decimals <= MOST_DECIMALS and abs(cell) < 1e7
        return f"{cell:.{decimals}f}".replace("-", "−") if is_plain else number(cell)

    return [text(cell) if isinstance(cell, int | float) else cell or "–" for cell in cells]


def _columns(context: Context, room: float) -> dict[str, list[str]]:
    """As many of the table's columns as fit in `room` pixels, each headed by its title."""
    found = _comparison(context)
    lowest = found.models[found.best].validation_error
    decimals = max(3 - math.floor(math.log10(lowest)), 0) if 0 < lowest < math.inf else 3
    columns = {
        key: [TITLES[key], *_texts(key, cells, None if found.error == "error rate" else decimals)]
        for key, cells in found.columns(with_test=context.scene.display.test_revealed).items()
    }
    ranked = sorted(columns.keys() - {"name"}, key=lambda key: COLUMN_PRIORITY.index(TITLES[key]))
    kept = ranked[: max(1, int((np.cumsum([_width(columns[key]) for key in ranked]) <= room).sum()))]
    return {key: cells for key, cells in columns.items() if key in kept}


def _width(texts: Sequence[str]) -> float:
    return (max(map(len, texts)) + 2) * CHARACTER


def _middles(box: Box, count: int) -> list[float]:
    """The vertical centers of the header line and of each model's line."""
    return [line.top + line.height / 2 for line in box.rows(count + 1, 0)]


def _notes(found: Comparison, height: float) -> list[str]:
    """As many notices as a quarter of the height holds. The exported table has them all."""
    notes, most = [*(one.message for one in found.notices), *found.test_notes], max(int(height / (4 * ROW)), 2)
    return notes if len(notes) <= most else [*notes[: most - 1], f"… and {len(notes) - most + 1} more notes."]


def _marks(context: Context) -> Iterator[Mark]:
    """The table goes under the dots where there is height for both, and otherwise beside them."""
    scene, page, found = context.scene, Page(context.viewport), _comparison(context)
    entries = [
        Entry(model, line.name, model_color(scene, model), is_same_model(model, current_model(scene)))
        for model, line in zip(compared_models(scene), found.models, strict=True)
    ]
    room, lines = page.box.inset(bottom=FOOT - 4), len(entries) + 1
    notes = _notes(found, room.height)
    is_stacked = room.height >= (2 * lines + 3 + len(notes)) * ROW * SMALLEST and room.width < 3 * room.height
    needed = ((2 * lines + 3 if is_stacked else lines) + len(notes)) * ROW
    size = float(np.clip(min(room.height / needed, room.width / 620), SMALLEST, LARGEST))
    names, beside = _width([entry.name for entry in entries]) + 2 * CHARACTER, 0 if is_stacked else NARROWEST_DOTS
    whole = names + sum(map(_width, _columns(context, math.inf).values()))
    size = min(size, max((room.width - beside - 1) / whole, 1))  # large text is not worth a column
    names = min(names * size, 0.38 * room.width)
    columns = _columns(context, (room.width - names - beside) / size)
    notes = [f"Held out by {found.judged_by}; bars are ± 1 SE.", *notes] if is_stacked else notes
    for index, note in enumerate(reversed(notes)):
        y = room.bottom - (index + 0.4) * ROW * size * 0.85
        yield page.text(room.left, y, fitting(room.width, 0.85 * size, note), 0, 0.85 * size, "muted")
    if is_stacked:
        pitch = min((room.height - (len(notes) + 0.6) * ROW * size) / (2 * lines), 1.5 * ROW * size)
        dots = room._replace(height=lines * pitch)
        table = dots._replace(top=dots.bottom + 0.5 * ROW * size)
        boxes, dots = [dots, table], dots.inset(left=names, right=12)
    else:
        table = room._replace(height=min(room.height - len(notes) * ROW * size, 1.7 * lines * ROW * size))
        boxes, dots = [table], table.inset(left=names, right=size * sum(map(_width, columns.values())) + 6)
    for box in boxes:
        yield from _names(page, box, entries, names, size, found.best)
    yield from _dots(page, dots, entries, found, size)
    yield from _table(page, table.inset(left=names) if is_stacked else table, columns, size, is_stacked)
    yield Backdrop(partial(_choose, page, boxes, entries), "Click a model to make it the current one.")


def _names(page: Page, box: Box, entries: Sequence[Entry], width: float, size: float, best: int) -> Iterator[Mark]:
    for index, (entry, line) in enumerate(zip(entries, box.rows(len(entries) + 1, 0)[1:], strict=True)):
        y, indent = line.top + line.height / 2, 2 * CHARACTER * size
        if entry.is_current:
            yield page.fill(line, "fit", 0.1)
        if index == best:
            yield Points(*page.at([box.left + indent / 2], [y]), "star", 9 * size, color="accent", label="best")
        yield page.text(box.left + indent, y, fitting(width - indent, size, entry.name), 0, size, entry.color)


def _dots(page: Page, box: Box, entries: Sequence[Entry], found: Comparison, size: float) -> Iterator[Mark]:
    """The dot plot. A model with an extreme error is marked at the edge, so that it does not set the scale."""
    is_rate, (head, *middles) = found.error == "error rate", _middles(box, len(entries))
    scale = 100 if is_rate else 1
    train, error, spread = scale * np.array([one[2:5] for one in found.models], dtype=float).T
    in_range = np.isfinite(error) & (error <= 10 * max(np.median(error), train.max()))
    axis = Axis.around("", [*train, *np.maximum(error - spread, 0)[in_range], *(error + spread)[in_range]])

    def across(values: Sequence[float] | np.ndarray) -> np.ndarray:
        return box.left + box.width * np.clip(axis.share(values), 0, 1)

    for value, text in round_levels(max(axis.low, 0), axis.high, int(box.width / (55 * size))):
        (x,) = across([value])
        yield Line(*page.at([x, x], [2 * head - box.top, box.bottom]), 1.0, color="border")
        yield page.text(x, head, f"{text}%" if is_rate else text, 0.5, 0.9 * size, "muted")
    yield Points(*page.at(across(train), middles), size=8 * size, color="train", label="train")
    yield Points([], [], "t1", fill="paper", color="validation", label="held out")
    for entry, y, middle, half, is_inside in zip(entries, middles, error, spread, in_range, strict=True):
        if is_inside:
            yield Line(*page.at(across([middle - half, middle + half]), [y, y]), 2.0, color=entry.color)
        yield Points(
            *page.at(across([middle]), [y]), "t1" if is_inside else "t2", 12 * size, "paper", color=entry.color
        )


def _table(page: Page, box: Box, columns: dict[str, list[str]], size: float, fills: bool) -> Iterator[Mark]:
    widths = size * np.array([_width(texts) for texts in columns.values()])
    widths *= box.width / widths.sum() if fills else 1
    for texts, right in zip(columns.values(), box.right - 3 - widths.sum() + widths.cumsum(), strict=True):
        for line, (text, y) in enumerate(zip(texts, _middles(box, len(texts) - 1), strict=True)):
            yield page.text(right, y, text, 1, size, "ink" if line else "muted")


def _choose(page: Page, boxes: Sequence[Box], entries: Sequence[Entry], scene: Scene, grip: Grip) -> Scene:
    for box in boxes:
        for entry, line in zip(entries, box.rows(len(entries) + 1, 0)[1:], strict=True):
            _, _, bottom, top = page.limits(line)
            if bottom <= grip.y <= top:
                return make_current(scene, entry.model)
    return scene


def _buttons(scene: Scene) -> list[Button]:
    if compared_models(scene) == scene.display.pins or len(scene.display.pins) == MAX_PINS:
        return []
    return [Button("+ Pin the current model", "Keep it here, then change it to compare the two. Key: P", pin_fit)]


VIEW = View(
    "comparison",
    "Comparison of models",
    "The pinned models and the current one, refitted on the same rows and folds. Dots are training errors; "
    "hollow triangles are held-out errors, ± one standard error. Click a model to make it current.",
    lambda scene: is_supervised(scene.task),
    _frame,
    (Layer(_marks),),
    lambda scene: [method_option(scene), *score_options(_models(scene))],
    _buttons,
    _listing,
)
