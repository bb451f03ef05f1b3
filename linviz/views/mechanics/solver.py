"""The objective against the solver's step."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.playback import recording
from linviz.analysis.mechanics.majorants import ALONG, along_steps
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of, number
from linviz.catalog.common import DESCENT_SOLVERS, SOLVER, STEP_SIZE
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.core.descent import MAX_STEPS
from linviz.core.steps import Status
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Line, Mark, Note, Points, Rule, Text
from linviz.views.view import Context, Frame, Layer, Variant, View, model_of, option

COMPARE: Parameter[bool] = Parameter(
    "compare-solvers", "Compare solvers", "switch", False, "Every solver of this model, from the same start."
)
EXCESS: Parameter[bool] = Parameter(
    "excess",
    "Distance to the minimum",
    "switch",
    False,
    "The objective less its minimum, on a log scale: a straight line gains digits steadily, and Newton doubles them.",
)
MAJORANTS: Parameter[bool] = Parameter(
    "step-majorants", "Majorants", "switch", False, "The first steps of IRLS, each to the bottom of its own parabola."
)
COLORS = {"auto": "series0", "newton": "series0", "irls": "series1", "gd": "series2", "sgd": "series3"}
SHORT_NAMES = {"gd": "Descent", "sgd": "SGD"}
MOST_DOTS = 60
"""A run with more steps is drawn without dots, on a logarithmic step axis."""
SMALLEST_EXCESS = 1e-14
"""Relative to the objective. A smaller distance to the minimum is rounding error."""
ENDINGS: dict[Status, str] = {
    "converged": "converged in",
    "not-converged": "not converged after",
    "separable": "separable, no minimum; stopped after",
}


class Run(NamedTuple):
    name: str
    request: FitRequest
    color: str
    heights: Vector
    status: Status


def _solvers(scene: Scene) -> dict[str, str]:
    parameter = parameter_of(model_of(scene), SOLVER.name)
    return {name: SHORT_NAMES.get(name, title) for name, title in parameter.choices} if parameter else {}


def _has_several_solvers(scene: Scene) -> bool:
    return len(_solvers(scene)) > 2


def _runs(context: Context) -> list[Run]:
    """The chosen solver first, unless it is a closed form; then those that it is compared with."""
    scene, own, titles = context.scene, context.request, _solvers(context.scene)
    requests = {titles.get(own.settings[SOLVER], ""): (own, "fit")}
    if option(scene, COMPARE) and _has_several_solvers(scene):
        for name, title in titles.items():
            other_request = FitRequest.of(replace(scene, settings=scene.settings.set(SOLVER, name)))
            requests.setdefault(title, (other_request, COLORS[name]))
    runs: list[Run] = []
    for name, (request, color) in requests.items():
        try:
            result = fit(request)
        except Refusal:
            if request is own:
                raise
            continue
        if not request.model.is_iterative(request.settings):
            continue
        run = Run(name, request, color, result.trace, result.solution.step.status)
        same = next((index for index, other in enumerate(runs) if np.array_equal(other.heights, run.heights)), None)
        if same is None:
            runs.append(run)
        elif runs[same].request.settings[SOLVER] == SOLVER.default:
            # Auto stands for one of the named solvers.
            runs[same] = runs[same]._replace(name=name)
    if option(scene, EXCESS) and runs:
        least = min(_minimum(context), *(run.heights.min() for run in runs))
        floor = SMALLEST_EXCESS * (least or runs[0].heights[0] or 1.0)
        return [run._replace(heights=np.maximum(run.heights - least, floor)) for run in runs]
    return runs


def _minimum(context: Context) -> float:
    return fit(context.request.exact).solution.step.infimum


def _frame(context: Context) -> Frame:
    runs, title = _runs(context), "Objective by step"
    if not runs:
        return Frame(title)
    steps = max(max(len(run.heights) for run in runs) - 1, 1)
    x = Axis("step", -0.04 * steps, 1.04 * steps, "integer")
    if steps > MOST_DOTS:
        x = Axis("step", -0.25, 1.3 * steps, "symlog")
    is_excess = option(context.scene, EXCESS)
    heights = np.concatenate([run.heights for run in runs])
    if not is_excess and _minimum(context):
        heights = np.append(heights, _minimum(context))
    low, high = float(heights.min()), float(heights.max())
    if len(runs) > 1:
        # One run that diverges must not flatten the others.
        high = min(high, 100 * max(run.heights[0] for run in runs))
    label = "above the minimum" if is_excess else "objective"
    quantity = EXCESS.name if is_excess else ""
    if low > 0 and (is_excess or high > 50 * low):
        room = max((high / low) ** 0.08, 1.5)
        return Frame(title, x, Axis(label, low / room, high * room, "log", quantity=quantity))
    return Frame(title, x, Axis.around(label, [low, high], 0.1, quantity))


def _curves(context: Context) -> Iterator[Mark]:
    runs = _runs(context)
    if not runs:
        hint = "Choose a solver to watch, or compare them all."
        least = number(_minimum(context), 4)
        yield Note(f"This fit has a closed form: one solve reaches the minimum, {least}. {hint}", central=True)
        return
    is_exact = not context.model.is_iterative(context.request.settings)
    if not option(context.scene, EXCESS):
        yield Rule(y=_minimum(context), dashed=True, color="fit" if is_exact else "muted")
        if is_exact:
            yield Line([], [], 1.0, True, color="fit", label="closed form")
    for run in reversed(runs):
        steps, is_own = np.arange(len(run.heights), dtype=float), run.request is context.request
        label = run.name if len(runs) > 1 or not is_own else ""
        yield Line(steps, run.heights, 2.5 if is_own else 1.6, color=run.color, label=label)
        if len(steps) <= MOST_DOTS + 1:
            yield Points(steps, run.heights, size=6, color=run.color)
    yield from _half_steps(context, runs[0])


def _half_steps(context: Context, run: Run) -> Iterator[Mark]:
    """Mark the two alternating steps of k-means with different symbols."""
    if context.scene.task == "clustering" and len(run.heights) <= MOST_DOTS + 1:
        labels = np.array([step.label for step in recording(run.request).steps[: len(run.heights)]])
        for index, label in enumerate(filter(None, dict.fromkeys(labels.tolist()))):
            at = np.flatnonzero(labels == label)
            yield Points(at.astype(float), run.heights[at], "s" if index % 2 else "o", color="fit", label=label)


def _status_notes(context: Context) -> Iterator[Mark]:
    try:
        runs = _runs(context)
    except Refusal:
        return  # the curves' layer says why
    if len(runs) == 1 and runs[0].status != "diverged":
        steps, status = len(runs[0].heights) - 1, runs[0].status
        # SGD never comes to rest: it stops when its steps are used up.
        is_used_up = status == "converged" and runs[0].request.settings[SOLVER] == "sgd" and steps == MAX_STEPS
        text = f"{'near the minimum after' if is_used_up else ENDINGS[status]} {count_of(steps, 'step')}"
        yield Text(1, 1, text, (1, 0), (-6, 4), in_frame=(True, True), color="muted")
    for run in runs:
        if run.status == "diverged" and run.request.settings[SOLVER] in DESCENT_SOLVERS:
            size = run.request.settings[STEP_SIZE]
            named = f"step size {number(size)}" if size else "the default step size"
            yield Note(f"{run.name} diverges at {named}.")


def _player(context: Context) -> Iterator[Mark]:
    if context.step is None or not (runs := _runs(context)) or runs[0].request is not context.request:
        return
    played = recording(context.request)
    index = played.clamped(context.step)
    step, height = played.numbers[index], float(runs[0].heights[played.numbers[index]])
    yield Rule(x=step, color="accent")
    yield Points([step], [height], size=12, color="accent")
    side = 1 if context.viewport.x.share(step) < 0.7 else -1
    text = number(played.steps[index].objective, 4)
    yield Text(step, height, text, (0.5 - side / 2, 1), (8 * side, -6), True, color="accent")


def _majorants_frame(context: Context) -> Frame:
    objective, _ = along_steps(context.request)
    if not objective.size:
        raise Refusal("IRLS starts at the minimum here, so it takes no step.")
    x = Axis("step", -0.1, objective.shape[1] + 0.6, "integer")
    return Frame("Objective along the first steps", x, Axis.around("objective", objective[ALONG <= 1], 0.1))


def _majorants(context: Context) -> Iterator[Mark]:
    objective, majorants = along_steps(context.request)
    steps, is_taken = np.arange(objective.shape[1], dtype=float), ALONG <= 1
    x = ALONG[:, None] + steps
    yield Line(x[is_taken].T.ravel(), objective[is_taken].T.ravel(), 3.0, color="fit", label="objective")
    for step in range(len(steps) if context.step is None else min(context.step + 1, len(steps))):
        bottom, reached = majorants[is_taken, step][-1], objective[is_taken, step][-1]
        yield Line(x[:, step], majorants[:, step], 2.0, True, color="accent", label="" if step else "sum of majorants")
        yield Line([step + 1, step + 1], [bottom, reached], 1.5, color="muted")
        yield Points([step + 1], [bottom], size=9, color="accent")
        yield Points([step, step + 1], [objective[0, step], reached], size=10, color="fit")


def _is_reweighted(scene: Scene) -> bool:
    return bool(model_of(scene).residual_loss and model_of(scene).row_weights)


def _listing(context: Context) -> Listing:
    if not (runs := _runs(context)):
        raise Refusal("This fit has a closed form, so there are no steps to list.")
    name = "objective less its minimum" if option(context.scene, EXCESS) else "objective"
    rows = [(run.name or context.model.title, *step) for run in runs for step in enumerate(run.heights.tolist())]
    return Listing(("solver", "step", name), rows)


VIEW = View(
    "solver",
    "Solver steps",
    "A solver lowers the objective step by step: Newton needs a few costly steps, descent many cheap ones.",
    lambda scene: bool(_solvers(scene)) or model_of(scene).is_iterative(scene.settings),
    _frame,
    (Layer(_curves, cached=True), Layer(_status_notes), Layer(_player, transient=True)),
    lambda scene: [COMPARE, EXCESS] if _has_several_solvers(scene) else [EXCESS],
    listing=_listing,
).with_variant(Variant(MAJORANTS, _majorants_frame, (Layer(_majorants),), _is_reweighted))
