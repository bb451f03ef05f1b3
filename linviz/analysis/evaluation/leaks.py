"""Finds a feature that alone gives the answer. It is never removed: only the user knows whether it is known in time."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Notice, Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample
from linviz.scene.points import transformed
from linviz.scene.scene import Scene

FEWEST_ROWS, CORRELATION = 50, 0.9999
ROWS_PER_LEVEL = 3
"""Text with fewer, such as names, tells the rows apart whatever the target."""
FIRST_LOOK = 500
"""Classes that overlap on this many rows overlap on all of them."""


class Leak(NamedTuple):
    feature: str
    evidence: str

    @property
    def notice(self) -> Notice:
        advice = "If it is not known before the target is, the scores mean nothing: take it out."
        return Notice("target-leak", f"“{self.feature}” alone gives the answer: {self.evidence}. {advice}")


def leaks_in(scene: Scene) -> tuple[Leak, ...]:
    """Drawn and generated points are as easy as they were made to be, so only a table can leak."""
    if scene.columns.target and len(scene.columns.features) > 1 and not scene.data.recipe:
        with suppress(Refusal):  # the fit says why
            return _leaks(FitRequest.of(scene).sample)
    return ()


@analysis
def _leaks(sample: Sample) -> tuple[Leak, ...]:
    rows, table = usable_rows(sample), sample.table
    checkpoint(len(sample.columns.features) * (8.0 * len(table) + 20_000))
    at = np.isin(table.ids.values, rows.ids) if rows.skipped else slice(None)
    look, found = slice(None, None, len(rows.ids) // FIRST_LOOK + 1), []
    for name in sample.columns.features:
        values, target = transformed(sample.columns, name, table[name].values[at]), rows.target
        is_text = table[name].kind == "text"
        if rows.labels and not is_text and _classes_overlap(values[look], target[look]):
            continue
        if (gaps := np.isnan(values)).any():
            values, target = values[~gaps], target[~gaps]
        if len(values) < FEWEST_ROWS or not np.ptp(target):
            continue
        if is_text:  # each level stands for its mean target
            codes = values.astype(np.intp)
            counts = np.bincount(codes)
            if ROWS_PER_LEVEL * np.count_nonzero(counts) > len(codes):
                continue
            values = (np.bincount(codes, target) / counts)[codes]
        if rows.labels and not _classes_overlap(values, target):
            found.append(Leak(name, "no two classes overlap on it"))
        elif not rows.labels and abs(_correlation(values, target)) > CORRELATION:
            found.append(Leak(name, f"its correlation with the target is beyond ±{CORRELATION}"))
    return tuple(found)


def _correlation(x: Vector, y: Vector) -> float:
    x, y = x - x.mean(), y - y.mean()
    return float(x @ y / np.linalg.norm(x) / np.linalg.norm(y))


def _classes_overlap(values: Vector, classes: Vector) -> bool:
    """Whether any two classes' ranges share a point. Missing values do not count."""
    codes = classes.astype(np.intp)
    low, high = np.full((2, codes.max(initial=0) + 1), np.nan)
    np.fmin.at(low, codes, values)
    np.fmax.at(high, codes, values)
    order = np.argsort(low)
    return bool((low[order][1:] <= high[order][:-1]).any())
