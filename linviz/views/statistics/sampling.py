"""Histograms of β̂ and σ̂² over fresh noise, under the densities that theory gives them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.statistics.inference import critical_value
from linviz.analysis.statistics.resampling import known_truth
from linviz.analysis.statistics.sampling import Sampling, normal_density, sampling, variance_density
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import count_of, number
from linviz.catalog import resolve
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Mask, Vector
from linviz.jobs.requests import expansion_of
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_levels
from linviz.views.marks import Boxes, Line, Mark, Points, Rule, Text
from linviz.views.parts.captions import two_decimals
from linviz.views.parts.page import Box, Page, fitting
from linviz.views.view import Context, Frame, Layer, Variant, View, model_of, option

TERM: Parameter[int] = Parameter(
    "sampled-term", "Coefficient", "integer", 1, "Which coefficient is followed, by its place; 0 is the first."
)
DRAWS: Parameter[int] = Parameter(
    "draws", "Samples", "integer", 2000, "How many times the noise is drawn again and the model refitted.", 1, 5000
)
TOGETHER: Parameter[bool] = Parameter(
    "joint", "β̂ against σ̂", "switch", False, "A dot for each sample. Under normal noise the two are independent."
)
INTERVALS: Parameter[bool] = Parameter(
    "coverage", "Confidence intervals", "switch", False, "Each sample's 95% interval, and how many of them are right."
)
MOST_INTERVALS = 100


class Histogram(NamedTuple):
    titles: tuple[str, ...]
    values: Vector
    low: float
    high: float
    density: Callable[[Vector], Vector]
    density_name: str
    true_value: float
    true_name: str
    own_value: float


def _term_option(scene: Scene) -> Parameter[int]:
    expansion = expansion_of(resolve(scene.settings))
    count = expansion.term_count((False,) * len(scene.columns.features)) + expansion.has_ones
    return replace(TERM, slider=(0, max(count - 1, 1)))


def _options(scene: Scene) -> list[Parameter[int]]:
    return [_term_option(scene), DRAWS]


def _term(context: Context) -> int:
    return min(option(context.scene, TERM), len(_sampling(context).terms) - 1)


def _sampling(context: Context) -> Sampling:
    return sampling(context.request, known_truth(context.scene), option(context.scene, DRAWS))


def _frame(context: Context) -> Frame:
    around = "the truth" if known_truth(context.scene) else "the fit (truth unknown)"
    return Frame(f"{len(_sampling(context).variances):,} samples of normal noise around {around}")


def _histograms(found: Sampling, term: int) -> list[Histogram]:
    mean, deviation, name = found.means[term], found.deviations[term], found.terms[term]
    coefficient = Histogram(
        (f"β̂ of {name}, standard error {number(deviation)}", f"β̂ of {name}"),
        found.estimates[term],
        mean - 4 * deviation,
        mean + 4 * deviation,
        lambda values: normal_density(values, mean, deviation),
        "normal",
        mean,
        "expected",  # a model that is off has no true coefficients, but its estimates have a mean
        found.own_estimates[term],
    )
    noise, spread = found.noise_variance, np.sqrt(2 / found.freedom)
    is_misfit = found.misfit > 0.3 * spread * noise
    variance = Histogram(
        ("σ̂²: too high, since the model cannot follow the truth", "σ̂²: too high, as the model is off", "σ̂² (model off)")
        if is_misfit
        else ("σ̂², the estimated noise variance", "σ̂²"),
        found.variances,
        max(noise * (1 - 4 * spread), 0),
        noise + found.misfit + 4.2 * spread * np.sqrt(noise * (noise + 2 * found.misfit)),
        lambda values: variance_density(values, noise, found.freedom),
        f"scaled χ²({found.freedom:,})",
        noise,
        "σ²",
        found.own_variance,
    )
    return [coefficient, variance]


def _plot(page: Page, whole: Box, histogram: Histogram) -> Iterator[Mark]:
    size = float(np.clip(min(whole.width / 280, whole.height / 200), 0.9, 1.3))
    box, axis = whole.inset(2, 34 * size, 2, 20 * size), Axis("", histogram.low, histogram.high)
    bins = int(np.clip(np.sqrt(len(histogram.values)), 12, min(box.width / 5, 40)))
    counts, edges = np.histogram(histogram.values, np.linspace(axis.low, axis.high, bins + 1))
    heights = counts / (len(histogram.values) * np.diff(edges))
    grid = np.linspace(axis.low, axis.high, 241)[1:]
    curve = histogram.density(grid)
    top = max(heights.max(), curve[5:].max())  # with one degree of freedom the density has no top

    def placed(values: Vector, densities: Vector) -> tuple[Vector, Vector]:
        shares = np.minimum(densities / top, 1)
        return page.at(box.left + box.width * axis.share(values), box.bottom - box.height * shares)

    yield page.text(
        whole.left, whole.top + 8 * size, fitting(whole.width, 1.1 * size, *histogram.titles), 0, size, bold=True
    )
    (starts, floor), (ends, tops) = placed(edges[:-1], np.zeros(bins)), placed(edges[1:], heights)
    yield Boxes(starts, ends, floor, tops, color="other", alpha=0.4)
    yield Line(*placed(grid, curve), 2.0)
    yield Line(*placed(edges[[0, -1]], np.zeros(2)), 1.0, color="muted")
    digits = len(axis.text(axis.high))
    for value, text in round_levels(axis.low, axis.high, int(box.width / (size * (9 * digits + 16)))):
        x = box.left + box.width * float(axis.share(value))
        yield page.fill(Box(x - 0.5, box.bottom, 1, 4), "muted")
        yield replace(page.text(x, box.bottom + 12 * size, text, 0.5, 0.9 * size, "muted"), tidy=True)
    marked = ((histogram.true_value, histogram.true_name, "truth"), (histogram.own_value, "this sample", "fit"))
    for (value, name, color), (other, _, _) in zip(marked, marked[::-1], strict=True):
        is_left = value < other or (value == other and color == "truth")
        x = box.left + box.width * float(np.clip(axis.share(value), 0, 1))
        if axis.low <= value <= axis.high:
            yield Line(*page.at((x, x), (box.bottom, box.top - 14 * size)), 1.5, color == "truth", color=color)
        else:
            name = f"← {name}" if value < axis.low else f"{name} →"
        label = page.text(x + (-4 if is_left else 4), box.top - 8 * size, name, is_left, 0.9 * size, color)
        yield replace(label, tidy=True)
    right, height = map(float, page.at(box.right, box.top + 0.3 * box.height))
    yield Text(right, height, histogram.density_name, (1, 0.5), size=0.9 * size)


def _plots(context: Context) -> Iterator[Mark]:
    found, page = _sampling(context), Page(context.viewport)
    histograms = [one for one in _histograms(found, _term(context)) if one.high > one.low]
    box = page.box
    boxes = box.columns(2, 0.05 * box.width) if box.width > 1.3 * box.height else box.rows(2, 8)
    for part, histogram in zip(boxes, histograms, strict=False):
        yield from _plot(page, part, histogram)


def _joint_frame(context: Context) -> Frame:
    found, term = _sampling(context), _term(context)
    coefficient, variance = _histograms(found, term)
    x = Axis.around(
        f"estimated β of {found.terms[term]}", [coefficient.low, coefficient.high, coefficient.own_value], 0.03
    )
    y = Axis.around("estimated σ", np.sqrt(np.append(found.variances, [variance.true_value, variance.own_value])), 0.12)
    return Frame(f"β̂ against σ̂, {count_of(len(found.variances), 'sample')}", x, y)


def _joint(context: Context) -> Iterator[Mark]:
    found, term = _sampling(context), _term(context)
    estimates, sigmas, sigma = found.estimates[term], np.sqrt(found.variances), float(np.sqrt(found.noise_variance))
    yield Points(estimates, sigmas, size=4 if len(sigmas) > 300 else 7, color="other", alpha=0.55)
    yield Rule(x=found.means[term], dashed=True, color="truth")
    yield Rule(y=sigma, dashed=True, color="truth")
    own = float(found.own_estimates[term]), float(np.sqrt(found.own_variance))
    yield Points([own[0]], [own[1]], size=12, color="fit")
    yield Text(*own, "this sample", (0, 1), (7, -4), True, color="fit")
    if len(sigmas) > 2 and estimates.std():
        correlation = two_decimals(np.corrcoef(estimates, sigmas)[0, 1])
        yield Text(0, 1, f"correlation {correlation}", (0, 0), (5, 2), in_frame=(True, True))
    yield Text(found.means[term], 0, "expected", (0, 1), (4, -2), in_frame=(False, True), color="truth")
    yield Text(1, sigma, "σ", (1, 1), (-4, -1), in_frame=(True, False), color="truth")


def _intervals(context: Context) -> tuple[Vector, Vector, Mask]:
    """Each sample's estimate, the half-width of its interval, and whether that holds the expected value."""
    found, term = _sampling(context), _term(context)
    reach = critical_value(found.freedom) * found.deviations[term] * np.sqrt(found.variances / found.noise_variance)
    return found.estimates[term], reach, np.abs(found.estimates[term] - found.means[term]) <= reach


