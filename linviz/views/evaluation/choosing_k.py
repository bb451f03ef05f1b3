"""How many clusters or components to keep: the elbow curve, and the variance explained."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.unlabeled import components, elbow
from linviz.analysis.fitting.ranges import knob_range, sweep_values
from linviz.analysis.fitting.training import Solution
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.base.numbers import number, percent
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.views.axes import Axis
from linviz.views.marks import Boxes, Line, Mark, Points, Text
from linviz.views.parts.knobs import knob_line
from linviz.views.view import Context, Frame, Layer, View, subject_of

MOST_DOTS = 30


def _knob(context: Context) -> Parameter[Value]:
    assert context.model.knob is not None
    return context.model.knob


def _beside(context: Context, x: float, y: float, text: str, *, above: bool) -> Text:
    side = 1 if context.viewport.x.share(x) < 0.6 else -1
    return Text(x, y, text, (0.5 - side / 2, float(above)), (9 * side, -4 if above else 4), True, color="fit")


def _elbow(context: Context) -> tuple[Vector, Vector]:
    """The objective for each k from automatic starts, so that hand-placed centers can be compared with it."""
    counts = tuple(map(int, sweep_values(context.scene, _knob(context))))
    request = replace(context.request.across(_knob(context)), start=())
    return np.array(counts, dtype=float), elbow(request, counts, bool(context.rough))


def _elbow_frame(context: Context) -> Frame:
    counts, objectives = _elbow(context)
    x = Axis("clusters k", 0.5, counts[-1] + 0.5, "integer")
    key = subject_of(context.scene), context.scene.data.recipe, context.request.across(_knob(context)).settings, x
    return Frame("Elbow curve", x, Axis("Σ distance²", 0, 1.15 * objectives.max() or 1.0), key)


def _elbow_curve(context: Context) -> Iterator[Mark]:
    counts, objectives = _elbow(context)
    yield Line(counts, objectives, dashed=bool(context.rough), color="train")
    yield Points(counts, objectives, size=7, color="train")


def _current_objective(context: Context) -> Iterator[Mark]:
    solution: Solution = context.source.result()
    count, objective = len(solution.weights), solution.step.objective
    yield Points([count], [objective], size=12, color="fit")
    text = number(objective) + (" from your centers" if context.scene.start else "")
    yield _beside(context, count, objective, text, above=True)


def _ratios(context: Context) -> Vector:
    found = components(context.request)
    if not found.variances.any():
        raise Refusal("All training points are in one place, so there is no variance to explain. Add another.")
    return found.ratios


def _variance_frame(context: Context) -> Frame:
    count = min(len(_ratios(context)), knob_range(context.scene, _knob(context))[1])
    y = Axis("variance, %", 0, 106, ticks=tuple((share, str(share)) for share in (0, 25, 50, 75, 100)))
    return Frame("Variance explained", Axis("components k", 0.4, count + 0.6, "integer"), y)


def _variance_bars(context: Context) -> Iterator[Mark]:
    shares, kept = 100 * _ratios(context), len(context.source.result().weights)
    shares = shares[: max(int(context.viewport.x.high), kept)]
    counts, total = np.arange(1.0, len(shares) + 1), shares.cumsum()
    for part, color, label in ((slice(kept), "fit", "each"), (slice(kept, None), "muted", "")):
        yield Boxes(counts[part] - 0.38, counts[part] + 0.38, 0, shares[part], color=color, alpha=0.45, label=label)
    yield Line(counts, total, color="train", label="cumulative")
    if len(counts) <= MOST_DOTS:
        yield Points(counts, total, size=7, color="train")
    yield Points([kept], [total[kept - 1]], size=12, color="fit")
    yield _beside(context, kept, total[kept - 1], f"{percent(total[kept - 1] / 100)} kept", above=False)


def _elbow_listing(context: Context) -> Listing:
    counts, objectives = _elbow(context)
    return Listing.of(("k", counts.astype(int)), ("sum of squared distances", objectives))


def _variance_listing(context: Context) -> Listing:
    shares = _ratios(context)
    return Listing.of(
        ("component", np.arange(len(shares)) + 1),
        ("variance", components(context.request).variances),
        ("share", shares),
        ("cumulative share", shares.cumsum()),
    )


_KNOB_LINE = Layer(lambda context: knob_line(context, _knob(context)))
ELBOW_VIEW = View(
    "elbow",
    "Elbow curve",
    "More clusters always fit better. A good k lies at the elbow, where one more stops gaining much.",
    lambda scene: scene.task == "clustering",
    _elbow_frame,
    (Layer(_elbow_curve, cached=True), _KNOB_LINE, Layer(_current_objective)),
    rough_forms=1,
    listing=_elbow_listing,
)
VARIANCE_VIEW = View(
    "variance",
    "Variance explained",
    "Each bar is the share of the variance along one component; the curve adds them up.",
    lambda scene: scene.task == "projection",
    _variance_frame,
    (_KNOB_LINE, Layer(_variance_bars)),
    listing=_variance_listing,
)
