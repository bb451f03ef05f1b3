"""A classifier's metrics besides its error rate: baseline, log loss, sensitivity, specificity and AUC."""

import math
from typing import NamedTuple

import numpy as np

from linviz.analysis.evaluation.counts import confusion
from linviz.analysis.evaluation.validation import log_losses
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix
from linviz.core.ranking import Ranking, rank
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import SET_NAMES, TRAIN

FLAT_SCORES = 1e-6
"""A hinge's weights can be zero at the optimum. What the solver leaves, up to this share, ranks nothing."""


class Outcomes(NamedTuple):
    """A rate is NaN where it has no rows to count."""

    true_positives: int
    positives: int
    false_positives: int
    true_negatives: int
    negatives: int

    @property
    def sensitivity(self) -> float:
        return _share(self.true_positives, self.positives)

    @property
    def specificity(self) -> float:
        return _share(self.true_negatives, self.negatives)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.true_positives + self.false_positives)


class Baseline(NamedTuple):
    """Always answering the training rows' commonest class."""

    label: str
    errors: dict[str, float]
    """The baseline's error rate on each set that has rows."""


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


@analysis
def baseline(sample: Sample) -> Baseline:
    rows = usable_rows(sample)
    checkpoint(20.0 * len(rows.ids))
    if not len(training := rows.of_set(TRAIN)):
        raise Refusal("There are no rows to train on.")
    commonest = int(np.bincount(rows.target[training].astype(np.intp)).argmax())
    errors = {name: float(np.mean(rows.target[at] != commonest)) for name, at in rows.by_set().items()}
    return Baseline(rows.labels[commonest], errors)


@analysis
def _scores(source: Job, sample: Sample, row_set: int) -> Matrix:
    solution: Solution = source.result()
    rows = usable_rows(sample)
    checkpoint(10.0 * rows.inputs.size)
    return solution.outputs(rows.inputs[rows.of_set(row_set)])


@analysis
def log_loss(source: Job, sample: Sample, row_set: int) -> float:
    """The mean of −log P(correct). It is infinite if some row's own class gets probability 0."""
    solution: Solution = source.result()
    rows, scores = usable_rows(sample), _scores(source, sample, row_set)
    checkpoint(60.0 * scores.size)
    return float(log_losses(solution.model, scores, solution.label_indices, rows.target[rows.of_set(row_set)]).mean())


def two_labels(source: Job) -> tuple[int, int]:
    """Where the negative and the positive class stand among the labels."""
    labels, positive = source.result().label_indices, source.result().positive
    if len(labels) != 2:
        raise Refusal(f"A threshold lies between two classes, and there are {len(labels)}. See the confusion matrix.")
    return int(labels[1 - positive]), int(labels[positive])


def outcomes(source: Job, sample: Sample, row_set: int) -> Outcomes:
    (no, yes), counts = two_labels(source), confusion(source, sample, row_set).tolist()
    return Outcomes(counts[yes][yes], sum(counts[yes]), counts[no][yes], counts[no][no], sum(counts[no]))


@analysis
def ranking(source: Job, sample: Sample, row_set: int) -> Ranking:
    """The rows ranked by score. The values are on the scale of the model's threshold, which may be a probability."""
    (no, yes), model, rows = two_labels(source), source.result().model, usable_rows(sample)
    actual = rows.target[rows.of_set(row_set)]
    checkpoint(300.0 * len(actual))
    if not (known := (actual == no) | (actual == yes)).any():
        raise Refusal(f"No {SET_NAMES[row_set]} row belongs to either class. Count other rows.")
    scores = source.result().positive_last(_scores(source, sample, row_set)[known])
    values = model.threshold.measure(scores)
    if not np.isfinite(values).all():
        raise Refusal("The scores are too large to compute with.")
    if model.margin and np.ptp(values) <= FLAT_SCORES * np.abs(values).max():
        values = np.full_like(values, values.max())
    return rank(values, actual[known] == yes, model.threshold.log_odds and model.threshold.log_odds(scores))


def class_metrics(source: Job, sample: Sample, set_name: str) -> dict[str, object]:
    """A classifier's metrics on one set, under their JSON keys."""
    solution: Solution = source.result()
    row_set = SET_NAMES.index(set_name)
    found: dict[str, object] = {
        "baseline_error": baseline(sample).errors[set_name],
        "confusion": confusion(source, sample, row_set)[:, :-1],
    }
    if solution.model.probabilities:
        found["log_loss"] = log_loss(source, sample, row_set)
    if len(solution.label_indices) == 2:
        counted = outcomes(source, sample, row_set)
        found |= {name: getattr(counted, name) for name in ("sensitivity", "specificity", "precision")}
        try:
            found["auc"] = ranking(source, sample, row_set).auc if solution.model.threshold else None
        except Refusal:
            found["auc"] = None
    return found