def _intervals_frame(context: Context) -> Frame:
    found, term, (*_, holds) = _sampling(context), _term(context), _intervals(context)
    x = Axis.around("sample", [0, min(len(holds), MOST_INTERVALS) + 1], 0.01)
    y = Axis.around(f"β of {found.terms[term]}", found.means[term] + found.deviations[term] * np.array([-5.5, 5.5]), 0)
    return Frame(f"{holds.sum():,} of {len(holds):,} intervals hold the dashed value", replace(x, scale="integer"), y)


def _interval_marks(context: Context) -> Iterator[Mark]:
    estimates, reach, holds = _intervals(context)
    for is_right, color, label in ((True, "muted", "holds it"), (False, "accent", "misses")):
        chosen = np.flatnonzero(holds[:MOST_INTERVALS] == is_right)
        x, y = chosen.astype(float) + 1, estimates[chosen]
        yield Line(*Line.between(x, y - reach[chosen], x, y + reach[chosen]), 1.8, color=color, label=label)
        yield Points(x, y, size=5, color=color)
    yield Rule(y=_sampling(context).means[_term(context)], width=2, dashed=True)


def _listing(context: Context) -> Listing:
    found, notes = _sampling(context), [f"{_frame(context).title}."]
    return Listing.of(*zip(found.terms, found.estimates, strict=True), ("sigma", np.sqrt(found.variances)), notes=notes)


VIEW = View(
    "sampling",
    "Sampling distribution",
    "Other noise would have given other estimates: β̂ scatters normally by its standard error, and σ̂² like a χ².",
    lambda scene: model_of(scene).is_least_squares,
    _frame,
    (Layer(_plots, cached=True),),
    _options,
    listing=_listing,
).with_variant(Variant(TOGETHER, _joint_frame, (Layer(_joint, cached=True),), options=_options))
VIEW = VIEW.with_variant(Variant(INTERVALS, _intervals_frame, (Layer(_interval_marks),), options=_options))
