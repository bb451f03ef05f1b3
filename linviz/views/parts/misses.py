"""The figure that judges a robust fit. The better such a fit ignores its outliers, the worse its RMSE."""

from linviz.analysis.fitting.fit import median_misses
from linviz.base.numbers import number
from linviz.views.view import Context


def median_miss_texts(context: Context) -> dict[str, str]:
    """For each set that may be seen; empty unless the model is a regression that weighs its rows."""
    if context.scene.task != "regression" or not context.model.row_weights or not (scores := context.scores):
        return {}
    medians = median_misses(context.source, context.request.sample)
    # All that an exact fit leaves is rounding.
    return {name: number(medians[name] if score.error else 0.0) for name, score in scores.items()}
