"""The menus of columns on the axes of the picture of the data, and the button that fits on just those two."""

from dataclasses import replace
from functools import lru_cache, partial

from linviz.scene.edits import set_features, set_target
from linviz.scene.formulas.columns import columns_in
from linviz.scene.scene import Scene
from linviz.scene.terms import set_terms
from linviz.views.axis_menu import Choice
from linviz.views.parts.axis_columns import spare_columns, with_axes, with_options
from linviz.views.parts.framing import (
    PICTURE,
    PLANE,
    WIDE_PICTURE,
    axis_options,
    has_regions,
    is_on_columns,
    is_plane_chosen,
    numeric_features,
    picture_of,
    plane_of,
    shown_columns,
    wants_scores,
)
from linviz.views.view import Button, Context, Frame, Layer, Overlay, model_of

AXES = ("x", "y")
FIT_ON_TWO = "Fit on just these two"
FIT_ON_BEST_TWO = "Fit on just two features"


def _has_choices(scene: Scene) -> bool:
    return picture_of(scene) != "none" and bool(
        axis_options(scene) or spare_columns(scene.data.unedited, scene.columns)
    )


def _with_menus(context: Context, frame: Frame) -> Frame:
    scene, count = context.scene, len(numeric_features(context.scene))
    across, up = shown_columns(context) if is_on_columns(context) else (None, None)
    partners = shown_columns(context) if count else ()
    x_menu, y_menu = (partial(_choices, scene, (across, up), partners, axis) for axis in (0, 1))
    if scene.task == "regression":
        has_y_menu = count > 1 or bool(spare_columns(scene.data.unedited, scene.columns))
    else:
        has_y_menu = picture_of(scene) != "scores"
    has_no_regions = has_regions(scene) and plane_of(context).kind == "discriminant"
    first, second = shown_columns(context) if has_no_regions and count > 1 else (across, up)
    label = FIT_ON_BEST_TWO if has_no_regions else FIT_ON_TWO
    buttons = (_fit_button(label, first, second),) if first and second and len(scene.columns.features) > 2 else ()
    return replace(frame, x_menu=x_menu, y_menu=y_menu if has_y_menu else None, buttons=buttons)


def _choices(
    scene: Scene, shown: tuple[str | None, str | None], partners: tuple[str | None, ...], axis: int
) -> list[list[Choice]]:
    """Other pictures, then the features, then the columns that would change the fit."""
    names, spare = numeric_features(scene), spare_columns(scene.data.unedited, scene.columns)
    is_target = scene.task == "regression" and axis == 1 and not shown[1]
    if is_target:
        names = tuple(name for name in names if name != partners[0]) if len(names) > 1 else ()
    features = [Choice(name, _on_axis(scene, shown, partners, axis, name), name == shown[axis]) for name in names]
    if is_target:
        changes = [Choice(f"Predict {name} instead", partial(set_target, target=name)) for name in spare]
    elif shown[axis] and len(scene.columns.features) == len(list(filter(None, shown))):
        changes = [Choice(f"Fit on {name} instead", partial(_swap, shown, axis, name)) for name in spare]
    else:
        changes = []
    return [_pictures(scene, shown, axis), features, changes]


def _pictures(scene: Scene, shown: tuple[str | None, str | None], axis: int) -> list[Choice]:
    offered, picture = axis_options(scene), picture_of(scene)
    if scene.task == "regression" and axis == 1:
        along = partial(with_options, changes={PICTURE.name: "curve", "x": shown[0]} if shown[1] else {})
        return [Choice(str(scene.columns.target), along, not shown[1])]
    if PICTURE in offered:
        return [
            Choice("The prediction", partial(with_options, changes={PICTURE.name: "agreement"}), picture == "agreement")
        ]
    if WIDE_PICTURE in offered:
        components = partial(with_options, changes={WIDE_PICTURE.name: "components"})
        return [Choice("First two principal components", components, picture == "components")]
    if PLANE not in offered:
        return []
    is_scores = wants_scores(scene)
    best = partial(with_options, changes={PLANE.name: None, "x": None, "y": None})
    scores = [Choice("The plane of the scores", partial(with_options, changes={PLANE.name: "scores"}), is_scores)]
    automatic = Choice("The best plane for this fit", best, not (is_scores or is_plane_chosen(scene)))
    return [automatic, *(scores if model_of(scene).linear else [])]


def _on_axis(
    scene: Scene, shown: tuple[str | None, str | None], partners: tuple[str | None, ...], axis: int, name: str
) -> "partial[Scene]":
    """The other axis keeps its column. If that is the chosen one, the two change places."""
    other = next((one for one in (partners[1 - axis], partners[axis]) if one and one != name), None)
    across, up = (other, name) if axis else (name, other)
    if scene.task == "regression" and not (axis or shown[1]):
        return partial(with_options, changes={"x": across, "y": up, PICTURE.name: "curve"})
    return partial(with_axes, across=across, up=up)


def _swap(shown: tuple[str | None, str | None], axis: int, name: str, scene: Scene) -> Scene:
    features = tuple(name if place == axis else one for place, one in enumerate(shown) if one)
    return with_options(set_features(scene, features), dict.fromkeys(AXES))


@lru_cache(maxsize=4)
def _fit_button(label: str, across: str, up: str) -> Button:
    about = f"Drop the other features. The picture then shows all of the model: {across} and {up}."
    return Button(label, about, partial(_fit_on, (across, up)))


def _fit_on(pair: tuple[str, str], scene: Scene) -> Scene:
    """A formula keeps the terms that read nothing else."""
    table = scene.data.table
    terms = [term for term in scene.columns.terms or () if set(columns_in([term], table)) <= set(pair)]
    if set(columns_in(terms, table)) != set(pair):
        return with_options(set_features(scene, pair), dict.fromkeys(AXES))
    return with_options(set_terms(scene, terms), dict(zip(AXES, pair, strict=True)))


OVERLAY = Overlay(0, _has_choices, Layer(lambda context: ()), reframe=_with_menus)
