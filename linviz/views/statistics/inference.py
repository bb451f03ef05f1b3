"""The coefficient table: standard errors, tests and intervals."""

import math
import textwrap
from collections.abc import Iterator

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.statistics.inference import Inference, inference, uncertainty
from linviz.analysis.text.numbers import number
from linviz.views.marks import Block, Mark, Sheet
from linviz.views.parts.captions import shortened
from linviz.views.view import Context, Frame, Layer, View, model_of

LINE_HEIGHT = 16
SMALLEST_P = 1e-4
ROOM_FOR_INTERVALS = 380


def _cell(value: float, digits: int = 3) -> str:
    return "–" if math.isnan(value) else number(value, digits)


def _interval(middle: float, half_width: float) -> str:
    if math.isnan(half_width):
        return "–"
    # A narrow interval needs more digits for its ends to differ.
    digits = 3 + int(np.clip(np.log10(abs(middle) / half_width), 0, 9)) if middle and half_width else 3
    return f"{number(middle - half_width, digits)} to {number(middle + half_width, digits)}"


def _row(found: Inference, name: str, at: tuple[int, int]) -> tuple[str, ...]:
    p = found.p_values[at]
    return (
        name,
        _cell(found.estimates[at], 4),
        _cell(found.standard_errors[at]),
        _cell(found.statistics[at]),
        f"< {SMALLEST_P:.4f}" if p < SMALLEST_P else "–" if math.isnan(p) else f"{p:.4f}",
        _interval(found.estimates[at], found.half_widths[at]),
    )


def _coefficients(context: Context, found: Inference, most: int) -> Block:
    """By class and then by term. Where not all fit, those with the smallest p are kept."""
    classes, p_values = fit(context.request).vector_names, found.p_values.T.ravel()
    kept = np.sort(np.argsort(p_values, kind="stable")[:most])
    rows: list[tuple[str, ...]] = [("", "estimate", "SE", "z" if found.freedom is None else "t", "p", "95% interval")]
    for vector, term in zip(*np.divmod(kept, len(found.terms)), strict=True):
        prefix = f"{shortened(classes[vector], 12)}: " if len(classes) > 1 else ""
        rows.append(_row(found, prefix + shortened(found.terms[term], 20), (term, vector)))
    if context.viewport.width < ROOM_FOR_INTERVALS:
        rows = [row[:-1] for row in rows]
    title = ""
    if len(kept) < len(p_values):
        title = f"{len(kept)} of {len(p_values):,} coefficients" + ", by smallest p" * bool(np.isfinite(p_values).any())
    return Block(title, rows, has_names=True)


def _summary(context: Context, found: Inference) -> Block:
    rank = f"rank {uncertainty(context.request).root.shape[-1]:,} of {found.estimates.size:,}"
    lines = [rank if found.freedom is None else f"{rank}, residual degrees of freedom {found.freedom:,}"]
    if found.sigma_interval:
        low, high = map(number, found.sigma_interval)
        lines.insert(0, f"σ ≈ {number(found.sigma)}, 95% χ² interval {low} to {high}")
    lines += textwrap.wrap(found.reason, int(np.clip(context.viewport.width / 6.5, 45, 60)))
    return Block("", [(line,) for line in lines], color="muted")


def _frame(context: Context) -> Frame:
    uncertainty(context.request)  # a refusal from here takes the whole plot
    classes = fit(context.request).vector_names
    return Frame(f"Coefficients{f' for {classes[0]}' if len(classes) == 1 else ''} in the data's units")


def _sheet(context: Context) -> Iterator[Mark]:
    found = inference(context.request)
    summary = _summary(context, found)
    most = max(int(context.viewport.height / LINE_HEIGHT) - 3 - len(summary.rows), 4)
    yield Sheet([_coefficients(context, found, most), summary])


VIEWS = (
    View(
        "inference",
        "Coefficient table",
        "A standard error says how much an estimate would vary between samples; p, how easily 0 could have given it.",
        lambda scene: model_of(scene).has_inference(scene.settings),
        _frame,
        (Layer(_sheet),),
    ),
)
