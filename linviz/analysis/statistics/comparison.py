"""Models side by side, each refitted on the rows that all of them can use, and judged on the same folds."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.analysis.evaluation.validation import (
    TIED_ERRORS,
    Folds,
    Scoring,
    chosen_scoring,
    scoring_name,
)
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.statistics.held_out import held_out_error, set_error
from linviz.analysis.statistics.inference import has_likelihood
from linviz.analysis.statistics.term_tests import nested_test
from linviz.analysis.statistics.whole_fit import deviances, whole_fit
from linviz.analysis.text.dealing import dealing_answer, dealing_sentence
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Notice, Refusal
from linviz.base.numbers import count_of
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import is_balanced
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample
from linviz.scene.tables.table import TEST, TRAIN, Table


class Compared(NamedTuple):
    """One row of the comparison. Errors are mean squared errors, error rates or log losses; None does not apply."""

    name: str
    terms_used: int | None
    train_error: float
    validation_error: float
    standard_error: float
    test_error: float | None
    adjusted_r2: float | None
    aic: float | None
    bic: float | None
    f: float | None = None
    """The F statistic of the nested test against the previous model; `f_p` is its p-value."""
    f_p: float | None = None
    lr: float | None = None
    """The likelihood-ratio statistic, which takes F's place for logistic and Poisson regression."""
    lr_p: float | None = None


_TITLES = ("model", "terms", "train", "held out", "SE", "test", "adj. R²", "AIC", "BIC", "F", "p", "LR χ²", "p of LR")
TITLES = dict(zip(Compared._fields, _TITLES, strict=True))


class Comparison(NamedTuple):
    models: list[Compared]
    best: int
    rows: dict[str, int]
    method: str
    dealing: dict[str, object]
    error: str
    notices: tuple[Notice, ...]

    @property
    def judged_by(self) -> str:
        return "validation rows" if self.method == "validation" else f"{self.method} cross-validation"

    @property
    def test_notes(self) -> list[str]:
        kept, against = self.columns(with_test=False), "tests a model against the one before it, if they are nested."
        notes = [f"{name} {against}" for key, name in (("f", "F"), ("lr", "The likelihood ratio")) if key in kept]
        if notes and self.dealing.get("groups"):
            return ["These tests ignore the groups, so p may be too small. Go by the held-out error.", *notes]
        return notes

    def report(self) -> dict[str, Any]:
        """What `linviz compare --json` prints."""
        return self._asdict() | {"models": [one._asdict() for one in self.models]}

    def columns(self, *, with_test: bool) -> dict[str, tuple[Any, ...]]:
        """By the fields of `Compared`, without those that apply to no model."""
        columns = dict(zip(Compared._fields, zip(*self.models, strict=True), strict=True))
        kept = {key: cells for key, cells in columns.items() if any(cell is not None for cell in cells)}
        return {key: cells for key, cells in kept.items() if with_test or key != "test_error"}

    def listing(self, *, with_test: bool = True) -> Listing:
        kept = self.columns(with_test=with_test)
        notes = [f"The score is the {self.error}, held out by {self.judged_by}; SE is its standard error."]
        notes += [dealing_sentence(self.dealing)]
        notes += self.test_notes
        notes += [notice.message for notice in self.notices]
        return Listing([TITLES[key] for key in kept], list(zip(*kept.values(), strict=True)), notes)


def compare(
    names: Sequence[str], requests: Sequence[FitRequest], folds: Folds, asked: Scoring | None = None
) -> Comparison:
    for name, request in zip(names, requests, strict=True):
        if request.columns.target is None:
            raise Refusal(f"{request.model.title} has no target, so it has no error to compare.")
        try:
            usable_rows(request.sample)
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal}") from None
    tables = shared_rows(tuple(request.sample for request in requests))
    refitted = [replace(request, table=table) for request, table in zip(requests, tables, strict=True)]
    scoring, fallback = chosen_scoring([one.model for one in refitted], refitted[0].sample, folds, asked)
    models = []
    for name, request, before in zip(names, refitted, [None, *refitted], strict=False):
        try:
            models.append(_summary(name, request, before, folds, scoring))
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal}") from None
    errors = np.nan_to_num([one.validation_error for one in models], nan=np.inf)
    tied = np.flatnonzero(errors <= errors.min() * (1 + TIED_ERRORS))
    best = min(tied.tolist(), key=lambda index: models[index].terms_used or 0)
    kept_by_all = reduce(np.intersect1d, (table.ids.values for table in {request.table for request in requests}))
    skipped = len(kept_by_all) - len(tables[0])
    counts = fit(refitted[0]).counts | {"skipped": skipped}
    notices = _row_notices(max(len(request.table) for request in requests) - len(kept_by_all), skipped)
    notices += _own_notices(names, refitted) + fallback
    method = held_out_error(refitted[0], folds, scoring).method
    dealing = dealing_answer(tables[0], requests[0].dealing)
    return Comparison(models, best, counts, method, dealing, scoring_name(requests[0].model.task, scoring), notices)


