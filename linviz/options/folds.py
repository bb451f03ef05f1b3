"""--folds, which says what is held out to judge a model."""

from linviz.analysis.evaluation.validation import Folds
from linviz.catalog.common import SEED
from linviz.core.notices import Refusal
from linviz.scene.scene import Scene


def given_folds(folds: str | None, seed: str | None, scene: Scene) -> Folds:
    from linviz.views.parts.tuning import folds_of  # the views take too long to import for every fit

    if folds not in (None, "loo") and not (folds and folds.isdecimal() and len(folds) < 10 and int(folds) >= 2):
        raise Refusal(f"--folds takes a whole number of at least 2, or loo, not “{folds}”.")
    count = None if folds is None else 0 if folds == "loo" else int(folds)
    return Folds(count, folds_of(scene).seed if seed is None else int(str(SEED.check(seed))))
