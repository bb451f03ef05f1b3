"""The rows on the first two components, with an arrow for each column's loadings."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.embedding import on_components
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.data.unlabeled import loadings
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import number, percent
from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.models.pca import decomposition
from linviz.jobs.job import Job
from linviz.jobs.requests import expansion_of
from linviz.views.axes import Axis
from linviz.views.data.components import color_options, colored_points
from linviz.views.data.unlabeled import axes_of
from linviz.views.marks import Arrow, Line, Mark, Note, Rule, Text
from linviz.views.parts.captions import shortened
from linviz.views.parts.framing import picture_of
from linviz.views.parts.rows import in_sight, row_layers
from linviz.views.view import Context, Frame, Layer, View, subject_of

MOST_ARROWS = 15
LONGEST = 3.0
"""The longest arrow's length, in units of the root mean variance of the two components."""
DOMINANT = 0.95
"""Above this loading, PC1 is essentially a single column."""


def _placer(context: Context) -> Job:
    return Job(on_components, (context.request.sample, expansion_of(context.request.settings)))


def _stretch(context: Context) -> float:
    """Loadings are at most 1, so one round factor brings them all to the size of the cloud."""
    spread = np.sqrt(np.mean(axes_of(context).deviations ** 2))
    return float(f"{LONGEST * spread / np.linalg.norm(loadings(context.request).arrows[0]):.1g}")


def _frame(context: Context) -> Frame:
    scene, stretch, ratios = context.scene, _stretch(context), axes_of(context).ratios
    placed: RowPositions = _placer(context).result()
    seen, tips = in_sight(scene, placed.sets), 1.15 * stretch * loadings(context.request).arrows
    x = Axis.around(f"PC1, {percent(ratios[0])} of the variance", np.append(placed.x[seen], tips[:, 0]))
    y = Axis.around(f"PC2, {percent(ratios[1])}", np.append(placed.y[seen], tips[:, 1]))
    key = subject_of(scene), expansion_of(context.request.settings), scene.data.recipe, stretch
    return Frame("Rows and loadings", x, y, key, equal=True)


def _origin(context: Context) -> Iterator[Mark]:
    yield Rule(x=0.0, color="muted", alpha=0.5)
    yield Rule(y=0.0, color="muted", alpha=0.5)


def _arrows(context: Context) -> Iterator[Mark]:
    (names, arrows), stretch = loadings(context.request), _stretch(context)
    yield Line([], [], 2.5, color="fit", label=f"loadings × {number(stretch)}")
    for name, arrow in zip(names[:MOST_ARROWS], arrows, strict=False):
        if length := np.linalg.norm(arrow):
            (x, y), (right, up) = stretch * arrow, arrow / length
            anchor = (1 - right) / 2, (1 + up) / 2
            yield Arrow((0.0, 0.0), (x, y), 2.2, color="fit")
            yield Text(x, y, shortened(name, 20), anchor, (5 * right, -5 * up), True, color="fit")
    if len(names) > MOST_ARROWS:
        yield Note(f"The {MOST_ARROWS} longest of {len(names):,} arrows are shown.")
    if np.abs(arrows[:, 0]).max() > DOMINANT and not context.request.settings[OPTIONAL_STANDARDIZE]:
        widest = names[np.abs(arrows[:, 0]).argmax()]
        yield Note(f"PC1 is little more than “{widest}”, which varies most. If units differ, turn on Standardize.")


def _listing(context: Context) -> Listing:
    """The loadings on the components that are kept, and on the two that are drawn."""
    loadings(context.request)  # it refuses where there are none
    trained, count = training_for(context.request), max(len(fit(context.request).solution.weights), 2)
    directions = ((f"PC{index}", one) for index, one in enumerate(decomposition(trained.problem)[0][:count], 1))
    return Listing.of(("feature", trained.features.design_names()), *directions)


ROWS = row_layers(_placer, colored_points)
VIEW = View(
    "biplot",
    "Biplot",
    "Each arrow is a feature's share in the two components. Rows that lie far along it have much of that feature.",
    lambda scene: scene.task == "projection" and (len(scene.columns.features) > 1 or picture_of(scene) != "scores"),
    _frame,
    (Layer(_origin), ROWS.highlights, ROWS.points, Layer(_arrows), ROWS.names),  # arrows' labels take priority
    color_options,
    listing=_listing,
    listing_title="Loadings",
)
