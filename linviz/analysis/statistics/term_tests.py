"""Tests of nested fits: one model against another that contains it, and each whole term against none of it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.statistics.clustered import ROUNDING, clustered
from linviz.analysis.statistics.inference import has_likelihood, uncertainty
from linviz.analysis.statistics.whole_fit import deviances
from linviz.base.pacing import checkpoint, counted, require_worker
from linviz.catalog.abilities.class_weights import is_balanced
from linviz.core.arrays import Array, Matrix
from linviz.core.steps import last
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import term_title

OUTSIDE_SPAN = 1e-7
"""A column lies in another design's span if less than this share of its length is left over, which is rounding."""
MAX_REFIT_WORK = 2e9
"""Rows × weights² × terms, which is about a second of refitting."""
TOO_MANY_REFITS = "Whole terms are not tested, since that would take too many refits. Compare two models instead."


class NestedTest(NamedTuple):
    statistic: float
    """F for least squares or with groups; otherwise the likelihood-ratio statistic, which is the rise in deviance."""
    p: float
    degrees_of_freedom: int


def _tested(request: FitRequest, rise: float, freedom: int) -> NestedTest:
    """From the rise in the RSS, or in the deviance, when this many degrees of freedom leave the fit."""
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    covariance, rise = uncertainty(request), max(rise, 0.0)
    if not freedom or not covariance.sigma:
        return NestedTest(math.nan, math.nan, freedom)
    if covariance.freedom is None:
        return NestedTest(rise, float(special.chdtrc(freedom, rise)), freedom)
    statistic = rise / freedom / covariance.sigma**2
    return NestedTest(statistic, float(special.fdtrc(freedom, covariance.freedom, statistic)), freedom)


def _is_testable(request: FitRequest) -> bool:
    """A class-weighted loss is no likelihood of the rows."""
    return has_likelihood(request) and not is_balanced(request.settings)


def _deviance(request: FitRequest) -> float:
    score = fit(request).scores["train"]
    return deviances(request).deviance if request.model.glm else score.error * score.rows


@analysis
def nested_test(first: FitRequest, second: FitRequest) -> NestedTest | None:
    """None unless both are unpenalized fits of one model, and the columns of either span those of the other."""
    if first.model is not second.model or not (_is_testable(first) and _is_testable(second)):
        return None
    (fewer, smaller), (more, larger) = sorted(
        ((uncertainty(one).root.shape[-1], one) for one in (first, second)), key=lambda pair: pair[0]
    )
    inner, outer = (training_for(one).posed(one.settings)[1].design for one in (smaller, larger))
    checkpoint(4.0 * outer.size * outer.shape[1])
    outer = outer / np.where(lengths := np.linalg.norm(outer, axis=0), lengths, 1)
    residual_norms = np.linalg.norm(inner - outer @ np.linalg.lstsq(outer, inner)[0], axis=0)
    if (residual_norms > OUTSIDE_SPAN * np.linalg.norm(inner, axis=0)).any():
        return None
    test = _tested(larger, _deviance(smaller) - _deviance(larger), more - fewer)
    return None if math.isnan(test.statistic) else test


@analysis
def term_tests(request: FitRequest) -> dict[str, NestedTest] | None:
    """R's drop1: by each term that no interaction contains. None where it would take too many refits."""
    if not _is_testable(request):
        return {}
    terms, solution = _droppable_terms(request), fit(request).solution
    if request.model.glm and len(training_for(request).inputs) * solution.weights.size**2 * len(terms) > MAX_REFIT_WORK:
        return None
    covariance = uncertainty(request)
    root, null_space = (_on_features(request, one) for one in (covariance.root[:, 0], covariance.null_space))
    weights, tests = solution.weights, {}
    for name, columns in counted(list(terms.items())):
        contrasts = _estimable(null_space[columns])
        if request.model.glm:
            rise = _deviance_without(request, columns) - _deviance(request)
        else:  # for least squares, Wald's statistic is exactly the rise in the RSS
            whitened = np.linalg.lstsq(contrasts @ root[columns], contrasts @ weights[columns], rcond=0)[0]
            rise = float(whitened @ whitened)
        tests[name] = _tested(request, rise, len(contrasts) * covariance.root.shape[1])
    return tests


