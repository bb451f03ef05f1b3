"""Which plane a classifier of many features is drawn in, so that its regions do not contradict it."""

from contextlib import suppress
from typing import Literal, NamedTuple

from linviz.analysis.data.agreement import MIN_AGREEMENT, best_pair, slice_agreement
from linviz.analysis.data.planes import score_agreement
from linviz.analysis.data.slices import Slice, input_names
from linviz.analysis.fitting.fit import solution_of
from linviz.analysis.fitting.rows import plotted_name
from linviz.base.notices import Refusal
from linviz.jobs.job import Job
from linviz.jobs.requests import FitRequest, Sample
from linviz.views.view import Context


class PlaneChoice(NamedTuple):
    kind: Literal["columns", "scores", "discriminant"]
    pair: tuple[str, ...]
    """The columns on the axes or, in another plane, the best ones to put there."""
    guide: FitRequest
    """The fit for which the plane was chosen."""


def fit_source(request: FitRequest) -> Job:
    return Job(solution_of, (request,))


def input_places(sample: Sample, columns: tuple[str, ...]) -> tuple[int, ...]:
    places = {name: place for place, name in enumerate(input_names(sample))}
    return tuple(places[plotted_name(sample.columns, name)] for name in columns)


def best_plane(context: Context, numeric: tuple[str, ...], *, must_be_scores: bool) -> PlaneChoice:
    """An earlier choice stays for as long as it agrees with the fit, and all through a gesture."""
    request = context.request
    before, first = (
        one if one and (one.columns, one.model) == (request.columns, request.model) else None
        for one in (context.before_gesture, context.first_fit or (context.start and context.start.request))
    )
    settled = before or request
    for guide in dict.fromkeys((first or settled, settled, request)):
        with suppress(Refusal):
            choice = _choice_for(guide, numeric, must_be_scores)
            is_true = guide in (settled, request) or must_be_scores or _agreement(choice, settled) >= MIN_AGREEMENT
            if is_true and (choice.kind != "scores" or _are_alike(guide, request)):
                return choice
    return PlaneChoice("columns" if len(numeric) > 1 else "discriminant", numeric[:2], request)  # there is no fit


def _choice_for(request: FitRequest, numeric: tuple[str, ...], must_be_scores: bool) -> PlaneChoice:
    """The best pair of columns, or else the plane of the scores, or else the plane that parts the classes best."""
    pair, source = numeric, fit_source(request)
    source.result()
    if len(numeric) > 2:
        places = input_places(request.sample, numeric)
        pair = tuple(numeric[places.index(place)] for place in best_pair(source, request.sample, places))
    columns, scores = PlaneChoice("columns", pair, request), PlaneChoice("scores", pair, request)
    if not must_be_scores and len(pair) == 2 and _agreement(columns, request) >= MIN_AGREEMENT:
        return columns
    if must_be_scores or (request.model.linear and _agreement(scores, request) >= MIN_AGREEMENT):
        return scores
    return PlaneChoice("discriminant", pair, request)


def _are_alike(one: FitRequest, other: FitRequest) -> bool:
    """Whether they have the same inputs and classes, which an edit of the rows can change."""
    if one.sample == other.sample:
        return True
    labels = (solution_of(request).label_indices.tolist() for request in (one, other))
    return input_names(one.sample) == input_names(other.sample) and next(labels) == next(labels)


def _agreement(choice: PlaneChoice, request: FitRequest) -> float:
    source, sample = fit_source(request), request.sample
    if choice.kind == "columns":
        return slice_agreement(source, Slice(sample, *input_places(sample, choice.pair)))
    if choice.kind == "scores":
        return score_agreement(source, fit_source(choice.guide), sample) if _are_alike(choice.guide, request) else 0.0
    return float(choice.guide.sample == sample)  # it has no regions to be wrong, but other rows may do better
