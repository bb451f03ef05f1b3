"""The small frozen requests that analyses take in place of a whole scene."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from linviz.catalog import model_named, resolve
from linviz.catalog.common import BASIS, DEGREE, DESCENT_SOLVERS, INTERCEPT, SOLVER, STANDARDIZE
from linviz.catalog.model import Model, Task
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.design.features import Expansion
from linviz.scene.exclusion import kept_table
from linviz.scene.formulas.columns import unused_settings, with_categories
from linviz.scene.scene import Columns, Dealing, Frozen, Pin, Placed, Scene
from linviz.scene.standardizing import settings_in_force
from linviz.scene.tables.table import Table


class Sample(Frozen, frozen=True):
    """The table and the columns that a task uses, without the model."""

    table: Table
    columns: Columns
    task: Task
    through_origin: bool = False
    """Whether the model has no intercept to stand for the first level of a text feature."""
    dealing: Dealing = Dealing()


class FitRequest(Frozen, frozen=True):
    table: Table
    columns: Columns
    settings: Settings
    start: Placed = ()
    dealing: Dealing = Dealing()

    @staticmethod
    def of(scene: Scene, pin: Pin | None = None) -> "FitRequest":
        table = _with_current_split(scene.data.table, pin.table) if pin else kept_table(scene.data)
        pin = pin or Pin(table, scene.columns, scene.settings, scene.start)
        columns = replace(pin.columns, label=None) if pin.columns.label else pin.columns
        settings = resolve(settings_in_force(pin.settings, scene.data, pin.columns).without(*unused_settings(columns)))
        # Moving a start that the solver ignores must recompute nothing.
        iteration = model_named(settings.model).iteration
        start = pin.start if iteration and iteration.takes_start(settings) else ()
        return FitRequest(with_categories(columns, table), columns, settings, start, scene.data.dealing)

    @property
    def model(self) -> Model:
        return model_named(self.settings.model)

    @property
    def through_origin(self) -> bool:
        return (INTERCEPT.name, "none") in self.settings.pairs

    @property
    def sample(self) -> Sample:
        return Sample(self.table, self.columns, self.model.task, self.through_origin, self.dealing)

    @property
    def exact(self) -> "FitRequest":
        """The same problem for a solver that reaches the minimum, which descent may not."""
        return self.setting(SOLVER, SOLVER.default) if self.settings[SOLVER] in DESCENT_SOLVERS else self

    @property
    def at_any_threshold(self) -> "FitRequest":
        """The request without its threshold, so that dragging the threshold recomputes no weights or scores."""
        threshold = self.model.threshold
        return replace(self, settings=_without(self.settings, threshold.parameter.name)) if threshold else self

    def setting(self, parameter: Parameter[Value], value: Value) -> "FitRequest":
        return replace(self, settings=resolve(self.settings.set(parameter, value)))

    def across(self, parameter: Parameter[Value]) -> "FitRequest":
        """The request for an analysis over all values of one setting, so that turning it recomputes nothing."""
        return replace(self, settings=_without(self.settings, parameter.name), start=())


@lru_cache(maxsize=4)
def _with_current_split(now: Table, pinned: Table) -> Table:
    """A pin's rows follow the current split, so that it is never scored on a row that it was fitted to."""
    _, here, there = np.intersect1d(pinned.ids.values, now.ids.values, assume_unique=True, return_indices=True)
    sets = pinned.sets.values.copy()
    sets[here] = now.sets.values[there]
    return pinned.with_sets(sets)


@lru_cache(maxsize=16)
def _without(settings: Settings, name: str) -> Settings:
    return resolve(settings.without(name))


def expansion_of(settings: Settings) -> Expansion:
    """The design that resolved settings ask for. With no intercept setting, only a linear model has an intercept."""
    held = dict(settings.pairs)
    has_intercept = INTERCEPT.name in held or model_named(settings.model).linear
    intercept = settings[INTERCEPT] if has_intercept else None
    return Expansion(settings[BASIS], settings[DEGREE], bool(held.get(STANDARDIZE.name)), intercept)


def parameter_of(model: Model, name: str) -> Parameter[Value] | None:
    return next((parameter for parameter in model.parameters if parameter.name == name), None)
