"""Whole error curves over the range that the window offers, as `linviz tune` computes them."""

import time
from collections.abc import Iterator

from benchmarks.tables import scene_for
from linviz.analysis.evaluation.validation import Folds, error_curve, tuned
from linviz.analysis.fitting.ranges import sweep_values
from linviz.jobs.job import CACHE
from linviz.jobs.requests import FitRequest

CURVES = (
    ("robust", 2000, 200, 10, 10.0),
    ("svm", 20_000, 20, 10, 10.0),
    ("least-squares", 3000, 2, 10, 1.0),
    ("least-squares", 400, 1, 0, 1.0),
    ("least-squares", 400, 7, 0, 1.0),
)
"""The model, the rows, the columns, the folds (0 leaves one out), and the target in seconds."""


def table() -> Iterator[tuple[str, ...]]:
    yield "Model", "Table", "Against", "Method", "Processor time", "Target"
    for model, rows, columns, folds, target in CURVES:
        scene = scene_for(model, rows, columns)
        CACHE.clear()
        began, request = time.process_time(), FitRequest.of(scene)
        knob = tuned(request.model, None)
        curve = error_curve(request.across(knob), knob.name, sweep_values(scene, knob), Folds(folds))
        seconds, against = time.process_time() - began, f"{knob.name}, {len(curve.values)} values"
        yield model, f"{rows:,} × {columns}", against, curve.method, f"{seconds:.2f} s", f"{target:g} s"
