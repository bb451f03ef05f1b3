"""Each class's Gaussian as an ellipse in the data plot."""

from collections.abc import Iterator

from linviz.analysis.data.ellipses import COVERAGE, class_ellipses
from linviz.catalog.parameters import Parameter
from linviz.scene.scene import Scene
from linviz.scene.terms import is_first_degree
from linviz.views.marks import Line, Mark, Points
from linviz.views.parts.class_plane import plane_placer
from linviz.views.parts.framing import has_regions
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Layer, Overlay, model_of, option

ELLIPSES: Parameter[bool] = Parameter(
    "ellipses", "Ellipses", "switch", True, f"Each holds {COVERAGE:.0%} of the Gaussian that is fitted to its class."
)


def _suits(scene: Scene) -> bool:
    """Only without a basis expansion: with one, the terms are Gaussian but the plotted features are not."""
    return bool(model_of(scene).covariance) and has_regions(scene) and is_first_degree(scene)


def _ellipses(context: Context) -> Iterator[Mark]:
    if not option(context.scene, ELLIPSES):
        return
    yield Line([], [], 2.0, color="muted", label=f"{COVERAGE:.0%} of a class")
    is_pooled = context.model.covariance == "pooled"
    for label, mean, outline in class_ellipses(plane_placer(context), context.request.sample, is_pooled):
        color = slots_of(context)[label]
        yield Line(*Line.through(outline), 4.5, color="paper", alpha=0.7)  # to stand out among the points
        yield Line(*Line.through(outline), 2.2, color=color)
        yield Points(mean[:1], mean[1:], "+", 17, color=color)


OVERLAY = Overlay(50, _suits, Layer(_ellipses), lambda scene: [ELLIPSES])
