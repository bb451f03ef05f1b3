"""Time and memory of a fit and its validation curve at 1×, 10× and 100× the rows."""

import time
import tracemalloc
from collections.abc import Iterator

from msgspec.structs import replace

from linviz.analysis.fitting.fit import fit
from linviz.catalog import models
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.jobs.job import CACHE
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Scene, Split
from linviz.scene.sources import is_supervised, opening_scene, regenerate, set_split
from linviz.views.parts.tuning import curve_for, swept

SIZES = (300, 3_000, 30_000)


def _analyze(scene: Scene) -> None:
    CACHE.clear()
    request = FitRequest.of(scene)
    fit(request)
    if is_supervised(scene.task) and request.model.knob:
        curve_for(scene, request, swept(scene))


def _cost(model: Model, rows: int) -> str:
    scene = regenerate(opening_scene(model.task), size=rows)
    scene = set_split(scene, Split(validation=0.3)) if is_supervised(model.task) else scene
    scene = replace(scene, settings=Settings(model=model.name).updated({"degree": 3}))
    began = time.perf_counter()
    _analyze(scene)
    seconds = time.perf_counter() - began
    tracemalloc.start()  # it slows the work, so the time comes from a run of its own
    _analyze(scene)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{1000 * seconds:,.0f} ms, {peak / 1e6:.1f} MB"


def table() -> Iterator[tuple[str, ...]]:
    yield "Model", *(f"{rows:,} rows" for rows in SIZES)
    for model in models().values():
        _cost(model, SIZES[0])  # imports what the model needs
        yield model.name, *(_cost(model, rows) for rows in SIZES)
