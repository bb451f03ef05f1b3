"""Chooses the data plot's form for a scene, the columns on its axes, and its ranges."""

from dataclasses import replace
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np

from linviz.analysis.data.slices import RowPositions, Slice, row_positions
from linviz.analysis.fitting.rows import plotted_name
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import categorized
from linviz.scene.scene import Columns, Scene
from linviz.scene.sources import default_columns, is_supervised
from linviz.scene.tables.generators import generator_named
from linviz.scene.tables.table import Table
from linviz.scene.terms import has_plain_inputs, is_first_degree
from linviz.views.axes import Axis
from linviz.views.parts.groups import grouping_feature
from linviz.views.parts.plane_choice import PlaneChoice, best_plane, input_places
from linviz.views.parts.rows import excluded_in_sight, in_sight
from linviz.views.view import Context, Frame, Plane, model_of, option, subject_of

Picture: TypeAlias = Literal["curve", "surface", "agreement", "regions", "scores", "components", "none"]
PROBED_ROWS = 200
PICTURE: Parameter[str] = Parameter(
    "picture",
    "Picture",
    "choice",
    "auto",
    "With several features no one picture shows it all. Features that are not on an axis are held at their means.",
    choices=(
        ("auto", "Best suited"),
        ("agreement", "Predicted against actual"),
        ("curve", "Along one feature"),
        ("surface", "Over two features"),
    ),
    on_axis=True,
)
WIDE_PICTURE: Parameter[str] = Parameter(
    "wide-picture",
    "Picture",
    "choice",
    "components",
    "No flat picture keeps more of the spread of many features than that of their first two principal components.",
    choices=(("components", "First two components"), ("features", "Two of the features")),
    on_axis=True,
)
PLANE: Parameter[str] = Parameter(
    "plane",
    "Plane",
    "choice",
    "auto",
    "A classifier of many features is drawn where its regions agree with its predictions.",
    choices=(("auto", "Best for this fit"), ("scores", "The plane of the scores")),
    on_axis=True,
)
ARROWS: Parameter[bool] = Parameter(
    "arrows",
    "Weight arrows",
    "switch",
    False,
    "Each weight vector points the way its score rises, at right angles to the dashed line where that score is 0.",
)


@lru_cache(maxsize=4)
def _numeric(table: Table, columns: Columns) -> tuple[str, ...]:
    numbers = (name for name in columns.features if name in table.by_name and table[name].kind != "text")
    return tuple(name for name in numbers if name not in categorized(columns))


def numeric_features(scene: Scene) -> tuple[str, ...]:
    return _numeric(scene.data.unedited, scene.columns)


@lru_cache(maxsize=4)
def _axis_options(table: Table, columns: Columns) -> tuple[Parameter[str], Parameter[str]]:
    """The x and y options. They default to the first two features, or the most varied if those are constant."""
    names = first = _numeric(table, columns)
    if len(names) > 2 and not all(np.ptp(table[name].values[:PROBED_ROWS]) for name in names[:2] if len(table)):
        spreads = np.array([table[name].values[:PROBED_ROWS] for name in names]).std(axis=1)
        first = tuple(names[index] for index in np.argsort(-spreads)[:2])
    choices = tuple((name, name) for name in names)
    return (
        Parameter(
            "x", "Across", "class", first[0], "The feature on the horizontal axis.", choices=choices, on_axis=True
        ),
        Parameter(
            "y", "Up", "class", first[:2][-1], "The feature on the vertical axis.", choices=choices, on_axis=True
        ),
    )


def _is_wide_and_unlabeled(scene: Scene) -> bool:
    return not is_supervised(scene.task) and len(scene.columns.features) > 2 and has_plain_inputs(scene)


def _is_wide_classifier(scene: Scene) -> bool:
    """Whether some of its features can be on no axis."""
    return scene.task == "classification" and 0 < min(len(numeric_features(scene)), 2) < len(scene.columns.features)


def wants_scores(scene: Scene) -> bool:
    return option(scene, PLANE) == "scores" and bool(model_of(scene).linear)


def is_plane_chosen(scene: Scene) -> bool:
    """Whether the user has put a feature on an axis."""
    stored = dict(scene.display.options.pairs)
    return any(stored.get(axis) in numeric_features(scene) for axis in ("x", "y"))


@lru_cache(maxsize=2)
def picture_of(scene: Scene) -> Picture:
    count, all_count = len(numeric_features(scene)), len(scene.columns.features)
    is_among_terms = not is_supervised(scene.task) and not has_plain_inputs(scene)
    if is_among_terms or (_is_wide_and_unlabeled(scene) and (option(scene, WIDE_PICTURE) == "components" or not count)):
        return "components"
    if _is_wide_classifier(scene) and (wants_scores(scene) or not is_plane_chosen(scene)):
        return "regions"
    if scene.task != "regression":
        return "regions" if count > 1 else "scores" if count else "none"
    chosen = option(scene, PICTURE) if all_count > 1 else "auto"
    is_grouped_curve = chosen == "auto" and all_count == 2 and grouping_feature(scene)
    if count and (chosen == "curve" or all_count == 1 or is_grouped_curve):
        return "curve"
    return "surface" if count > 1 and (chosen == "surface" or (chosen == "auto" and all_count == 2)) else "agreement"


def is_flat(scene: Scene) -> bool:
    return has_plain_inputs(scene) and is_first_degree(scene)


