"""Each training row's position on its model's loss curve."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.losses import residuals
from linviz.core.arrays import Vector
from linviz.core.margin_losses import logistic_loss
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import TRAIN

MAX_POINTS = 600


class RowsOnLoss(NamedTuple):
    values: Vector
    """Residuals, or margins, of which a row may have several. An even sample, if there are very many."""
    ids: Vector
    labels: Vector
    total: int


@analysis
def rows_on_loss(source: Job, request: FitRequest) -> RowsOnLoss:
    solution: Solution = source.result()
    rows, problem = usable_rows(request.sample), training_for(request).posed(request.settings)[1]
    weights = solution.step.weights
    checkpoint(len(problem.target) * (weights.size + 100.0))
    if loss := request.model.margin_loss:
        values = loss.margins(problem, solution.settings, weights)
    else:
        values = residuals(problem, weights)[:, None]
    shown = np.linspace(0, values.size - 1, min(values.size, MAX_POINTS)).round().astype(np.intp)
    owners = rows.of_set(TRAIN)[shown // values.shape[1]]
    return RowsOnLoss(values.ravel()[shown], rows.ids[owners], rows.target[owners], values.size)


def rows_on_log_loss(source: Job, request: FitRequest) -> tuple[RowsOnLoss, Vector]:
    """P(correct) and −log P, for a model whose margin is the log odds of the true class."""
    shown = rows_on_loss(source, request)
    losses = logistic_loss(shown.values)
    return shown._replace(values=np.exp(-losses)), losses
