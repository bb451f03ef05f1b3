"""Says which classes a likelihood without a penalty drives apart."""

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.problem import Problem
from linviz.core.arrays import Matrix

SEPARATED_MARGIN = 5.0
"""In log-odds. Where Newton's method stops, separated rows lead by more; rows on a boundary lead by about 0."""
MAX_NAMED = 4


def separation_notice(problem: Problem, scores: Matrix) -> Notice:
    """From the scores at which Newton's method stopped. Two classes are apart if each row of either prefers its own."""
    by_class = [scores[problem.labels == own] for own in range(len(problem.classes))]
    leads = np.array([(rows[:, [own]] - rows).min(axis=0) for own, rows in enumerate(by_class)])
    apart = np.minimum(leads, leads.T) > SEPARATED_MARGIN
    names = [f"“{name}”" for name in problem.classes]
    alone = [name for name, row in zip(names, apart, strict=True) if row.sum() == len(names) - 1]
    pairs = [f"{names[first]} from {names[second]}" for first, second in np.argwhere(np.triu(apart))]
    if len(alone) == len(names):
        what = "The classes are separable"
    elif alone:
        what = f"{_listed(alone)} {'is' if len(alone) == 1 else 'are each'} separable from the rest, which overlap"
    elif pairs:
        what = f"Some classes are separable ({_listed(pairs)}) while others overlap"
    else:
        what = "Some rows are separable from another class, though the rest overlap or lie on the boundary"
    return Notice("separable", f"{what}, so at λ = 0 the weights grow without end. Any λ above 0 has an optimum.")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