def has_regions(scene: Scene) -> bool:
    """Whether it is a classifier, shown in a plane."""
    return scene.task == "classification" and picture_of(scene) == "regions"


def can_show_arrows(scene: Scene) -> bool:
    """Whether each score is a plane over the two features on show."""
    return bool(model_of(scene).linear) and is_flat(scene) and has_regions(scene)


@lru_cache(maxsize=2)
def axis_columns(scene: Scene) -> tuple[str, str | None]:
    names, options = numeric_features(scene), _axis_options(scene.data.unedited, scene.columns)
    across, up = (name if (name := option(scene, one)) in names else one.default for one in options)
    if picture_of(scene) in ("curve", "scores") or len(names) == 1:
        return across, None
    return across, up if up != across else next(name for name in names if name != across)


def plane_of(context: Context) -> PlaneChoice:
    """For a scene that `has_regions`."""
    scene = context.scene
    if not _is_wide_classifier(scene) or (is_plane_chosen(scene) and not wants_scores(scene)):
        return PlaneChoice("columns", tuple(filter(None, axis_columns(scene))), context.request)
    choice = best_plane(context, numeric_features(scene), must_be_scores=wants_scores(scene))
    # Rows that their scores have placed would give a hidden fit away.
    return choice._replace(kind="discriminant") if choice.kind == "scores" and "fit" in context.hidden else choice


def is_on_columns(context: Context) -> bool:
    """Whether a position in the data plot stands for values of features."""
    if has_regions(context.scene):
        return plane_of(context).kind == "columns"
    return picture_of(context.scene) in ("curve", "surface", "regions", "scores")


def shown_columns(context: Context) -> tuple[str, str | None]:
    if not has_regions(context.scene):
        return axis_columns(context.scene)
    across, *up = plane_of(context).pair
    return across, up[0] if up else None


def axis_options(scene: Scene) -> list[Parameter[Value]]:
    names, picture = numeric_features(scene), picture_of(scene)
    options: list[Parameter[Value]] = (
        [PICTURE] if scene.task == "regression" and len(scene.columns.features) > 1 else []
    )
    options += [WIDE_PICTURE] if _is_wide_and_unlabeled(scene) else []
    options += [PLANE] if _is_wide_classifier(scene) else []
    axes = {"curve": 1, "surface": 2, "regions": 2}.get(picture, 0)
    return options + (list(_axis_options(scene.data.unedited, scene.columns)[:axes]) if len(names) > axes > 0 else [])


def slice_of(context: Context) -> Slice:
    sample = context.request.sample
    return Slice(sample, *input_places(sample, tuple(filter(None, shown_columns(context)))))


def slice_placer(context: Context) -> Job:
    return Job(row_positions, (slice_of(context),))


def column_axis(scene: Scene, name: str, values: Vector, usual: tuple[float, ...] = ()) -> Axis:
    """Holds the values with a margin, and the usual range with a slight one."""
    label = plotted_name(scene.columns, name)
    axis = Axis.around(label, values if len(values) else usual, 0.04 if usual else 0.08, quantity=label)
    if usual:
        slight = 0.02 * (usual[1] - usual[0])
        axis = replace(axis, low=min(axis.low, usual[0] - slight), high=max(axis.high, usual[1] + slight))
    return replace(axis, scale="date") if scene.data.table[name].kind == "date" else axis


def data_frame(context: Context, placed: RowPositions, title: str, also_y: Vector | None = None) -> Frame:
    """A frame around the visible rows and, for generated data, the generator's usual range."""
    scene, (across, up) = context.scene, shown_columns(context)
    vertical = up or scene.columns.target or across
    recipe = scene.data.recipe
    is_usual = recipe and scene.columns == default_columns(scene.data, scene.task)
    is_usual = is_usual and len(scene.columns.features) == 1 + bool(up)
    usual = generator_named(recipe.generator).limits if recipe and is_usual else ()
    seen = in_sight(scene, placed.sets)
    x, y = (placed.x, placed.y) if seen.all() else (placed.x[seen], placed.y[seen])
    if len((excluded := excluded_in_sight(context, slice_placer(context))).x):
        x, y = np.append(x, excluded.x), np.append(y, excluded.y)
    y = y if also_y is None else np.concatenate([y, also_y])
    x_axis, y_axis = column_axis(scene, across, x, usual[:2]), column_axis(scene, vertical, y, usual[2:])
    if limits := scene.display.limits:
        x_axis, y_axis = replace(x_axis, low=limits[0], high=limits[1]), replace(y_axis, low=limits[2], high=limits[3])
    others = len(scene.columns.features) - 1 - bool(up)
    if held := others - bool(not up and grouping_feature(scene)):
        title += f" ({held:,} other features at their means)" if held > 1 else " (1 other feature at its mean)"
    # Distances and angles matter for neighbors, clusters and components, and look right where the units are alike.
    equal = bool(up) and (
        bool(usual) or not (model_of(scene).linear or dict(context.request.settings.pairs).get("standardize"))
    )
    equal = equal or (can_show_arrows(scene) and option(scene, ARROWS))
    is_stored = not scene.columns.response
    is_free = up or (scene.task == "regression" and is_stored)
    plane = Plane(across, vertical if is_free else None, can_add=is_stored and not others)
    key = subject_of(scene), across, up, scene.display.test_revealed, limits, equal
    return Frame(title, x_axis, y_axis, key, equal, plane)
