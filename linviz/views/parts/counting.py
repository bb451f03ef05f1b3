"""Shared by the views that count a classifier's predictions: the counted rows and the threshold."""

from dataclasses import replace

import numpy as np

from linviz.analysis.evaluation.rates import Outcomes, outcomes, ranking, two_labels
from linviz.base.numbers import percent
from linviz.catalog.parameters import Parameter, Value
from linviz.core.ranking import Ranking
from linviz.jobs.job import Job
from linviz.jobs.requests import Sample
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.scene.tables.table import SET_NAMES, TEST, TRAIN, VALIDATION
from linviz.views.parts.captions import shortened
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, model_of, option

ROWS: Parameter[str] = Parameter(
    "confusion-rows", "Count", "choice", "train", "Which rows are counted. Test rows are offered once revealed."
)


def _rows_option(scene: Scene) -> Parameter[str]:
    """The option for which set to count. It defaults to the last visible of train, validation and test."""
    held_out = (VALIDATION, TEST) if scene.display.test_revealed else (VALIDATION,)
    names = [
        SET_NAMES[one] for one in (TRAIN, *held_out) if one == TRAIN or (scene.data.table.sets.values == one).any()
    ]
    return replace(ROWS, default=names[-1], choices=tuple((name, f"{name.title()} rows") for name in names))


def counted_options(scene: Scene) -> list[Parameter[Value]]:
    return [rows] if len((rows := _rows_option(scene)).choices) > 1 else []


def counted_set(scene: Scene) -> str:
    return option(scene, _rows_option(scene))


def scoring_source(context: Context) -> Job:
    """The job for the displayed scores. It ignores the threshold, so dragging that refits nothing."""
    if context.shows_attempt:  # a boundary placed by hand stays put, so its scores follow the threshold
        return context.source
    return context._replace(request=context.request.at_any_threshold).source


def scored_rows(context: Context) -> tuple[Job, Sample, int]:
    """The first arguments of an analysis of the counted rows' scores."""
    return scoring_source(context), context.request.sample, SET_NAMES.index(counted_set(context.scene))


def ranked(context: Context) -> Ranking:
    return ranking(*scored_rows(context))


def two_classes(context: Context) -> list[tuple[str, int]]:
    """The name and the color slot of the negative class, and of the positive."""
    slots = list(slots_of(context).items())
    pairs = [slots[index] for index in two_labels(scoring_source(context))]
    # A bare number would read as one more count.
    return [
        (f"class {name}" if name[-1:].isdigit() and len(name) < 4 else shortened(name, 14), slot)
        for name, slot in pairs
    ]


def threshold_value(context: Context) -> float:
    assert context.model.threshold
    return context.request.settings[context.model.threshold.parameter]


def with_threshold(scene: Scene, value: float) -> Scene:
    if not (threshold := model_of(scene).threshold):  # a handle may outlast its model by a frame
        return scene
    parameter = threshold.parameter
    return set_value(scene, parameter, float(np.clip(value, parameter.low, parameter.high)))


def outcomes_now(context: Context) -> Outcomes:
    """The counts at the current threshold, read from the ranking. Tied neighbor votes need the model itself."""
    found, threshold = ranked(context), threshold_value(context)
    if context.model.neighbors and np.isclose(found.values, threshold).any():
        return outcomes(context.source, *scored_rows(context)[1:])
    place = found.place_of(threshold)
    hits, false_alarms = int(found.true_positives[place]), int(found.false_positives[place])
    return Outcomes(hits, found.positives, false_alarms, found.negatives - false_alarms, found.negatives)


def rate_text(name: str, share: float) -> str:
    return f"{name} {'undefined' if np.isnan(share) else percent(share)}"
