"""Each basis function times its weight, under the curve that they add up to."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.contributions import weighted_terms
from linviz.analysis.weights.term_colors import TERM_COLORS, term_colors
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.scene.scene import Scene
from linviz.views.marks import Line, Mark, Readout, Rule, Text
from linviz.views.parts.captions import shortened
from linviz.views.parts.framing import picture_of, slice_of
from linviz.views.parts.groups import grouping_feature
from linviz.views.view import Context, Layer, Overlay, model_of, option

TERMS: Parameter[bool] = Parameter(
    "terms",
    "Basis functions",
    "switch",
    False,
    "Each term times its weight. With the intercept they add up to the curve.",
)
MOST_NAMED = 12
EDGE = 0.06
"""The share of the plot, at each side, that is too near the edge for a name."""


def _suits(scene: Scene) -> bool:
    model = model_of(scene)
    is_sum = model.is_linear_regression or model.landmarks
    return bool(is_sum) and picture_of(scene) == "curve" and not grouping_feature(scene)


def _terms(context: Context) -> Iterator[Mark]:
    if not option(context.scene, TERMS):
        return
    across, up = context.viewport.x, context.viewport.y
    found = weighted_terms(context.source, context.request, slice_of(context), across.low, across.high)
    x, features = found.x, context.source.result().features
    if context.model.landmarks:
        colors = np.array([f"term{index % TERM_COLORS}" for index in found.indices])
    else:
        colors = np.array(term_colors(context.request.sample, features.expansion))
        colors = colors[features.expansion.has_ones + found.indices]
    is_few = len(colors) <= MOST_NAMED
    names = features.design_names()[features.expansion.has_ones :] if is_few and not context.model.landmarks else []
    zero = 0.0 if up.low < 0 < up.high else up.at_share(0.5)  # else most terms would be out of sight
    curves = zero + found.curves
    yield Rule(y=zero, color="muted", dashed=True, label="0 of the terms" if zero else "")
    for color in dict.fromkeys(colors.tolist()):
        yield Line(*Line.per_column(x, curves[:, colors == color]), 1.5 if is_few else 1.0, color=color)
    in_sight = (np.abs(up.share(curves) - 0.5) < 0.5 - EDGE) & (np.abs(across.share(x) - 0.5) < 0.5 - EDGE)[:, None]
    peaks = np.where(in_sight, np.abs(found.curves), -1).argmax(axis=0)
    for column, (index, at) in enumerate(zip(found.indices, peaks, strict=True)):
        if names and in_sight[at, column]:
            yield Text(x[at], curves[at, column], shortened(names[index], 18), bold=True, color=str(colors[column]))
    if not context.hides_numbers:
        yield Readout(color="paper", label=f"intercept {number(found.intercept)}, terms up to ±{number(found.largest)}")


OVERLAY = Overlay(5, _suits, Layer(_terms), lambda scene: [TERMS], behind=True)
