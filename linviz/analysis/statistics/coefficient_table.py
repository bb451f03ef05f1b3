"""The coefficient table, with standard errors, tests and intervals, for the window and for export."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import fit, spans_constant
from linviz.analysis.statistics.bootstrap import bootstrap
from linviz.analysis.statistics.clustered import clustered
from linviz.analysis.statistics.inference import inference, uncertainty
from linviz.analysis.statistics.term_tests import TOO_MANY_REFITS, NestedTest, clustered_term_tests, term_tests
from linviz.analysis.statistics.whole_fit import SANDWICH, deviances, variance_inflation, whole_fit
from linviz.analysis.text.listing import Cell, Listing
from linviz.analysis.weights.two_classes import shown_vectors, shown_weights
from linviz.base.notices import Refusal
from linviz.base.numbers import first_few, interval, number
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import is_balanced
from linviz.core.arrays import Array
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

SMALLEST_P = 1e-4
FROM, TO = "95% from", "95% to"


def p_text(p: float) -> str:
    return f"< {SMALLEST_P:.4f}" if p < SMALLEST_P else "–" if math.isnan(p) else f"{p:.4f}"


@analysis
def coefficient_table(request: FitRequest, bootstrapped: bool) -> Listing:
    """The coefficients in the data's own units, ordered by class and then by term."""
    result = fit(request)
    solution, classes = result.solution, shown_vectors(result.vector_names, result.classes)
    first = int(not solution.features.expansion.has_ones)
    terms = ("intercept", *solution.features.names())[first:]
    columns: dict[str, Array] = {"estimate": shown_weights(exact_coefficients(request), result.classes)[first:]}
    notes: list[str] = []
    overall: dict[str, Cell] = {}
    if request.model.has_inference(request.settings):
        try:
            columns |= _tests(request)
            notes += _summary(request)
            overall = _overall(request)
            for name, test in _wide_terms(request).items():
                kind = "clustered F" if clustered(request) else "LR" if request.model.glm else "F"
                overall |= {f"{kind} of {name}": test.statistic, f"p of {name}": test.p}
        except Refusal as refusal:
            notes.append(str(refusal))
    if bootstrapped:
        try:
            found = bootstrap(request)
            names = ("bootstrap SE", f"bootstrap {FROM}", f"bootstrap {TO}")
            columns |= {name: values[first:] for name, values in zip(names, found.of_coefficients, strict=True)}
            notes.append(f"From {found.description} of the training rows.")
        except Refusal as refusal:
            notes.append(str(refusal))
    notes += _reference_levels(result.encoding.levels, terms)
    checkpoint(5000.0 * solution.coefficients.size)
    labels = [f"{name}: {term}" for name in classes for term in terms] if len(classes) > 1 else terms
    rows = list(zip(labels, *(values.T.ravel().tolist() for values in columns.values()), strict=True))
    return Listing(("term", *columns), rows, notes, list(overall.items()))


@analysis
def readable_rows(request: FitRequest, bootstrapped: bool, with_intervals: bool) -> list[tuple[str, ...]]:
    """The coefficient table as rounded text, with its header. An interval takes one cell."""
    listing = coefficient_table(request, bootstrapped)
    checkpoint(8e4 * len(listing.rows))
    numbers = np.array([row[1:] for row in listing.rows], dtype=float).reshape(-1, len(listing.header) - 1).T
    columns = dict(zip(listing.header[1:], numbers.tolist(), strict=True))
    shown = [["", *(str(row[0]) for row in listing.rows)]]
    for name, values in columns.items():
        if name == FROM and f"clustered {FROM}" in columns:
            continue  # the classical interval does not hold, and there is no room for both
        if name.endswith(FROM) and with_intervals:
            shown.append([name.replace("from", "interval"), *map(interval, values, columns[name.replace(FROM, TO)])])
        elif name in ("p", "clustered p"):
            shown.append([name, *map(p_text, values)])
        elif not name.endswith((FROM, TO)):
            shown.append([name, *(_cell(value, 4 if name.endswith(("estimate", "ratio")) else 3) for value in values)])
    return list(zip(*shown, strict=True))


def _reference_levels(levels: Mapping[str, Sequence[str]], terms: Sequence[str]) -> list[str]:
    """A note that names each category's one level without a row, which the others are measured against."""
    listed = set(terms)
    absent = (
        [one for level in own if (one := f"{name}={level}") not in listed] for name, own in levels.items() if own[1:]
    )
    references = [own[0] for own in absent if len(own) == 1]
    return [f"Measured against {first_few(references)}"] if references else []


