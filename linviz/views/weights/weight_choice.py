"""The options that choose two weights."""

from functools import lru_cache

from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.weights.weight_plane import Pair, weight_pair
from linviz.base.notices import Refusal
from linviz.catalog.parameters import Parameter, Value
from linviz.core.design.features import Expansion
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.points import class_labels
from linviz.scene.scene import Scene
from linviz.views.view import Context, option

AUTO = "auto"
MOST_CHOICES = 300


@lru_cache(maxsize=4)
def _term_options(sample: Sample, expansion: Expansion) -> tuple[Parameter[str], Parameter[str]]:
    try:
        names = usable_rows(sample).design_names(expansion)
    except Refusal:
        names = []
    choices = ((AUTO, "Auto"), *((str(index), name) for index, name in enumerate(names[:MOST_CHOICES])))
    return (
        Parameter("weight-x", "Across", "choice", AUTO, "The coefficient on the horizontal axis.", choices=choices),
        Parameter("weight-y", "Up", "choice", AUTO, "The coefficient on the vertical axis.", choices=choices),
    )


def _term_options_of(scene: Scene) -> tuple[Parameter[str], Parameter[str]]:
    """The options come from the unedited table, so that dragging a point does not rebuild them."""
    request = FitRequest.of(scene)
    table = scene.data.unedited if len(scene.data.unedited) else scene.data.table
    sample = Sample(table, request.columns, scene.task, request.through_origin)
    return _term_options(sample, expansion_of(request.settings))


def _class_option(labels: list[str]) -> Parameter[str]:
    choices = (("", "Auto"), *((label, label) for label in labels))
    return Parameter("weight-class", "Of class", "class", "", "Whose weights these two are.", choices=choices)


def pair_options(scene: Scene) -> list[Parameter[Value]]:
    """With two classes there is one weight vector, or two that mirror each other."""
    labels = class_labels(scene) if scene.task == "classification" else []
    return [*_term_options_of(scene), *([_class_option(labels)] if len(labels) > 2 else [])]


def chosen_pair(context: Context) -> Pair:
    scene = context.scene
    across, up = (None if (value := option(scene, one)) == AUTO else int(value) for one in _term_options_of(scene))
    return weight_pair(context.request.exact, (across, up), option(scene, _class_option([])))
