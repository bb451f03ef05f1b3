"""The coefficient path's x axis, and the conversion between it and λ."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linviz.analysis.fitting.ranges import sweep_values, thinned
from linviz.analysis.weights.path import Curves, lambda_of, path_curves, path_freedom
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Array, Vector
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.parts.knobs import knob_axis
from linviz.views.view import Context, model_of, option

PATH_AXIS: Parameter[str] = Parameter(
    "path-axis",
    "Horizontal axis",
    "choice",
    "auto",
    "A λ means something else to each penalty, so paths that stand side by side are drawn against the weights' size.",
    choices=(
        ("auto", "Automatic: λ, or the size when comparing"),
        ("lambda", "Penalty λ"),
        ("size", "Size of the weights"),
        ("freedom", "Degrees of freedom"),
    ),
    on_axis=True,
)
EXTREME = 5
"""Standardized weights beyond this multiple of their usual size call for a logarithmic axis."""
ROOM = 0.015
"""The margin at each end, as a fraction of the range."""


class Trace(NamedTuple):
    """The curves, and where each of their λ lies on the horizontal axis."""

    curves: Curves
    kind: str
    places: Vector

    def place_of(self, lambdas: ArrayLike) -> Array:
        if self.kind == "lambda":
            return np.asarray(lambdas)
        return np.asarray(np.interp(np.asarray(lambdas), self.curves.lambdas, self.places))

    def lambda_at(self, place: float) -> float:
        """The smallest λ that reaches this x. Beyond the least penalized end of the path it is 0."""
        if self.kind == "lambda":
            return place
        places, rows = np.unique(np.minimum.accumulate(self.places), return_index=True)
        return float(np.interp(place, places, self.curves.lambdas[rows], right=0.0))

    def values_at(self, place: float) -> Vector:
        lambdas, values = self.curves.lambdas, self.curves.values
        row, share = divmod(float(np.interp(self.lambda_at(place), lambdas, np.arange(len(lambdas)))), 1)
        return np.asarray((1 - share) * values[int(row)] + share * values[min(int(row) + 1, len(lambdas) - 1)])


def axis_option(scene: Scene) -> Parameter[str]:
    path = model_of(scene).path
    return PATH_AXIS if path and path.freedom else replace(PATH_AXIS, choices=PATH_AXIS.choices[:-1])


def trace_of(context: Context) -> Trace:
    grid = sweep_values(context.scene, lambda_of(context.request))
    asked = context.request.at_any_threshold.across(LAMBDA), thinned(grid) if context.rough else grid
    curves, kind = path_curves(*asked), option(context.scene, axis_option(context.scene))
    if kind == "freedom":
        return Trace(curves, kind, path_freedom(*asked))
    if kind == "size" or (kind == "auto" and context.whole):
        return Trace(curves, "size", curves.sizes / (curves.sizes.max() or 1))
    return Trace(curves, "lambda", curves.lambdas)


def has_extreme_weights(context: Context, curves: Curves) -> bool:
    return context.request.settings[STANDARDIZE] and np.abs(curves.values).max() > EXTREME * curves.usual_size > 0


def horizontal_axis(context: Context, trace: Trace) -> Axis:
    curves, places = trace.curves, trace.places
    if trace.kind == "lambda":
        # Each penalty has its own unit of λ. One range for two would leave much of both plots empty.
        unit = context.model.formula(context.request.settings, 0)
        return replace(knob_axis(LAMBDA, places[0], places[-1]), quantity=unit)
    if trace.kind == "freedom":
        return Axis.around("degrees of freedom", places, ROOM, trace.kind)
    axis = Axis("relative size of the weights", -ROOM, 1 + ROOM, quantity="size")
    if not has_extreme_weights(context, curves):
        return axis
    threshold = 10.0 ** math.floor(math.log10(curves.usual_size / curves.sizes.max()))
    return replace(axis, label=f"{axis.label}, log", low=-threshold / 8, high=1.1, scale="symlog", threshold=threshold)
