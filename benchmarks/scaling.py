"""How each model's fit and error curve grow at ten times the rows and ten times the columns, beside what they must."""

import time
import tracemalloc
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.tables import scene_for
from linviz.analysis.evaluation.validation import Folds, error_curve, tunable
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import sweep_values
from linviz.catalog import all_models
from linviz.catalog.common import DEGREE
from linviz.jobs.job import CACHE, Job
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Scene, Split
from linviz.scene.sources import is_supervised, set_split

ROWS, COLUMNS = 2000, 20
ENOUGH_SECONDS = 0.3
"""Quicker work is repeated, and its least time counts."""


class Cost(NamedTuple):
    """For n rows and p columns, and what that makes of ten times either."""

    formula: str
    by_rows: int
    by_columns: int


FACTORING = Cost("np²", 10, 100)
"""Of a QR factorization, an SVD or a Newton step: the cost of every model that is not listed."""
COSTS = {
    "knn": Cost("n²p", 100, 10),
    "knn-regression": Cost("n²p", 100, 10),
    "kernel-ridge": Cost("nm(m + p), m landmarks", 10, 10),
    "kernel-svm": Cost("nm(m + p), m landmarks", 10, 10),
    "memorize": Cost("np log n", 13, 10),
    "kmeans": Cost("np a step", 10, 10),
}
FIT_ONLY = {"kernel-svm"}
"""Its curves would take longer than the rest of the table together."""


def _scene(model: str, rows: int, columns: int) -> Scene:
    scene = scene_for(model, rows, columns)
    return set_split(scene, Split(validation=0.3)) if is_supervised(scene.task) else scene


def _seconds(scene: Scene) -> list[float]:
    """For the fit, and then for the error curve if there is one."""
    request = FitRequest.of(scene)
    jobs = [Job(fit, (request,))]
    for knob in tunable(request.model)[: request.model.name not in FIT_ONLY]:
        # The range of degrees shrinks as a table grows, which would hide the growth.
        values = (0, 1) if knob.name == DEGREE.name else sweep_values(scene, knob)
        jobs.append(Job(error_curve, (request.across(knob), knob.name, values, Folds())))
    return list(map(_seconds_from_scratch, jobs))


def _seconds_from_scratch(job: Job) -> float:
    CACHE.clear()  # or the curve would reuse the fit's factorization
    began = time.process_time()
    job.result()
    return time.process_time() - began


def _least_seconds(scene: Scene) -> list[float]:
    runs = [_seconds(scene)]
    while sum(map(sum, runs)) < ENOUGH_SECONDS:
        runs.append(_seconds(scene))
    return [min(part) for part in zip(*runs, strict=True)]


def _peak_megabytes(scene: Scene) -> float:
    tracemalloc.start()  # it slows the work, so it gets a run of its own
    _seconds(scene)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(model: str) -> tuple[str, ...]:
    columns = 24 if model == "best-subset" else COLUMNS  # so that both widths get the forward search
    scenes = _scene(model, ROWS, columns), _scene(model, 10 * ROWS, columns), _scene(model, ROWS, 10 * columns)
    _seconds(scenes[0])  # imports what the model needs
    cost = COSTS.get(model, FACTORING)
    parts = zip(*map(_least_seconds, scenes), strict=True)
    times = [f"{1000 * base:,.0f} ms; {long / base:.0f}×, {wide / base:.0f}×" for base, long, wide in parts]
    memory = f"{_peak_megabytes(scenes[0]):.0f}, {_peak_megabytes(scenes[1]):.0f} MB"
    return model, f"{cost.formula}; {cost.by_rows}×, {cost.by_columns}×", *[*times, ""][:2], memory


def table() -> Iterator[tuple[str, ...]]:
    growth = "10× rows, 10× columns"
    yield "Model", f"Its method; {growth}", f"Fit; {growth}", f"Error curve; {growth}", "Memory at 1× and 10× rows"
    yield from map(row, all_models())