@analysis
def clustered_term_tests(request: FitRequest) -> dict[str, NestedTest]:
    """Wald's F on the clustered covariance, with groups − 1 degrees of freedom. A term with too few groups has none."""
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    by_group, covariance, tests = clustered(request), uncertainty(request), {}
    if by_group is None or np.isnan(by_group.standard_errors).all():
        return {}
    root, classical, null_space = (
        _on_features(request, one) for one in (by_group.root, covariance.root, covariance.null_space)
    )
    for name, columns in counted(list(_droppable_terms(request).items())):
        contrasts = _estimable(null_space[columns])
        if not 0 < (count := len(contrasts) * root.shape[1]) < by_group.groups:
            continue
        spread, usual, estimates = (
            np.tensordot(contrasts, one[columns], 1).reshape(count, -1)
            for one in (root, classical * (covariance.sigma or 1), fit(request).solution.weights)
        )
        # In units of the classical errors, where a direction in which the groups do not vary stands out.
        whitening = np.linalg.inv(np.transpose(np.linalg.qr(usual.T, mode="r")))
        axes, sizes, _ = np.linalg.svd(whitening @ spread, full_matrices=False)
        if sizes.min() > ROUNDING:
            f = float(np.mean((axes.T @ whitening @ estimates[:, 0] / sizes) ** 2))
            tests[name] = NestedTest(f, float(special.fdtrc(count, by_group.groups - 1, f)), count)
    return tests


def _on_features(request: FitRequest, weights: Array) -> Array:
    """From the basis that the solver worked in to the design whose columns belong to terms."""
    solution = fit(request).solution
    return weights if solution.basis is solution.features else solution.features.weights_like(solution.basis, weights)


def _estimable(null_space: Matrix) -> Matrix:
    """Rows that combine a term's weights into numbers which do not change along the null space."""
    axes, sizes, _ = np.linalg.svd(null_space)
    return axes.T[np.count_nonzero(sizes > OUTSIDE_SPAN) :]


def _deviance_without(request: FitRequest, columns: list[int]) -> float:
    model, problem, solution = request.model, training_for(request).problem, fit(request).solution
    reduced = replace(problem, design=np.delete(problem.design, columns, axis=1), memo={})
    assert model.glm is not None
    return model.glm.deviances(
        reduced, solution.settings, last(model.steps(reduced, solution.settings)).weights
    ).deviance


def _droppable_terms(request: FitRequest) -> dict[str, list[int]]:
    """Each with its columns of the design."""
    result, written = fit(request), request.columns.terms
    terms, ones = result.solution.features.terms, int(result.solution.features.expansion.has_ones)
    if written is not None:
        ends = np.cumsum([ones, *terms.widths]).tolist()
        return {
            term_title(term): list(range(start, end))
            for term, start, end in zip(written, ends, ends[1:], strict=False)
            if not any(set(term) < set(other) for other in written)
        }
    # Features that a degree multiplies with each other make one term.
    coded = result.encoding.coded_levels
    owners = [name for name in request.columns.features for _ in coded.get(name, [name])]
    used = [{owners[at] for at in one.sources(column)} for one in terms.variables for column in range(one.size)]
    multiplied = set().union(*(names for names in used if len(names) > 1))
    found: dict[str, list[int]] = {}
    for column, names in enumerate(used, start=ones):
        together = [name for name in request.columns.features if name in multiplied] if names & multiplied else names
        found.setdefault(", ".join(plotted_name(request.columns, name) for name in together), []).append(column)
    return found
