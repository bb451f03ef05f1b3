"""Cross-validation of one model, round by round."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.evaluation.validation import Folds, Scoring, held_out_sets, row_losses
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.fitting.training import OneClass, Solution, Training
from linviz.core.arrays import Indices, Vector
from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint, counted
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.table import TRAIN


class Rounds(NamedTuple):
    sizes: Vector
    errors: Vector
    """The mean squared error, or the error rate, on each held-out fold."""

    @property
    def pooled(self) -> float:
        return float(np.average(self.errors, weights=self.sizes))


def losses_at(solution: Solution, rows: Rows, scored: Indices, scoring: Scoring) -> Vector:
    """What each of these rows costs a fit."""
    inputs, actual = rows.inputs[scored], rows.target[scored]
    if scoring == "log-loss" and (probabilities := solution.model.probabilities):
        return probabilities.log_losses(solution.outputs(inputs), actual[:, None] == solution.label_indices)
    return row_losses(rows, solution.predict(inputs), actual)


def fold_losses(request: FitRequest, rows: Rows, held_out: Indices, scoring: Scoring = "error") -> Vector:
    """What each of these rows costs the fit to the other training rows."""
    checkpoint(20.0 * rows.inputs.size + 100_000)
    seen = np.setdiff1d(rows.of_set(TRAIN), held_out)
    try:
        trained = Training.on(rows, rows.inputs[seen], rows.target[seen], expansion_of(request.settings))
        return losses_at(trained.solve(request.settings, request.start), rows, held_out, scoring)
    except OneClass:
        is_wrong = rows.target[held_out] != rows.target[seen[0]]
        return np.where(is_wrong, np.inf if scoring == "log-loss" else 1.0, 0.0)


@analysis
def fold_sizes(sample: Sample, folds: Folds) -> Vector:
    return np.array([float(len(part)) for part in held_out_sets(usable_rows(sample), folds)[0]])


@analysis
def rounds(request: FitRequest, folds: Folds) -> Rounds:
    training_for(request)  # data that cannot be fitted whole is refused in its own words
    rows = usable_rows(request.sample)
    errors = np.array([fold_losses(request, rows, part).mean() for part in counted(held_out_sets(rows, folds)[0])])
    if not np.isfinite(errors).all():
        raise Refusal("The held-out error overflows in some round.")
    return Rounds(fold_sizes(request.sample, folds), errors)
