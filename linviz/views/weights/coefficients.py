"""The coefficients as bars: horizontal and all named for a few, vertical with the largest named for many."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.training import Solution
from linviz.analysis.statistics.bootstrap import BOOTSTRAPS, bootstrap
from linviz.analysis.weights.equation import design_names
from linviz.analysis.weights.term_colors import TERM_COLORS, term_colors
from linviz.analysis.weights.two_classes import shown_vectors, shown_weights
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.common import STANDARDIZE
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised
from linviz.views.axes import Axis
from linviz.views.data.other_fits import OTHER_SAMPLES, pinned
from linviz.views.marks import Boxes, Color, Line, Mark, Note, Points, Readout, Rule, Text
from linviz.views.parts.captions import NO_TERMS, shortened
from linviz.views.parts.page import CHARACTER
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Frame, Layer, View, model_of, option
from linviz.views.weights.coefficient_table import coefficient_listing
from linviz.views.weights.equal_fits import SLIDE, has_slide, slid_source
from linviz.views.weights.term_removal import CLICK_REACH, without_term_of

MOST_ROWS = 12
MOST_DOTTED = 60
MOST_NAMED = 24
MOST_BARS = 300
MOST_DOTS = 60
NAME_GAP = 6
TWO_LINES = 36
"""The height of a bar's row, in pixels, from which its name may wrap."""
WIDE_LETTER = 1.6
"""The width of a capital, an m, a w or a sign, in average letters."""
STANDARDIZED = "coefficient × its term's SD"
LARGEST: Parameter[bool] = Parameter(
    "largest", "Only the largest", "switch", False, f"The {MOST_ROWS} largest weights in order, each with its name."
)


class Bars(NamedTuple):
    """The weights on the design without a free intercept, one class after another."""

    values: Vector
    places: Vector
    terms: tuple[str, ...]
    colors: tuple[str, ...]
    classes: tuple[str, ...]
    """Empty unless there are several weight vectors."""
    columns: Indices
    """Each term's column of the design."""
    all_values: Vector
    """With those that get no bar."""

    @property
    def is_horizontal(self) -> bool:
        return len(self.values) <= MOST_ROWS

    def term(self, index: int) -> str:
        return self.terms[index % len(self.terms)]


def _bars(context: Context) -> Bars:
    solution: Solution = (slid_source(context) or context.source).result()
    first = int(solution.features.expansion.intercept == "free")
    terms = design_names(context.request.sample, solution.features.expansion)[first:]
    if not terms:
        raise Refusal(NO_TERMS)
    result = fit(context.request)
    weights = shown_weights(solution.weights[first:], result.classes).reshape(len(terms), -1).T
    if not np.abs(weights).max() < 1e150:
        raise Refusal("The coefficients have grown beyond what can be drawn. Lower the step size.")
    kept = np.arange(len(terms))
    if option(context.scene, LARGEST):
        kept = np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:MOST_ROWS]
    gap = max(0.5, 0.06 * len(kept))
    places = np.arange(1.0, len(kept) + 1) + (len(kept) + gap) * np.arange(len(weights))[:, None]
    colors = term_colors(context.request.sample, solution.features.expansion)[first:]
    terms, colors = (tuple(each[at] for at in kept.tolist()) for each in (terms, colors))
    classes = result.vector_names if len(weights) > 1 else ()
    return Bars(weights[:, kept].ravel(), places.ravel(), terms, colors, classes, first + kept, weights.ravel())


def _pinned_weights(context: Context, bars: Bars) -> Iterator[tuple[Vector, str, str]]:
    """The weights, color and name of each pinned regression that has the same terms on the same scale."""
    if context.scene.task == "regression" and bars.is_horizontal:
        for other in pinned(context):
            with suppress(Refusal):  # the data plot says why
                solution: Solution = other.source.result()
                if solution.model.linear and solution.features.expansion == context.source.result().features.expansion:
                    yield solution.weights[bars.columns], other.color, other.label


class BootstrapSpread(NamedTuple):
    samples: Matrix
    standard_error: Vector
    low: Vector
    high: Vector


