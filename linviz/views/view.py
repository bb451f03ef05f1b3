"""A view is a frame and layers of marks, each a plain function of what the user is looking at."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from linviz.analysis.fitting.by_hand import attempt_of
from linviz.analysis.fitting.fit import Score, fit, scores_of, solution_of
from linviz.analysis.fitting.playback import solution_at
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.catalog import model_named, resolve
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import Job
from linviz.jobs.requests import FitRequest
from linviz.scene.exclusion import kept_table
from linviz.scene.formulas.columns import categorized, ignoring_knots, target_column
from linviz.scene.scene import BY_HAND, HIDE_OPTIMUM, Scene, Secret
from linviz.scene.tables.generators import Limits
from linviz.scene.tables.table import TRAIN, Column
from linviz.views.axes import Axis
from linviz.views.axis_menu import AxisMenu
from linviz.views.marks import ColorBar, Margin, Mark, Note

T = TypeVar("T", bound=Value)
Cell = TypeVar("Cell")


class Hover(NamedTuple):
    view: str
    x: float
    y: float
    row: int | None = None
    """The id of the point under the pointer."""


class Viewport(NamedTuple):
    """The axes with the ranges that are on screen, and the plot's size in pixels at normal scale."""

    x: Axis = Axis()
    y: Axis = Axis()
    width: float = 600.0
    height: float = 400.0

    @property
    def limits(self) -> Limits:
        return self.x.low, self.x.high, self.y.low, self.y.high

    @property
    def keys(self) -> tuple[str, str]:
        return self.x.quantity, self.y.quantity

    @property
    def aspect(self) -> float:
        return round(self.width / self.height, 1) or 0.1


class Context(NamedTuple):
    scene: Scene
    request: FitRequest
    hover: Hover | None = None
    selection: frozenset[int] = frozenset()
    step: int | None = None
    """The solver step being shown, or None for the finished fit."""
    viewport: Viewport = Viewport()
    rough: int = 0
    """Asks for a fast approximation, the higher the coarser. A plot on screen sets it until it has the exact result."""
    hidden: frozenset[Secret] = frozenset()
    is_played: bool = False
    """Whether the lesson step has been clicked through."""
    start: "Context | None" = None
    """The context from before the step's action, if a faint copy of it is drawn."""
    after_click: "Callable[[], Context] | None" = None
    """Gives the context that the step's click will lead to, so that a plot can keep room for its legend and notes."""
    in_gesture: bool = False
    """Whether something is being dragged, so that an estimate at hand is better than an exact number later."""
    is_moving: bool = False
    """Whether the hand is in motion, so that a coarser grid will do. A frame without it follows once the hand rests."""
    whole: "Context | None" = None
    """For one of several panels, the context that they all derive from."""
    before_gesture: FitRequest | None = None
    """The fit that a gesture under way began with."""
    first_fit: FitRequest | None = None
    """The first fit to this data with this model. A classifier's plot keeps the plane chosen for that fit."""
    handle: int | None = None
    """The index of the data plot's handle that the keys move."""

    @staticmethod
    def of(scene: Scene) -> "Context":
        return Context(scene, FitRequest.of(scene))

    @property
    def model(self) -> Model:
        return self.request.model

    @property
    def hides_numbers(self) -> bool:
        """True also when the fit is hidden, since its numbers would reveal it."""
        return not self.hidden.isdisjoint(("fit", "numbers"))

    @property
    def shows_attempt(self) -> bool:
        """Whether the line placed by hand stands in for the fit, so as not to give it away."""
        is_hidden = self.step is None and option(self.scene, BY_HAND) and option(self.scene, HIDE_OPTIMUM)
        return is_hidden and can_be_placed(self.scene)

    @property
    def source(self) -> Job:
        """The job that computes the solution being displayed."""
        if self.step is not None:
            return Job(solution_at, (self.request, self.step))
        if self.shows_attempt:
            return Job(attempt_of, (self.request, self.scene.start))
        return Job(solution_of, (self.request,))

    @property
    def is_fit_changing(self) -> bool:
        """Whether a gesture has changed the fit, as one that only turns or pans a plot has not."""
        return self.in_gesture and self.request != self.before_gesture

    @property
    def shows_the_fit(self) -> bool:
        """Whether the finished fit is displayed, rather than a solver step or a hand-placed line."""
        return self.source.analysis is solution_of

    @property
    def scores(self) -> dict[str, Score]:
        """The displayed solution's scores on each visible set."""
        if not self.request.columns.target:
            return {}
        scores = fit(self.request).scores if self.shows_the_fit else scores_of(self.source, self.request.sample)
        return {
            name: score._replace(error=0.0) if score.r2 == 1 else score  # all that an exact fit leaves is rounding
            for name, score in scores.items()
            if name != "test" or self.scene.display.test_revealed
        }

    def hover_in(self, view: str) -> Hover | None:
        return self.hover if self.hover and self.hover.view == view else None


