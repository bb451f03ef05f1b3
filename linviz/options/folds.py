"""--folds and --score, which choose the cross-validation and its error measure."""

from collections.abc import Sequence

from linviz.analysis.evaluation.validation import Folds, Scoring
from linviz.base.notices import Refusal, option
from linviz.catalog import model_named
from linviz.catalog.common import SEED
from linviz.options.declared import Options
from linviz.scene.scene import Scene


def given_folds(folds: str | None, options: Options, scene: Scene) -> Folds:
    from linviz.views.parts.tuning import folds_of  # the views take too long to import for every fit

    if folds not in (None, "loo") and not (folds and folds.isdecimal() and len(folds) < 10 and int(folds) >= 2):
        raise Refusal(option("folds") + f" takes a whole number of at least 2, or loo, not “{folds}”.")
    count = None if folds is None else 0 if folds == "loo" else int(folds)
    return Folds(count, int(str(SEED.check(options.settings.get(SEED.name, folds_of(scene).seed)))))


def given_scoring(score: Scoring | None, scenes: Sequence[Scene]) -> Scoring | None:
    """The score that --score names, or else the scene's own, if any."""
    from linviz.views.parts.tuning import asked_scoring

    return score or asked_scoring(scenes[0], [model_named(scene.settings.model) for scene in scenes])