def _bootstrap_spread(context: Context, bars: Bars) -> BootstrapSpread | None:
    if not option(context.scene, OTHER_SAMPLES) or not context.shows_the_fit:
        return None

    def by_bar(weights: Array) -> Vector:
        return np.asarray(weights[bars.columns].T.ravel())

    try:
        found = bootstrap(context.request.at_any_threshold)
    except Refusal:
        return None  # the bars stand, and a note says why they stand alone
    return BootstrapSpread(np.array([by_bar(one) for one in found.weights[:MOST_DOTS]]), *map(by_bar, found.of_weights))


def _frame(context: Context) -> Frame:
    bars, result = _bars(context), fit(context.request)
    vectors = shown_vectors(result.vector_names, result.classes)
    spread = _bootstrap_spread(context, bars)
    extremes = np.concatenate([bars.values, spread.low, spread.high]) if spread else bars.values
    extremes = np.concatenate([extremes, *(values for values, _, _ in _pinned_weights(context, bars))])
    # Coarse steps keep the axis still through small changes, and never cut a bar off.
    reach = 1.6 ** math.ceil(math.log(np.abs(extremes).max() or 1, 1.6))
    is_standardized = context.request.settings[STANDARDIZE]
    units = "standardized" if is_standardized else "not standardized"
    weights = Axis(units, -1.2 * reach, 1.2 * reach, quantity=STANDARDIZE.name if is_standardized else "raw")
    title = f"Coefficients for {vectors[0]}" if len(vectors) == 1 else "Coefficients"
    if slid_source(context):
        title = "An equally good solution"
    if zeros := np.count_nonzero(bars.all_values == 0):
        title += f": {zeros:,} of {len(bars.all_values):,} at zero"
    elif spread and bars.is_horizontal:
        title += " ± SE"
    end = bars.places[-1]
    if bars.is_horizontal:
        spare = max(4 - end, 0) / 2  # one or two bars would be slabs
        x = replace(weights, label=STANDARDIZED if is_standardized else units, low=-1.4 * reach, high=1.4 * reach)
        label = "term" if len(bars.values) == len(bars.all_values) else f"the {len(bars.terms)} largest terms"
        # The whiskers cross 0, where the names otherwise stand.
        names = tuple((-place, shortened(bars.term(index), 18)) for index, place in enumerate(bars.places.tolist()))
        return Frame(title, x, Axis(label, -end - 0.6 - spare, spare - 0.4, ticks=names if spread else ()))
    room = 0.5 + 0.02 * end
    x = Axis("term", 1 - room, end + room, "integer")
    if bars.classes:
        middles = bars.places.reshape(len(bars.classes), -1).mean(axis=1)
        ticks = tuple(zip(middles.tolist(), (shortened(name, 12) for name in bars.classes), strict=True))
        x = Axis("terms, by class", x.low, x.high, ticks=ticks[:: math.ceil(len(ticks) / 12)])
    return Frame(title, x, weights)


def _groups(context: Context, bars: Bars) -> Iterator[tuple[Indices, Color, str]]:
    """The bars of each color, which is that of the class, or of the term. Of very many terms, only the named ones."""
    indices = np.arange(len(bars.values))
    if bars.classes:
        for name, own in zip(bars.classes, indices.reshape(len(bars.classes), -1), strict=True):
            yield own, slots_of(context)[name], name
        return
    colored = indices if len(indices) <= TERM_COLORS else _peaks(context, bars)
    if len(colored) < len(indices):
        yield indices, "faint", ""
    yield from ((indices[index : index + 1], bars.colors[index], "") for index in colored)


def _peaks(context: Context, bars: Bars) -> Indices:
    """The indices of the vertical bars that get a name."""
    count = len(bars.values) if len(bars.values) <= MOST_NAMED else min(int(context.viewport.width / 70), 12)
    peaks = np.argsort(-np.abs(bars.values))[:count]
    return np.asarray(peaks[bars.values[peaks] != 0])


def _text_size(context: Context) -> float:
    """Smaller where a bar has less room than a line of text."""
    viewport = context.viewport
    return float(np.clip(viewport.height / (viewport.y.high - viewport.y.low) / 14, 0.7, 1))


def _text_width(text: str) -> float:
    """The text's width, in average letters."""
    return sum(WIDE_LETTER if letter.isupper() or letter in "mw=…" else 1 for letter in text)


def _cut(name: str, most: int, lines: int) -> str:
    """At most so many letters a line. A second line takes all that the first leaves."""
    first, *rest = textwrap.wrap(name, most, drop_whitespace=False) or [""]
    return f"{first}\n{shortened(''.join(rest).strip(), most)}" if rest and lines > 1 else shortened(name, most)


