"""The margin lines, where a class's score exceeds every other by the margin."""

import numpy as np

from linviz.analysis.data.planes import ScorePlane
from linviz.analysis.data.regions import outputs_on
from linviz.analysis.data.slices import Slice, contour_lines, grid_over
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix
from linviz.jobs.job import Job, analysis
from linviz.scene.tables.generators import Limits


@analysis
def margin_lines(
    source: Job, at: Slice | ScorePlane, limits: Limits, aspect: float, margin: float
) -> dict[int, Matrix]:
    """Polylines by label index. A training row beyond its class's line has zero hinge loss."""
    solution: Solution = source.result()
    x, y = grid_over(limits, aspect)
    scores = np.asfortranarray(outputs_on(solution, at, x.ravel(), y.ravel()))
    lines = {}
    for index in np.unique(scores.argmax(axis=1)):
        checkpoint(4.0 * scores.size)
        lead = scores[:, index] - np.delete(scores, index, axis=1).max(axis=1)
        lines[int(solution.label_indices[index])] = contour_lines(x, y, lead.reshape(x.shape), margin)
    return lines
