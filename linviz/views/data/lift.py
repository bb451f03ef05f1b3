"""Why a linear model can bend: with its curved terms as a further axis, the fit is a plane."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from linviz.analysis.data.lift import Lift, Lifting, lift, lifted_boundary, lifted_curve
from linviz.analysis.data.space import Space, clipped
from linviz.catalog.abilities.linear import IDENTITY
from linviz.catalog.common import DEGREE
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.scene.edits import set_option, set_value
from linviz.scene.points import class_labels
from linviz.scene.scene import Scene
from linviz.scene.terms import is_first_degree
from linviz.views.axes import Axis
from linviz.views.data import space
from linviz.views.data.space import box_axis, cloud_highlights, cloud_points
from linviz.views.marks import Area, Line, Mark, Note
from linviz.views.parts.box import Box, box_frame
from linviz.views.parts.camera import Angles
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import numeric_features
from linviz.views.parts.plane_choice import input_places
from linviz.views.view import Button, Context, Frame, Layer, View, model_of, option

ANGLES = Angles.named("lift-", -30.0, 14.0)
LIFT: Parameter[float] = Parameter(
    "lift",
    "Lift",
    "linear",
    1.0,
    "At 0 the points lie as in the data plot. At 1 they have their full height.",
    high=1.0,
)
CLEARANCE = 0.55
"""The space between the lowest point and the floor, as a share of the heights' range, so that the shadow shows."""
DROP_LINES = 16
NOTHING_CURVED = (
    "The fit is straight along {}, so there is nothing to lift. Raise the degree to 2, give a term a power or a "
    "spline, or choose a kernel model."
)


def _features(scene: Scene) -> tuple[str, ...]:
    return tuple(space.box_features(scene)[: 1 if scene.task == "regression" else 2])


def _class_options(scene: Scene) -> list[Parameter[str]]:
    labels = class_labels(scene) if scene.task == "classification" else []
    choices, about = tuple((label, label) for label in labels), "A plane parts two classes. The others are not drawn."
    sides = zip(("below", "above"), labels if len(labels) > 2 else (), strict=False)
    return [Parameter(f"lift-{side}", side.title(), "choice", label, about, choices=choices) for side, label in sides]


def _lifting(context: Context, *, by_score: bool) -> Lifting:
    scene, sample, classes = context.scene, context.request.sample, context.source.result().classes
    chosen = [name for one in _class_options(scene) if (name := option(scene, one)) in classes]
    pair = tuple(classes.index(name) for name in dict.fromkeys([*chosen, *classes]))[:2]
    at = Space(sample, tuple(input_places(sample, _features(scene))), scene.display.test_revealed)
    return Lifting(context.source, context.request, at, pair, by_score or not context.model.linear)


def _frame(context: Context, title: str) -> Frame:
    others = len(context.scene.columns.features) - len(_features(context.scene))
    held = " (the curve holds other features at their means)" if others else ""
    return box_frame(f"{title}: {describe_model(context.scene)}{held}")


def _height_axis(context: Context, lifting: Lifting, heights: Vector) -> Axis:
    has_others = len(context.scene.columns.features) > len(lifting.space.inputs)
    axis = Axis.around("score" if lifting.by_score else "other terms" if has_others else "curved terms", heights, 0.03)
    return replace(axis, low=axis.low - CLEARANCE * (axis.high - axis.low)) if lifting.pair else axis


def _plane_among_rows(
    context: Context, box: Box, found: Lift, normal: Vector, at: Vector, share: float
) -> Iterator[Mark]:
    """The plane through `at`, trimmed to the box, between the rows behind it and those in front."""
    in_front = ((found.rows.points - at) @ normal * (box.toward @ normal) >= 0) | (share == 0)
    corners = np.array([np.where((x, y, 0), box.high, box.low) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))])
    corners[:, 2] -= (corners - at) @ normal / normal[2]
    corners = clipped(corners, corners[:, 2] - box.low[2])
    corners = clipped(corners, box.high[2] - corners[:, 2])
    outline = box.project(np.vstack([corners, corners[:1]]))
    color = "fit" if context.scene.task == "regression" else "muted"
    yield from cloud_points(context, box, found.rows, ~in_front, in_front=False)
    yield Area(*outline, color=color, alpha=0.22 * share, label="flat plane")
    yield Line(*outline, 1.2, color=color, alpha=share)
    yield from cloud_points(context, box, found.rows, in_front, in_front=True)


def _regression(context: Context, lifting: Lifting, found: Lift, share: float) -> Iterator[Mark]:
    scene, (x, heights, y) = context.scene, found.rows.points.T
    across, up = box_axis(scene, _features(scene)[0], x), box_axis(scene, str(scene.columns.target), y)
    box = Box(context, ANGLES, [across, _height_axis(context, lifting, heights), up], (1, share, 1))
    curve = lifted_curve(lifting, x.min(), x.max())
    curve = np.where(((box.low <= curve) & (curve <= box.high)).all(axis=1, keepdims=True), curve, np.nan)
    normal, at = np.array([-found.flat[1], -1, 1]), np.array([found.middle[0], 0, found.flat[0]])
    yield from box.walls()
    yield from _plane_among_rows(context, box, found, normal, at, share)
    yield Line(*box.project(curve), 3.0, color="fit", label="the fitted curve")
    yield from cloud_highlights(context, box, found.rows)