def _horizontal_bars(context: Context, bars: Bars) -> Iterator[Mark]:
    viewport = context.viewport
    for own, color, name in _groups(context, bars):
        y = -bars.places[own]
        yield Boxes(0, bars.values[own], y - 0.36, y + 0.36, color=color, label=name)
    for order, (values, color, name) in enumerate(_pinned_weights(context, bars)):
        top = -bars.places - 0.39 - 0.08 * order
        yield Boxes(0, values, top - 0.08, top, color=color, label=name)
    yield Rule(x=0, color="muted")
    size = _text_size(context)
    lines = 2 if viewport.height / (viewport.y.high - viewport.y.low) > TWO_LINES else 1
    letters = (viewport.width / 2 - NAME_GAP) / CHARACTER / size
    for index, (value, place) in enumerate(zip(bars.values, bars.places, strict=True)):
        side, color = -1 if value < 0 else 1, "ink" if value else "muted"
        cuts = (_cut(bars.term(index), most, lines) for most in range(int(letters), 1, -1))
        name = next((cut for cut in cuts if max(map(_text_width, cut.split("\n"))) <= letters), "…")
        text, anchor = number(value), (0.5 - side / 2, 0.5)
        spare = (0.5 - abs(float(viewport.x.share(value)) - 0.5)) * viewport.width
        is_tight = spare < (len(text) + 1) * CHARACTER * size  # it must not lose its sign or its last digit
        if is_tight and _text_width(joined := f"{name}: {text}") <= letters:  # rather than lie on its bar
            name = joined
        else:
            yield Text(value, -place, text, anchor, (4 * side, 0), size=size, tidy=is_tight, color="muted")
        yield Text(0, -place, name, (0.5 + side / 2, 0.5), (-NAME_GAP * side, 0), size=size, tidy=False, color=color)


def _bootstrap_bars(context: Context, bars: Bars, spread: BootstrapSpread) -> Iterator[Mark]:
    y = -bars.places
    for own, color, name in _groups(context, bars):
        yield Boxes(0, bars.values[own], y[own] - 0.36, y[own] + 0.36, color=color, alpha=0.35, label=name)
    yield Rule(x=0, color="muted")
    heights = y + np.linspace(-0.3, 0.3, len(spread.samples))[:, None]
    yield Points(spread.samples.ravel(), heights.ravel(), size=3, color="muted", alpha=0.6, label="bootstraps")
    yield Line(*Line.between(spread.low, y, spread.high, y), 2.0, label="middle 95%")
    size = _text_size(context)
    for value, error, dots, height in zip(bars.values, spread.standard_error, spread.samples.T, y, strict=True):
        text, side = f"{number(value)} ± {number(error, 2)}", 1 if dots.mean() < 0 else -1  # on the roomier side
        x = side * max(np.max(side * dots), side * value, 0)
        yield Text(x, height, text, (0.5 - side / 2, 0.5), (6 * side, 0), size=size, tidy=False)


def _vertical_bars(context: Context, bars: Bars) -> Iterator[Mark]:
    yield Rule(y=0, color="muted")
    stride = math.ceil(len(bars.values) / context.viewport.width)
    for own, color, _ in _groups(context, bars):
        x, values = bars.places[own], bars.values[own]
        if len(bars.values) <= min(MOST_BARS, context.viewport.width / 3):
            yield Boxes(x - 0.4, x + 0.4, 0, values, color=color)
            continue
        # Terms that share a pixel share a stroke, from the lowest of them to the highest.
        starts = np.arange(0, len(values), stride)
        low, high = np.minimum.reduceat(values, starts).clip(max=0), np.maximum.reduceat(values, starts).clip(min=0)
        drawn = high > low
        yield Line(*Line.between(x[starts][drawn], low[drawn], x[starts][drawn], high[drawn]), 1.0, color=color)
    peaks, across = _peaks(context, bars), context.viewport.x.share(bars.places) * context.viewport.width
    if len(bars.values) > MOST_NAMED:
        # In a sparse fit every weight gets a dot, since a tiny one could not be told from 0.
        dotted = kept if len(kept := np.flatnonzero(bars.values)) <= min(MOST_DOTTED, len(bars.values) / 2) else peaks
        yield Points(bars.places[dotted], bars.values[dotted], size=5)
    for index in peaks:
        side = 1 if bars.values[index] > 0 else -1
        name, color = shortened(bars.term(index), 18), "ink" if bars.classes else bars.colors[index]
        taller = across[side * bars.values > side * bars.values[index]] - across[index]
        width = CHARACTER * _text_width(name)
        # Centered, or else to the side where no taller bar stands. The pointer names those that find no room.
        for anchor in (0.5, 0.15, 0.85, 0.0, 1.0):
            left = np.clip(across[index] - anchor * width, 0, max(context.viewport.width - width, 0)) - across[index]
            if len(across) > MOST_NAMED or not ((taller > left - 3) & (taller < left + width + 3)).any():
                at = bars.places[index], bars.values[index]
                yield Text(*at, name, (anchor, 0.5 + side / 2), (0, -3 * side), color=color)
                break


