"""An iterative solver is a generator of steps: the fit is the last one, and the player shows them all."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices

Status: TypeAlias = Literal["running", "converged", "not-converged", "diverged", "separable"]


@dataclass(frozen=True, eq=False)
class Step:
    """The state of a solver. The first step is the starting point; only the last has a status other than running.

    `weights` has one entry per design column for regression, and one column per weight vector for a classifier.
    """

    weights: Array
    objective: float
    status: Status = "running"
    batch: Indices | None = None
    """The rows that a minibatch step looked at."""
    label: str = ""
    """What the step did, where steps differ in kind."""

    @property
    def infimum(self) -> float:
        """The bound that a final step approaches. A cross-entropy below log 2 separates the rows, so it tends to 0."""
        return 0.0 if self.status == "separable" and self.objective < math.log(2) else self.objective


def last(steps: Iterable[Step]) -> Step:
    """Run a solver to its end."""
    newest: deque[Step] = deque(maxlen=1)
    for step in steps:
        checkpoint()
        newest.append(step)
    return newest[0]