def _row_notices(ruled_out: int, skipped: int) -> tuple[Notice, ...]:
    """Notices of the rows that some model excludes by a rule, and of those that some model cannot use."""
    losses = (("rows-shared", "keeps", ruled_out), ("rows-skipped", "can use", skipped))
    message = "All are fitted to the rows that every one of them {}, which leaves out {}."
    return tuple(Notice(code, message.format(verb, count_of(lost, "row"))) for code, verb, lost in losses if lost)


def _own_notices(names: Sequence[str], requests: Sequence[FitRequest]) -> tuple[Notice, ...]:
    """The models' notices, each listed once and prefixed with the models that have it, unless all do."""
    owners: dict[Notice, list[str]] = {}
    for name, request in zip(names, requests, strict=True):
        for notice in fit(request).notices:
            owners.setdefault(notice, []).append(f"“{name}”")
    return tuple(
        notice if len(its) == len(names) else Notice(notice.code, f"{', '.join(its)}: {notice.message}")
        for notice, its in owners.items()
    )


@analysis
def shared_rows(samples: tuple[Sample, ...]) -> list[Table]:
    """Each sample's table, cut down to the rows that all can use."""
    each = [usable_rows(sample) for sample in samples]
    checkpoint(60.0 * sum(len(rows.ids) for rows in each))
    ids = reduce(np.intersect1d, (rows.ids for rows in each))
    if not len(ids) and any(len(rows.ids) for rows in each):
        raise Refusal("No row can be used by all of these models.")
    for sample, rows in zip(samples[1:], each[1:], strict=True):
        if sample.task != samples[0].task or not np.array_equal(_targets(rows, ids), _targets(each[0], ids)):
            raise Refusal("These models have different targets, so their errors cannot be compared.")
        has_same_sets = np.array_equal(rows.sets[np.isin(rows.ids, ids)], each[0].sets[np.isin(each[0].ids, ids)])
        if not has_same_sets or sample.dealing != samples[0].dealing:
            raise Refusal("These models hold out different rows. Compared models share one split.")
    lost = max(len(sample.table) for sample in samples) - len(ids)
    return [sample.table.take(np.isin(sample.table.ids.values, ids)) if lost else sample.table for sample in samples]


def _targets(rows: Rows, ids: Vector) -> Vector:
    target = rows.target[np.isin(rows.ids, ids)]
    return np.array(rows.labels)[target.astype(int)] if rows.labels else target


def _summary(name: str, request: FitRequest, before: FitRequest | None, folds: Folds, scoring: Scoring) -> Compared:
    result, held_out = fit(request), held_out_error(request, folds, scoring)
    train, test = (set_error(request, row_set, scoring) for row_set in (TRAIN, TEST))
    assert train is not None
    terms = None
    if request.model.linear:
        slopes = result.solution.weights[int(result.solution.features.expansion.has_ones) :]
        terms = int(np.count_nonzero(slopes.any(axis=1) if slopes.ndim > 1 else slopes))
    errors = train, held_out.error, held_out.standard_error, test
    adjusted_r2, aic, bic = _criteria(request)
    compared = Compared(name, terms, *errors, adjusted_r2, aic, bic)
    if before is None or (nested := nested_test(before, request)) is None:
        return compared
    if request.model.glm:
        return compared._replace(lr=nested.statistic, lr_p=nested.p)
    return compared._replace(f=nested.statistic, f_p=nested.p)


def _criteria(request: FitRequest) -> list[float | None]:
    """Adjusted R², AIC and BIC. A class-weighted loss is no likelihood of the rows, so it has none to compare."""
    if not has_likelihood(request) or is_balanced(request.settings):
        return [None, None, None]
    if request.model.is_least_squares:
        whole = whole_fit(request)
        return [None if math.isnan(value) else value for value in (whole.adjusted_r2, whole.aic, whole.bic)]
    return [None, deviances(request).aic, deviances(request).bic]