def _marks(context: Context) -> Iterator[Mark]:
    bars = _bars(context)
    spread = _bootstrap_spread(context, bars)
    if bars.is_horizontal:
        yield from _bootstrap_bars(context, bars, spread) if spread else _horizontal_bars(context, bars)
    else:
        yield from _vertical_bars(context, bars)
        if spread:
            whiskers = Line.between(bars.places, spread.low, bars.places, spread.high)
            yield Line(*whiskers, 1.0, label="middle 95% of bootstraps")
    if option(context.scene, OTHER_SAMPLES) and context.shows_the_fit:
        found = bootstrap(context.request.at_any_threshold)  # its refusal becomes the note
        yield from [Note(f"From {found.description}.")] if len(found.weights) < BOOTSTRAPS else []


def _norm(context: Context) -> Iterator[Mark]:
    """The norm of β, which distinguishes equally good solutions."""
    if has_slide(context.scene):
        text = f"‖β‖ = {number(float(np.linalg.norm(_bars(context).all_values)))}"
        yield Readout(color="paper", label=text)


def _hovered(context: Context) -> Iterator[Mark]:
    if not (hover := context.hover_in("coefficients")) or (bars := _bars(context)).is_horizontal:
        return
    viewport = context.viewport
    across = (viewport.x.share(bars.places) - viewport.x.share(hover.x)) * viewport.width
    up = (viewport.y.share(bars.values) - viewport.y.share(hover.y)) * viewport.height
    index = int(np.hypot(across, 0.1 * up).argmin())
    place, value = bars.places[index], bars.values[index]
    owner = f" ({bars.classes[index // len(bars.terms)]})" if bars.classes else ""
    yield Points([place], [value], size=9, color="accent")
    error = f" ± {number(spread.standard_error[index], 2)}" if (spread := _bootstrap_spread(context, bars)) else ""
    yield Text(place, value, f"{bars.term(index)}{owner}: {number(value)}{error}", (0.5, 1), (0, -10), boxed=True)


def _clicked(context: Context, x: float, y: float) -> Scene:
    """Remove the term whose bar is clicked. For horizontal bars, the whole row counts."""
    bars, viewport = _bars(context), context.viewport
    distances = np.abs(bars.places - (-y if bars.is_horizontal else x))
    index = int(distances.argmin())
    slack = CLICK_REACH * (viewport.y.high - viewport.y.low) / viewport.height
    is_on_bar = bars.is_horizontal or min(bars.values[index], 0) - slack <= y <= max(bars.values[index], 0) + slack
    if distances[index] > 0.5 or not is_on_bar:
        return context.scene
    return without_term_of(context, int(bars.columns[index % len(bars.terms)]))


def _options(scene: Scene) -> list[Parameter[Value]]:
    is_long = len(scene.columns.features) > MOST_ROWS or option(scene, LARGEST)
    return [OTHER_SAMPLES, *([SLIDE] if has_slide(scene) else []), *([LARGEST] if is_long else [])]


VIEW = View(
    "coefficients",
    "Coefficients",
    "Each bar is the weight of one term. Standardized, the bars can be compared: each is the effect of one SD.",
    lambda scene: is_supervised(scene.task) and model_of(scene).linear,
    _frame,
    (Layer(_marks), Layer(_norm), Layer(_hovered, transient=True)),
    _options,
    click=_clicked,
    listing=coefficient_listing,
)