def _classification(context: Context, lifting: Lifting, found: Lift, share: float | None) -> Iterator[Mark]:
    """Without a share of the lift, the score is drawn as a surface."""
    scene, points = context.scene, found.rows.points
    x, y = (box_axis(scene, name, points[:, at]) for at, name in enumerate(_features(scene)))
    mesh, cut = lifted_boundary(lifting, (x.low, x.high, y.low, y.high))
    up = _height_axis(context, lifting, np.append(points[:, 2], -found.flat[0]))
    angles, risen = (space.ANGLES, 1.0) if share is None else (ANGLES, share)
    tilt = option(scene, angles.tilt)  # a flat picture is better seen from higher up
    raised = context._replace(scene=set_option(scene, angles.tilt, tilt + (1 - risen) * (90 - tilt) / 2))
    box = Box(raised, angles, [x, y, up], (1, 1, risen))
    shadow = np.column_stack([cut[:, :2], np.full(len(cut), up.low)])
    cut = np.where((up.low <= cut[:, 2:]) & (cut[:, 2:] <= up.high), cut, np.nan)
    drops = np.stack([cut, shadow], axis=1)[:: len(cut) // DROP_LINES + 1]
    normal, at = np.append(found.flat[1:], 1), np.append(found.middle, -found.flat[0])
    yield from box.walls()
    yield Line(*box.polylines(drops), 1.0, True, color="muted", alpha=0.6)
    yield Line(*box.project(shadow), 2.5)
    if share is None:
        yield box.facets(box.trimmed(mesh[::3, ::3]), "fit", alpha=0.25)
    yield from _plane_among_rows(context, box, found, normal, at, risen)
    yield Line(*box.project(cut if risen else cut[:0]), 2.0, color="fit", label="cut")
    yield Line([], [], 2.5, label="boundary")
    yield from cloud_highlights(context, box, found.rows)


def _lifted(context: Context) -> Iterator[Mark]:
    lifting = _lifting(context, by_score=False)
    found, picture = lift(lifting), _classification if lifting.pair else _regression
    if not found.is_curved:
        yield Note(NOTHING_CURVED.format(" and ".join(_features(context.scene))), central=True)
    else:
        yield from picture(context, lifting, found, option(context.scene, LIFT))


def _score_surface(context: Context) -> Iterator[Mark]:
    lifting = _lifting(context, by_score=True)
    yield from _classification(context, lifting, lift(lifting), None)


def _suits(scene: Scene) -> bool:
    model, needed = model_of(scene), {"regression": 1, "classification": 2}.get(scene.task, np.inf)
    return (
        len(numeric_features(scene)) >= needed and model.link is IDENTITY and not (model.neighbors or model.abstention)
    )


def _options(scene: Scene) -> list[Parameter[Value]]:
    count = len(_features(scene))
    axes = space.box_axis_options(scene)[:count] if len(numeric_features(scene)) > count else []
    return [LIFT, *axes, *_class_options(scene), *ANGLES]


def _turned(scene: Scene, angles: tuple[float, float]) -> Scene:
    return set_option(set_option(scene, ANGLES.turn, angles[0]), ANGLES.tilt, angles[1])


BEND = Button("Raise the degree to 2", "Add the squares and products.", lambda scene: set_value(scene, DEGREE, 2))
FLATTEN = Button(
    "▶ Flatten", "Lower the points to where the data plot has them.", lambda scene: set_option(scene, LIFT, 0.0)
)
RAISE = Button("▶ Lift", "Raise each point by its curved terms.", lambda scene: set_option(scene, LIFT, 1.0))
TURN_BACK = Button(
    "Turn back", "Look into the box again.", partial(_turned, angles=(ANGLES.turn.default, ANGLES.tilt.default))
)
HEAD_ON = {"regression": ("From the side", (0.0, 0.0)), "classification": ("From above", (0.0, 90.0))}
LOOKS = {
    task: Button(title, "Look along the height, which gives the data plot.", partial(_turned, angles=angles))
    for task, (title, angles) in HEAD_ON.items()
}


def _buttons(scene: Scene) -> list[Button]:
    if model_of(scene).linear and is_first_degree(scene):
        return [] if scene.columns.terms else [BEND]
    is_head_on = tuple(option(scene, angle) for angle in ANGLES) == HEAD_ON[scene.task][1]
    return [FLATTEN if option(scene, LIFT) == 1 else RAISE, TURN_BACK if is_head_on else LOOKS[scene.task]]


VIEW = View(
    "lift",
    "The lift",
    "Why a linear model can bend: lift each point by its curved terms, or by a kernel's score, and the fit is a flat "
    "plane. Drag to turn it.",
    _suits,
    partial(_frame, title="The lift"),
    (Layer(_lifted),),
    _options,
    _buttons,
)
SCORE_SURFACE = replace(
    space.VIEW,
    help="A classifier's score is a surface over its two features, and the boundary is where that crosses 0.",
    suits=lambda scene: scene.task == "classification" and len(numeric_features(scene)) == 2,
    frame=partial(_frame, title="The score"),
    layers=(Layer(_score_surface),),
    options=lambda scene: [*_class_options(scene), *space.ANGLES],
)
