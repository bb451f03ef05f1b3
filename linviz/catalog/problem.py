"""The rows that a model is fitted to, and the shapes of the functions that a model is made of."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar, cast

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.parameters import Settings
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.steps import Step

Result = TypeVar("Result")

Predictor: TypeAlias = Callable[[Matrix], Array]
"""From design rows to outputs. It crosses between processes, so it must pickle.

Regression gives one prediction a row. Classification and clustering give a score per class or cluster, whose first
arg max is the answer; a row of -inf means no answer. Projection gives the coordinates along the components.
"""


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows as a solver sees them: at least one row, all finite, possibly no column."""

    design: Matrix
    """Expanded and scaled, with a column of ones first if the model has an intercept."""
    target: Vector
    """For classification, each row's index into `classes`. Zeros where there is no target."""
    free_intercept: bool = False
    """Whether the first column is that of ones and escapes the penalty."""
    classes: tuple[str, ...] = ()
    """In order. There are at least two, and each has a row."""
    start: Array | None = None
    """Weights that the solver starts from, where the user has placed them."""
    memo: dict[Hashable, object] = field(default_factory=dict)

    @property
    def labels(self) -> Indices:
        return self.target.astype(np.intp)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Work that does not depend on the knob, such as an SVD, is done once for these rows."""
        if key not in self.memo:
            self.memo[key] = compute()
        return cast(Result, self.memo[key])


OfProblem: TypeAlias = Callable[[Problem, Settings], Result]
AtWeights: TypeAlias = Callable[[Problem, Settings, Array], Result]
Solver: TypeAlias = OfProblem[Iterator[Step]]
Check: TypeAlias = Callable[[Problem, Settings, Step], list[Notice]]
"""What there is to say about a solver's final step."""
Sweep: TypeAlias = Callable[[Problem, Settings, Sequence[float], Matrix], Array]
"""The outputs at some design rows for each value of a setting, stacked along a new first axis."""


def capped_k(k: int, used: int, limit: str) -> list[Notice]:
    """Says so if there are too few of `limit` for the k that was asked for."""
    message = f"k = {k} is more than the number of {limit}, so k = {used} is used."
    return [Notice("k-capped", message)] if used < k else []


def no_weights(problem: Problem, settings: Settings) -> Iterator[Step]:
    """The solver of a model that answers from the rows themselves."""
    yield Step(np.empty(0), 0.0, "converged")
