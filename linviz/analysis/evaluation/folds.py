"""Cross-validation of one model, round by round."""

from typing import TypeAlias

import numpy as np

from linviz.analysis.evaluation.validation import Folds, Scoring, held_out_sets, row_losses
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.fitting.training import OneClass, Solution, Training
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.tables.table import TRAIN

Losses: TypeAlias = dict[Scoring, Vector]
"""Each row's loss, for each kind of score that the model has."""


def losses_at(solution: Solution, rows: Rows, scored: Indices) -> Losses:
    outputs, actual = solution.outputs(rows.inputs[scored]), rows.target[scored]
    losses: Losses = {"error": row_losses(rows, solution.answers(outputs), actual)}
    if probabilities := solution.model.probabilities:
        losses["log-loss"] = probabilities.log_losses(outputs, actual[:, None] == solution.label_indices)
    elif deviance := solution.model.deviance:
        losses["log-loss"] = deviance(outputs, actual)
    return losses


def fold_losses(request: FitRequest, rows: Rows, held_out: Indices) -> Losses:
    """The losses of the held-out rows under the fit to the other training rows."""
    checkpoint(20.0 * rows.inputs.size + 100_000)
    seen = np.setdiff1d(rows.of_set(TRAIN), held_out)
    try:
        trained = Training.on(rows, rows.inputs[seen], rows.target[seen], expansion_of(request.settings))
        return losses_at(trained.solve(request.settings, request.start), rows, held_out)
    except OneClass:
        is_wrong = rows.target[held_out] != rows.target[seen[0]]
        losses: Losses = {"error": is_wrong.astype(float)}
        if request.model.probabilities:
            losses["log-loss"] = np.where(is_wrong, np.inf, 0.0)
        return losses


@analysis
def fold_sizes(sample: Sample, folds: Folds) -> Vector:
    return np.array([float(len(part)) for part in held_out_sets(usable_rows(sample), folds)[0]])
