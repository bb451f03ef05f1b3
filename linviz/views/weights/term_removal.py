"""Removes a term from the model when its coefficient is clicked."""

from linviz.analysis.fitting.fit import fit
from linviz.scene.scene import Scene
from linviz.scene.terms import terms_of, tick_terms
from linviz.views.view import Context

CLICK_REACH = 6.0


def without_term_of(context: Context, column: int) -> Scene:
    """`column` is one of the design's. Generated points have no list in which to tick a term again, so theirs stay."""
    scene, result = context.scene, fit(context.request)
    column -= result.solution.features.expansion.has_ones
    if scene.data.recipe or column < 0 or (term := result.encoding.term_of(result.solution.features, column)) is None:
        return scene
    return tick_terms(scene, [terms_of(scene)[term]], False)
