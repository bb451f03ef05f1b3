"""Gradient descent and minibatch SGD, for any objective that is a sum over rows."""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices
from linviz.core.steps import Status, Step

MAX_STEPS = 3000
GRADIENT_TOLERANCE = 1e-7
"""A gradient below this share of that at zero weights is flat: further steps would move nothing that is drawn."""
BLOW_UP = 1e8
"""How many times its starting value the objective may reach before the run is given up."""
WORSE_THAN_START = 1.05
"""A run that ends this many times above its start diverged. Less may be the noise of minibatches."""
SETTLED = 1e-6
"""The share of the objective that the second half of a steady run may still gain."""
SETTLED_IN_NOISE = 1e-2
"""The same with minibatches or kinks, where the objective jitters to the end."""
VANISHED = 1e-9
"""Of the starting objective. A run toward a minimum of 0 keeps gaining large shares of what is left."""
LATE_SHARE = 0.1
"""The most of its whole gain that a settled run makes in its second half."""


def descend(
    objective: Callable[[Array], float],
    gradient: Callable[[Array, Indices | None], Array],
    start: Array,
    *,
    rows: int,
    curvature: float,
    step_size: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    smooth: bool = True,
) -> Iterator[Step]:
    """Minimize `objective` by steps w ← w − η·gradient(w, batch).

    `gradient(w, None)` is the full gradient, and `gradient(w, batch)` its unbiased estimate from those rows.
    `curvature` bounds the Hessian's norm and sets the default η. On a smooth objective, full steps keep one size.
    With minibatches or kinks the gradient does not vanish at the minimum, so η falls in a straight line to 0.
    See Bottou, Curtis and Nocedal (2018), "Optimization Methods for Large-Scale Machine Learning".
    """
    noisy = batch_size is not None and batch_size < rows
    if step_size is None:
        # A minibatch's estimate can have a larger curvature than the full objective, the more so with more columns.
        sharpening = 1 + min(rows, len(start)) / batch_size if batch_size and noisy else 1
        step_size = 1 / (curvature * sharpening) if curvature > 0 else 1.0
    steady = smooth and not noisy
    batches = _batches(rows, batch_size, seed) if batch_size else repeat(None)
    origin = np.zeros_like(start)
    flat = GRADIENT_TOLERANCE * np.abs(gradient(origin, None)).max(initial=0.0)
    step = Step(start, objective(start))
    ceiling = BLOW_UP * max(step.objective, objective(origin))
    history = [step.objective]
    status: Status | None = None
    for count, batch in zip(range(MAX_STEPS), batches, strict=False):
        checkpoint(rows * start.size)
        with np.errstate(over="ignore", invalid="ignore"):
            slope = gradient(step.weights, batch)
            decay = 1 if steady else 1 - count / MAX_STEPS
            weights = step.weights - step_size * decay * slope
            value = objective(weights)
        if not noisy and np.abs(slope).max(initial=0.0) <= flat:
            status = "converged"
            break
        if not (np.isfinite(value) and np.isfinite(weights).all()):
            status = "diverged"
            break
        yield step
        step = Step(weights, value, batch=batch)
        history.append(value)
        if value > ceiling:
            status = "diverged"
            break
    yield Step(step.weights, step.objective, status or _final_status(history, steady), step.batch)


def _batches(rows: int, size: int, seed: int) -> Iterator[Indices]:
    """Pass after pass over the shuffled rows. A short last batch would be noisier than the rest, and is left out."""
    random = np.random.default_rng(seed)
    size = min(size, rows)
    while True:
        yield from random.permutation(rows)[: rows - rows % size].reshape(-1, size)


def _final_status(history: list[float], steady: bool) -> Status:
    """Judge a run that used all its steps by what its second half still gained."""
    first, final = history[0], history[-1]
    if final > WORSE_THAN_START * first:
        return "diverged"
    late_gain = min(history[: len(history) // 2]) - final
    tolerance = (SETTLED if steady else SETTLED_IN_NOISE) * final + VANISHED * first
    # A tiny step size gains little in either half, which is slow progress and not convergence.
    settled = late_gain <= min(tolerance, LATE_SHARE * max(first - final, 0.0))
    return "converged" if settled and final <= min(history) + 2 * tolerance else "not-converged"
