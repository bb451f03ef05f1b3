"""A solver's run, kept so that the player can go back and forth in it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.numbers import number
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.core.steps import Step
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import TRAIN

MOST_STEPS = 400
FEWEST_STEPS = 8
MOST_BYTES = 8_000_000


class Recording(NamedTuple):
    steps: tuple[Step, ...]
    """The early ones, where most happens, one by one; those of a long run's remainder at even intervals."""
    numbers: tuple[int, ...]
    """Where each stands in the whole run."""
    final: Solution

    def clamped(self, step: int) -> int:
        """The player may still stand beyond the end of a run that an edit has shortened."""
        return min(max(step, 0), len(self.steps) - 1)


@analysis
def recording(request: FitRequest) -> Recording:
    kept: dict[int, Step] = {}

    def record(steps: Iterator[Step]) -> Step:
        stride = 1
        for count, step in enumerate(steps):
            checkpoint()
            size = step.weights.nbytes + (0 if step.batch is None else step.batch.nbytes)
            room = min(MOST_STEPS, max(FEWEST_STEPS, MOST_BYTES // max(size, 1)))
            if count % stride == 0:
                # A batch is a view that would keep a shuffle of all the rows alive.
                kept[count] = step if step.batch is None else replace(step, batch=step.batch.copy())
            while len(kept) >= room:
                stride *= 2
                for dropped in [index for index in kept if index > room // 2 and index % stride]:
                    del kept[dropped]
        kept[count] = step
        return step

    final = training_for(request).solve(request.settings, request.start, record)
    return Recording(tuple(kept.values()), tuple(kept), final)


@analysis
def step_count(request: FitRequest) -> int:
    """How many steps the player can show."""
    return len(recording(request).steps)


@analysis
def solution_at(request: FitRequest, step: int) -> Solution:
    """The model as it stood at one of the player's steps. The last is the fit."""
    run = recording(request)
    state, problem = run.steps[run.clamped(step)], training_for(request).posed(request.settings)[1]
    return replace(run.final, step=state, predictor=request.model.predictor(problem, run.final.settings, state.weights))


def step_caption(request: FitRequest, step: int) -> str:
    run = recording(request)
    index = run.clamped(step)
    state, count = run.steps[index], run.numbers[index]
    name = state.label or ("start" if index == 0 and len(run.steps) > 1 else "")
    lead = f"{name}, " if name else ""
    return f"{count:,} of {run.numbers[-1]:,}: {lead}objective {number(state.objective, 5)}"


@analysis
def batch_ids(request: FitRequest, step: int) -> Vector:
    """The rows whose gradient led to one of the player's steps, or away from the start; none without minibatches."""
    run, rows = recording(request), usable_rows(request.sample)
    batch = run.steps[run.clamped(max(step, 1))].batch
    return np.zeros(0) if batch is None else rows.ids[rows.of_set(TRAIN)[batch]]