def _cell(value: float, digits: int) -> str:
    return "–" if math.isnan(value) else number(value, digits)


def _tests(request: FitRequest) -> dict[str, Array]:
    found, by_group = inference(request), clustered(request)
    columns = {
        "SE": found.standard_errors,
        "z" if found.freedom is None else "t": found.statistics,
        "p": found.p_values,
        FROM: found.estimates - found.half_widths,
        TO: found.estimates + found.half_widths,
    }
    if by_group:  # first, so that a narrow plot does not show the flattering p alone
        columns = {
            "clustered SE": by_group.standard_errors,
            "clustered p": by_group.p,
            f"clustered {FROM}": found.estimates - by_group.half_widths,
            f"clustered {TO}": found.estimates + by_group.half_widths,
        } | columns
    if glm := request.model.glm:
        columns[f"{glm.ratio_of} ratio"] = np.exp(found.estimates)
    else:
        columns["VIF"] = np.append([] if request.through_origin else [np.nan], variance_inflation(request))
    return columns


def _overall(request: FitRequest) -> dict[str, Cell]:
    """The statistics of the whole fit. Their names are ASCII, so that a CSV needs no byte-order mark."""
    if request.model.glm:
        weighted = "weighted " if is_balanced(request.settings) else ""
        names = (weighted + name for name in ("deviance", "null deviance", "AIC", "BIC"))
        return dict(zip(names, deviances(request), strict=True))
    whole, found = whole_fit(request), inference(request)
    low, high = found.sigma_interval or (None, None)
    r2 = "R2" if spans_constant(request) else "uncentered R2"
    return {
        r2: fit(request).scores["train"].r2,
        f"adjusted {r2}": whole.adjusted_r2,
        "F": whole.f,
        "p of F": whole.f_p,
        "residual df": whole.freedom,
        "sigma": found.sigma,
        f"sigma {FROM}": low,
        f"sigma {TO}": high,
        "AIC": whole.aic,
        "BIC": whole.bic,
    }


def _summary(request: FitRequest) -> Iterator[str]:
    found = inference(request)
    if by_group := clustered(request):
        yield by_group.note
    else:
        yield from (notice.message for notice in fit(request).notices if notice.code == "overdispersed")
    if request.model.is_least_squares:
        yield from _whole_fit(request)
    else:
        yield "deviance {}, null deviance {}, AIC {}".format(*(number(one, 5) for one in deviances(request)))
        yield from [SANDWICH] if is_balanced(request.settings) else []
    yield from _whole_terms(request)
    if found.sigma_interval:
        low, high = map(number, found.sigma_interval)
        yield f"σ ≈ {number(found.sigma)}, 95% χ² interval {low} to {high}"
    rank = f"rank {uncertainty(request).root.shape[-1]:,} of {found.estimates.size:,}"
    yield rank if found.freedom is None else f"{rank}, residual degrees of freedom {found.freedom:,}"
    if found.reason:
        yield found.reason


def _wide_terms(request: FitRequest) -> dict[str, NestedTest]:
    """The tests of terms with several weights. That of a single weight is in its row already."""
    tests = clustered_term_tests(request) if clustered(request) else term_tests(request) or {}
    return {name: test for name, test in tests.items() if test.degrees_of_freedom > 1}


def _whole_terms(request: FitRequest) -> Iterator[str]:
    by_group = clustered(request)
    yield from [TOO_MANY_REFITS] if not by_group and term_tests(request) is None else []
    for name, (statistic, p, tested) in _wide_terms(request).items():
        if by_group:
            test = f"clustered F({tested:,}, {by_group.groups - 1:,})"
        else:
            test = f"LR χ²({tested:,})" if request.model.glm else f"F({tested:,}, {uncertainty(request).freedom:,})"
        if not math.isnan(p):
            yield f"{name} as a whole: {test} = {number(statistic, 4)}, {_p_phrase(p)}"


def _p_phrase(p: float) -> str:
    return f"p {'' if p < SMALLEST_P else '= '}{p_text(p)}"


def _whole_fit(request: FitRequest) -> Iterator[str]:
    whole = whole_fit(request)
    yield f"R² {number(fit(request).scores['train'].r2, 4)}, adjusted R² {number(whole.adjusted_r2, 4)}"
    if not whole.tested:
        yield "No F test: there is no term besides the intercept."
    elif math.isnan(whole.f):
        yield "No F test: no residual is left."
    else:
        yield f"F({whole.tested:,}, {whole.freedom:,}) = {number(whole.f, 4)}, {_p_phrase(whole.f_p)}"