class Plane(NamedTuple):
    """The columns whose cells a drag along each axis changes."""

    x: str | None
    y: str | None
    can_add: bool
    """Whether a position, with the class or value to draw, is a whole row."""

    def cells(self, x: Cell, y: Cell) -> dict[str, Cell]:
        return {name: value for name, value in ((self.x, x), (self.y, y)) if name}


@dataclass(frozen=True)
class Frame:
    title: str
    x: Axis = field(default_factory=Axis.hidden)
    y: Axis = field(default_factory=Axis.hidden)
    key: Hashable = None
    """The axis ranges stay fixed while this is unchanged. If None, they follow the frame except during a drag."""
    equal: bool = False
    """Whether both axes have one scale."""
    plane: Plane | None = None
    color_bar: ColorBar | None = None
    margin: Margin | None = None
    x_menu: AxisMenu | None = field(default=None, compare=False)
    y_menu: AxisMenu | None = field(default=None, compare=False)
    """What a click on the axis's label offers."""
    buttons: Sequence["Button"] = field(default=(), compare=False)
    """Buttons that depend on what the axes show. They come after the view's own."""


class Layer(NamedTuple):
    draw: Callable[[Context], Iterable[Mark]]
    cached: bool = False
    """Whether to cache the layer as a bitmap, because hovering and changing a setting leave it unchanged."""
    transient: bool = False
    """Whether the layer follows the pointer, so that it is cleared rather than left stale while pending."""
    is_given: bool = False
    """Whether it shows the rows themselves or a line placed by hand, which a question never hides."""

    def only_if(self, suits: Callable[[Scene], object]) -> "Layer":
        return self._replace(draw=lambda context: self.draw(context) if suits(context.scene) else ())

    def marks(self, context: Context) -> list[Mark]:
        marks: list[Mark] = []
        try:
            with np.errstate(all="ignore"):
                marks.extend(self.draw(context))
        except Refusal as refusal:
            marks += [] if self.transient else [Note(str(refusal))]
        return marks


class Button(NamedTuple):
    """An edit that a view offers at its foot."""

    title: str
    help: str
    edit: Callable[[Scene], Scene]
    plays_while: Callable[[Scene], bool] | None = None
    """If set, the edit repeats on a timer while this is true of the scene."""


class Variant(NamedTuple):
    """Another picture of a view's subject, which one of its options switches to."""

    switch: Parameter[bool]
    frame: Callable[[Context], Frame]
    layers: Sequence[Layer]
    suits: Callable[[Scene], object] = lambda scene: True
    options: Callable[[Scene], Sequence[Parameter[Value]]] = lambda scene: ()
    """These replace the view's own options while the variant is on."""

    def is_on(self, scene: Scene) -> bool:
        return option(scene, self.switch) and bool(self.suits(scene))


