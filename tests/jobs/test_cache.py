import gc
import tracemalloc

import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit
from linviz.analysis.weights.path import path_request
from linviz.jobs import cache
from linviz.jobs import job as jobs
from linviz.jobs.cache import Cache
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Split
from linviz.scene.sources import opening_scene, set_split
from tests.scenes import configured, scene_with
from tests.views.drawn import draw


@pytest.fixture
def empty(monkeypatch):
    monkeypatch.setattr(jobs, "CACHE", Cache())
    return jobs.CACHE


def test_the_least_recently_used_go_when_the_bytes_run_out(monkeypatch):
    monkeypatch.setattr(cache, "BASE_BYTES", 250_000)
    held = Cache()
    for key in range(10):
        held.put(key, np.zeros(100_000, dtype=np.uint8))
        held.get(0)
    assert [key for key in range(10) if held.get(key) is not None] == [0, 6, 7, 8, 9]


def test_a_slice_weighs_as_its_whole_array_and_that_counts_once():
    held, whole = Cache(), np.zeros(100_000, dtype=np.uint8)
    held.put("head", whole[:10])
    held.put("tail", {"nested": [whole[-10:]]})
    assert held.bytes == pytest.approx(whole.nbytes, rel=0.01)
    held.clear()
    assert held.bytes == 0


@pytest.mark.parametrize("model", ["ridge", "lasso", "softmax", "knn"])
def test_the_bytes_counted_are_those_really_held(model, empty, monkeypatch):
    """Wide tables, whose factorizations in `Problem.memo` outweigh the design."""
    monkeypatch.setattr(cache, "BASE_BYTES", 1_000_000)
    random = np.random.default_rng(0)

    def fit_a_new_table():
        cells = {f"x{at}": random.normal(size=120) for at in range(150)} | {"y": np.arange(120) % 2}
        fit(FitRequest.of(scene_with(cells, model, **({} if model == "knn" else {"lam": 10}))))

    fit_a_new_table()  # imports are slow while memory is traced
    empty.clear()
    tracemalloc.start()
    try:
        for _ in range(3):
            fit_a_new_table()
        gc.collect()
        counted, before = empty.bytes, tracemalloc.get_traced_memory()[0]
        empty.clear()
        gc.collect()
        freed = before - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.5 * counted < freed < 1.15 * counted


@pytest.mark.parametrize(("view", "sweep"), [("path", "path_curves"), ("error", "error_curve")])
def test_turning_lambda_recomputes_neither_the_path_nor_the_folds(view, sweep, empty):
    computed = []

    def record(job):
        computed.append(job.analysis.__name__)
        return job.compute()

    scene = set_split(opening_scene(), Split())
    with jobs.scheduled_by(record):
        for lam in (0.01, 0.02):
            draw(configured(scene, lam=lam), view)
    assert computed.count(sweep) == 1


def test_the_path_in_reports_is_the_same_request_at_any_lambda():
    assert path_request(configured(opening_scene(), lam=0.01)) == path_request(configured(opening_scene(), lam=0.02))
