"""A click on a coefficient takes its term out of the model, as its tick does."""

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.core.design.bases import AdditiveBasis
from linviz.core.design.terms import Terms
from linviz.scene.scene import Scene
from linviz.scene.terms import terms_of, tick_terms
from linviz.views.view import Context

CLICK_REACH = 6.0
"""In pixels."""


def without_term_of(context: Context, column: int) -> Scene:
    """`column` is one of the design's. Generated points have no list in which to tick a term again, so theirs stay."""
    scene, result = context.scene, fit(context.request)
    basis, encoding = result.solution.features.basis, result.encoding
    column -= result.solution.features.expansion.has_ones
    if scene.data.recipe or column < 0:
        return scene
    if isinstance(basis, Terms):
        widths, parts = basis.widths, [column]
    else:
        levels = encoding.coded_levels
        widths = [len(levels[name]) if name in levels else 1 for name in scene.columns.features]
        parts = [basis.terms[column][0]] if isinstance(basis, AdditiveBasis) else list(basis.factors[column])
    owners = set(np.searchsorted(np.cumsum(widths), parts, side="right").tolist())
    return tick_terms(scene, [terms_of(scene)[owners.pop()]], False) if len(owners) == 1 else scene