@dataclass(frozen=True)
class View:
    name: str
    title: str
    help: str
    """What it teaches, in a sentence."""
    suits: Callable[[Scene], object]
    """Whether the view applies to a scene. Often this returns the model ability that it needs."""
    frame: Callable[[Context], Frame]
    layers: Sequence[Layer]
    """From back to front."""
    options: Callable[[Scene], Sequence[Parameter[Value]]] = lambda scene: ()
    buttons: Callable[[Scene], Sequence[Button]] = lambda scene: ()
    """At most two: one for each lower corner."""
    listing: Callable[[Context], Listing] | None = None
    """The whole table behind the picture, which the menus copy and export."""
    listing_title: str = ""
    """The table's name in the Export menu, if not the view's title."""
    click: Callable[[Context, float, float], Scene] | None = None
    """The scene after a click at these values, where no handle or point takes it."""
    rough_forms: int = 0
    """The highest `Context.rough` that it supports. With any, its frame must request the slow analysis."""

    def with_variant(self, variant: Variant) -> "View":
        def frame(context: Context) -> Frame:
            is_on = variant.is_on(context.scene)
            found = variant.frame(context) if is_on else self.frame(context)
            found = replace(found, x=replace(found.x, quantity=variant.switch.name)) if is_on else found
            return found if found.key is None else replace(found, key=(found.key, is_on))

        def options(scene: Scene) -> list[Parameter[Value]]:
            switch = [variant.switch] if variant.suits(scene) else []
            return [*switch, *(variant.options(scene) if variant.is_on(scene) else self.options(scene))]

        layers = [layer.only_if(lambda scene: not variant.is_on(scene)) for layer in self.layers]
        layers += [layer.only_if(variant.is_on) for layer in variant.layers]
        return replace(self, frame=frame, layers=tuple(layers), options=options)


data_view = partial(View, "data", "Data and fit")
"""The picture of the data has a form for each kind of scene, all under one name."""


@dataclass(frozen=True)
class Overlay:
    """A layer that joins the picture of the data wherever it suits the scene."""

    order: int
    """Its place among the overlays: a higher one is drawn later, and its options are listed later."""
    suits: Callable[[Scene], object]
    layer: Layer
    options: Callable[[Scene], Sequence[Parameter[Value]]] = lambda scene: ()
    behind: bool = False
    """Whether it lies just above the backmost layer, rather than in front of all."""
    reframe: Callable[[Context, Frame], Frame] | None = None


def model_of(scene: Scene) -> Model:
    return model_named(scene.settings.model)


def has_threshold(scene: Scene) -> bool:
    """Whether the model has a decision threshold and the data has at most two classes."""
    if not model_of(scene).threshold:
        return False
    table = kept_table(scene.data)
    return _class_count(target_column(scene.columns, table), table.sets) <= 2


@lru_cache(maxsize=4)
def _class_count(target: Column, sets: Column) -> int:
    """The number of classes with training rows. Generated and drawn data also hold unused labels."""
    return len(np.unique(target.values[(sets.values == TRAIN) & ~np.isnan(target.values)]))


def penalty_power(scene: Scene) -> float | None:
    """The q of the model's penalty, if it has one that is a multiple of Σ|β|^q."""
    penalty = model_of(scene).penalty
    return penalty.power(resolve(scene.settings)) if penalty else None


def has_drawn_loss(scene: Scene) -> bool:
    """Whether the loss can be drawn as a function of coefficients."""
    model = model_of(scene)
    return bool(model.linear and (model.residual_loss or model.margin_loss))


def can_be_placed(scene: Scene) -> bool:
    """Whether the fit is a line or a boundary in the plane of the data plot."""
    features, table = scene.columns.features, scene.data.table
    is_plane = len(features) == {"regression": 1, "classification": 2}.get(scene.task)
    is_plane = is_plane and not categorized(scene.columns)
    return is_plane and has_drawn_loss(scene) and all(table[name].kind != "text" for name in features)


def option(scene: Scene, parameter: Parameter[T]) -> T:
    """A view's option. A stored value that no longer suits, such as a column of another table, gives the default."""
    try:
        return cast(T, parameter.check(scene.display.options[parameter]))
    except Refusal:
        return parameter.default


def subject_of(scene: Scene) -> Hashable:
    """A key for the data, columns and task. Editing points or drawing a new sample does not change it."""
    data = scene.data
    # The first column tells two pasted tables apart. The table's own digest would change with the split.
    source = data.recipe.generator if data.recipe else (data.title, data.unedited.columns[0].digest)
    return source, data.where, ignoring_knots(scene.columns), scene.task
