"""The player shows the real solver's steps, within bounded memory."""

import numpy as np
import pytest

from linviz.analysis.fitting import playback
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.playback import recording, solution_at, step_caption, step_count
from linviz.analysis.fitting.rows import usable_rows
from linviz.jobs.requests import FitRequest
from tests.views.drawn import scene_from

RUNS = [
    ("line", "least-squares", {}),
    ("line", "least-squares", {"solver": "sgd"}),
    ("sine", "robust", {"degree": 3}),
    ("moons", "logistic", {"solver": "irls", "lam": 1.0}),
    ("blobs", "softmax", {}),
    ("blobs", "svm", {}),
    ("blobs", "kmeans", {}),
    ("blobs", "knn", {}),
]


@pytest.mark.parametrize(("source", "model", "settings"), RUNS)
def test_the_last_step_is_the_fit(source, model, settings):
    request = FitRequest.of(scene_from(source, model, **settings))
    inputs, result = usable_rows(request.sample).inputs, fit(request)
    for step in (step_count(request) - 1, 10**6):
        assert np.array_equal(solution_at(request, step).outputs(inputs), result.solution.outputs(inputs))
    if request.model.is_iterative(request.settings):
        run = recording(request)
        assert [step.objective for step in run.steps] == list(result.trace[list(run.numbers)])


def test_irls_plays_from_least_squares():
    robust, plain = (FitRequest.of(scene_from("outliers", model)) for model in ("robust", "least-squares"))
    assert solution_at(robust, 0).coefficients == pytest.approx(fit(plain).solution.coefficients)
    assert step_caption(robust, 0).startswith(f"0 of {step_count(robust) - 1}: start, objective ")


def test_a_long_run_keeps_its_first_steps_and_thins_the_rest():
    request = FitRequest.of(scene_from("line", "least-squares", solver="sgd"))
    numbers = recording(request).numbers
    assert len(numbers) <= playback.MOST_STEPS
    assert numbers[:200] == tuple(range(200))
    assert step_caption(request, len(numbers) - 1).startswith("3,000 of 3,000: objective ")


def test_a_wide_run_stays_within_its_bytes(monkeypatch):
    monkeypatch.setattr(playback, "MOST_BYTES", 50_000)
    steps = recording(FitRequest.of(scene_from("sparse", "ridge", solver="gd", lam=0.37))).steps
    assert len(steps) > playback.FEWEST_STEPS
    assert sum(step.weights.nbytes for step in steps) <= 50_000
