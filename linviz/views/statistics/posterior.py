"""Ridge as a Gaussian prior: prior, likelihood and posterior over two weights, and lines drawn from the posterior."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.statistics.posterior import DRAWS, Marginals, drawn_curves, drawn_weights, marginals, noise_level
from linviz.base.numbers import number
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.formulas.columns import target_column
from linviz.scene.points import transformed
from linviz.scene.scene import Scene
from linviz.views.axes import round_step
from linviz.views.marks import Area, Line, Mark, Points, Rule, Text
from linviz.views.parts.diagnostics import stepped_axis
from linviz.views.parts.framing import picture_of, slice_of
from linviz.views.view import Context, Frame, Layer, Overlay, View, model_of, option, subject_of
from linviz.views.weights.weight_choice import chosen_pair, pair_options

SIGMA: Parameter[float] = Parameter(
    "sigma",
    "Noise σ",
    "linear",
    0.0,
    "The SD of the noise, in the target's units. At 0 it is estimated from the residuals.",
    high=1e100,
    symbol="σ",
    zero="estimated",
)
LINES: Parameter[bool] = Parameter(
    "posterior-lines",
    "Posterior draws",
    "switch",
    False,
    "Each is a fit that the prior and the points leave plausible. Add points, and they close in.",
)
COVERAGES = (0.95, 0.5)
COLORS = ("series0", "ink", "fit")
FARTHEST = 8.0
"""The axes include the prior and the likelihood only up to this multiple of the posterior's extent."""


def _is_gaussian(scene: Scene) -> bool:
    """Whether the model has squared loss and a squared penalty."""
    model = model_of(scene)
    return bool(model.normal_equations and model.penalty)


def _sigma_option(scene: Scene) -> Parameter[float]:
    column = target_column(scene.columns, scene.data.unedited)
    target = transformed(scene.columns, column.name, column.values)
    known = target[np.isfinite(target)]
    return replace(SIGMA, slider=(0.0, round_step(float(known.std() if len(known) else 0) or 1.0)))


def _beliefs(context: Context) -> Marginals:
    return marginals(context.request.exact, chosen_pair(context), option(context.scene, SIGMA))


def _frame(context: Context) -> Frame:
    request, pair, found = context.request.exact, chosen_pair(context), _beliefs(context)
    sigma, center = noise_level(request, option(context.scene, SIGMA)), found.posterior.mean
    own = found.posterior.outline(0.999, np.inf)
    # A free intercept has no prior at 0 to show. Its axis goes by σ, which stays put while the posterior shrinks.
    anchors = np.where(pair.penalized, 0.0, center + sigma / 2 * np.array([[-1], [1]]))
    seen = np.vstack([own, anchors])
    reach = np.ptp(seen, axis=0)
    for other in (found.prior, found.likelihood):
        outline = other.outline(COVERAGES[0], 1e3 * float(reach.max()))
        fits = (np.abs(outline - center) < FARTHEST * reach).all(axis=0)
        seen = np.vstack([seen, np.where(fits, outline, center)])
    x, y = (
        replace(stepped_axis(f"β of {name}", values), quantity=name)
        for name, values in zip(pair.names, seen.T, strict=True)
    )
    x = replace(x, label=f"{x.label} (standardized)") if request.settings[STANDARDIZE] else x
    return Frame(f"Posterior at σ = {number(sigma)}", x, y, (subject_of(context.scene), x, y))


def _ellipses(context: Context) -> Iterator[Mark]:
    found, far = _beliefs(context), 10 * float(np.abs(context.viewport.limits).max())
    yield Rule(x=0, color="faint")
    yield Rule(y=0, color="faint")
    for name, gaussian, color in zip(Marginals._fields, found, COLORS, strict=True):
        if np.isinf(gaussian.deviations).all():
            yield Line([], [], 2.0, color=color, label=f"{name}: flat")
            continue
        for share, width, label in zip(COVERAGES, (2.0, 1.0), (name, ""), strict=True):
            outline = gaussian.outline(share, far)
            yield Area(*outline.T, color=color, alpha=0.04 if color == "ink" else 0.1)
            yield Line(*Line.through(outline), width, color=color, label=label)
    if (others := chosen_pair(context).others) > 1 and context.request.settings[LAMBDA]:
        yield Text(0, 1, f"{others:,} others averaged over", (0, 0), (6, 3), in_frame=(True, True), color="muted")


def _draws(context: Context) -> Iterator[Mark]:
    x, y = drawn_weights(context.request.exact, option(context.scene, SIGMA))[list(chosen_pair(context).columns)]
    yield Points(x, y, size=4, color="fit", alpha=0.7)


def _peaks(context: Context) -> Iterator[Mark]:
    found = _beliefs(context)
    peaks = (found.likelihood, "least squares", "ink", 1), (found.posterior, "ridge", "fit", 0)
    for gaussian, name, color, up in peaks:
        if np.isfinite(gaussian.deviations).all():
            x, y = gaussian.mean
            yield Points([x], [y], "star", 16, color=color)
            yield Text(x, y, f"peak: {name}", (0, up), (12, 6 - 12 * up), True, color=color, boxed=True)


def _lines_option(scene: Scene) -> Parameter[bool]:
    """The option for posterior draws, which is on by default while the posterior view is shown."""
    return replace(LINES, default="posterior" in scene.display.views)


def _line_options(scene: Scene) -> list[Parameter[Value]]:
    needs_sigma = option(scene, _lines_option(scene)) and "posterior" not in scene.display.views
    return [_lines_option(scene), *([_sigma_option(scene)] if needs_sigma else [])]


def _lines(context: Context) -> Iterator[Mark]:
    scene, axis = context.scene, context.viewport.x
    if option(scene, _lines_option(scene)):
        x, curves = drawn_curves(context.request.exact, option(scene, SIGMA), slice_of(context), axis.low, axis.high)
        yield Line(*Line.per_column(x, curves), 1.0, color="fit", alpha=0.3, label=f"{DRAWS} from the posterior")


LISTED_WITH = "weights"
VIEW = View(
    "posterior",
    "Posterior",
    "Ridge's penalty is a normal prior on the weights. Times the likelihood it gives the posterior, whose peak is "
    "the fit. The ellipses hold 50% and 95%.",
    _is_gaussian,
    _frame,
    (Layer(_ellipses), Layer(_draws), Layer(_peaks)),
    lambda scene: [_sigma_option(scene), *pair_options(scene)],
)
OVERLAY = Overlay(
    110, lambda scene: _is_gaussian(scene) and picture_of(scene) == "curve", Layer(_lines), _line_options, True
)
