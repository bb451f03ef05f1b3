"""Bias and variance against a hyperparameter, and error against the number of training rows."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.evaluation.validation import simplicity, tunable_with
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import sweep_values
from linviz.analysis.statistics.resampling import (
    BiasVariance,
    bias_variance,
    irreducible_error,
    known_truth,
    learning_curve,
)
from linviz.analysis.text.listing import Listing
from linviz.scene.sources import is_supervised
from linviz.views.axes import Axis
from linviz.views.data.other_fits import FRESH_X
from linviz.views.evaluation.error import error_axis, noise_floor, plotted, side_names
from linviz.views.marks import Line, Mark, Rule, Text
from linviz.views.parts.knobs import knob_axis, knob_line
from linviz.views.parts.tuning import over_options, swept
from linviz.views.view import Context, Frame, Layer, View, model_of, option, subject_of


def _decomposition(context: Context) -> BiasVariance:
    scene, parameter, recipe = context.scene, swept(context.scene), known_truth(context.scene)
    assert recipe is not None
    values = sweep_values(scene, parameter)
    values = values[::2] if len(values) > 50 else values
    return bias_variance(context.request.across(parameter), parameter.name, values, recipe, option(scene, FRESH_X))


def _decomposition_frame(context: Context) -> Frame:
    scene, parameter, parts = context.scene, swept(context.scene), _decomposition(context)
    total = parts.bias_squared + parts.variance + parts.noise
    top = 1.3 * max(total[-1 if simplicity(parameter) > 0 else 0], min(total.max(), 3 * total.min()))
    x = knob_axis(parameter, parts.values[0], parts.values[-1])
    key = subject_of(scene), scene.data.recipe, context.request.settings.without(parameter.name), x
    return Frame("Bias and variance", x, Axis("mean squared error", 0, top or 1.0), key)


def _decomposition_curves(context: Context) -> Iterator[Mark]:
    parts, y = _decomposition(context), context.viewport.y
    yield Rule(y=parts.noise, dashed=True, color="truth")
    yield from side_names(swept(context.scene))
    total = parts.bias_squared + parts.variance + parts.noise
    curves = (
        ("bias²", parts.bias_squared, "series3"),
        ("variance", parts.variance, "other"),
        ("sum", total, "validation"),
    )
    for name, values, color in curves:
        yield Line(parts.values, values, 2.5 if name == "sum" else 2.0, color=color)
        at, anchor, offset = int(np.nanargmin(np.abs(y.share(values) - 0.4))), (0.0, 0.0), (5, 0)
        if name == "sum":  # over the middle of its valley, clear of the steep sides
            valley = np.flatnonzero(values <= 1.5 * np.nanmin(values))
            at, anchor, offset = int(valley[len(valley) // 2]), (0.5, 1.0), (0, -6)
        yield Text(parts.values[at], values[at], name, anchor, offset, True, color=color)
    yield Text(1, parts.noise, "noise", (1, 1), (-3, 0), in_frame=(True, False), color="truth")


def _learning_frame(context: Context) -> Frame:
    scene, curve = context.scene, learning_curve(context.request, known_truth(context.scene))
    low, high = 0.9 * curve.sizes[0], 1.1 * max(curve.sizes[-1], fit(context.request).counts["train"])
    x = Axis("training rows", low, high, "log" if high > 8 * low else "integer")
    key = subject_of(scene), scene.data.recipe, context.model.name, x
    return Frame("Learning curve", x, error_axis(scene, curve.train, curve.held_out), key)


def _learning_curves(context: Context) -> Iterator[Mark]:
    scene, recipe = context.scene, known_truth(context.scene)
    curve, now = learning_curve(context.request, recipe), fit(context.request).counts["train"]
    yield Rule(x=now, color="fit")
    yield Text(now, 1, "now", (0, 0), (4, 1), in_frame=(False, True), color="fit")
    yield Line(curve.sizes, plotted(scene, curve.train), color="train", label="train")
    name = "fresh rows" if recipe else "held out"
    yield Line(curve.sizes, plotted(scene, curve.held_out), color="validation", label=name)
    yield Text(0, 1, "medians", (0, 0), (4, 1), in_frame=(True, True), color="muted")
    neighbors = context.model.neighbors
    if recipe and scene.task == "classification" and neighbors and context.request.settings[neighbors.size] == 1:
        bound = 2 * float(plotted(scene, irreducible_error(recipe)))
        yield Rule(y=bound, dashed=True, color="truth")
        yield Text(1, bound, "2 × Bayes error", (1, 1), (-3, 0), in_frame=(True, False), color="truth")


def _decomposition_listing(context: Context) -> Listing:
    parts = _decomposition(context)
    return Listing.of(
        (swept(context.scene).name, parts.values),
        ("squared bias", parts.bias_squared),
        ("variance", parts.variance),
        ("noise", np.full(len(parts.values), parts.noise)),
        ("sum", parts.bias_squared + parts.variance + parts.noise),
    )


def _learning_listing(context: Context) -> Listing:
    curve = learning_curve(context.request, known_truth(context.scene))
    name, power = ("RMSE", 0.5) if context.scene.task == "regression" else ("error rate", 1)
    errors = (f"median train {name}", curve.train**power), (f"median held-out {name}", curve.held_out**power)
    return Listing.of(("training rows", curve.sizes.astype(int)), *errors)


BIAS_VARIANCE_VIEW = View(
    "bias-variance",
    "Bias and variance",
    "Error on new data is bias² + variance + noise: a freer model trades the first for the second.",
    lambda scene: (
        scene.task == "regression" and bool(known_truth(scene)) and bool(tunable_with(model_of(scene), scene.columns))
    ),
    _decomposition_frame,
    (Layer(_decomposition_curves, cached=True), Layer(lambda context: knob_line(context, swept(context.scene)))),
    lambda scene: [*over_options(scene), FRESH_X],
    listing=_decomposition_listing,
)
LEARNING_CURVE_VIEW = View(
    "learning-curve",
    "Learning curve",
    "More training rows close the gap between training and held-out error, but cannot cure too simple a model.",
    lambda scene: is_supervised(scene.task),
    _learning_frame,
    (Layer(_learning_curves), Layer(lambda context: noise_floor(context.scene))),
    listing=_learning_listing,
)
