"""`@analysis` caches a pure function and lets it run in the worker. Its arguments are the cache key."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np

from linviz.base.notices import Refusal
from linviz.jobs.cache import Cache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
CACHE = Cache()
_functions: dict[Callable[..., object], Callable[..., object]] = {}


class Outcome(NamedTuple):
    """A result or a refusal's message. Both are cached."""

    result: object = None
    refusal: str | None = None


class Job(NamedTuple):
    analysis: Callable[..., object]
    arguments: tuple[Hashable, ...]

    def result(self) -> Any:
        """Run the analysis, or get its cached result. This lets one analysis take another as an argument."""
        return self.analysis(*self.arguments)

    def compute(self) -> Outcome:
        try:
            # A wild fit may overflow far from the data. What is drawn or reported is checked for that.
            with np.errstate(all="ignore"), CACHE.lending():
                outcome = Outcome(_functions[self.analysis](*self.arguments))
        except Refusal as refusal:
            outcome = Outcome(refusal=str(refusal))
        CACHE.put(self, outcome)
        return outcome


Scheduler: TypeAlias = Callable[[Job], Outcome]
_scheduler: ContextVar[Scheduler] = ContextVar("scheduler", default=Job.compute)


@contextmanager
def scheduled_by(scheduler: Scheduler) -> Iterator[None]:
    """Within this, analyses that are not cached go to `scheduler` rather than being computed on the spot."""
    token = _scheduler.set(scheduler)
    try:
        yield
    finally:
        _scheduler.reset(token)


def analysis(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a module-level function whose arguments are small, hashable and positional, and whose result pickles."""

    @wraps(function)
    def cached(*arguments: Hashable) -> object:
        job = Job(cached, arguments)
        outcome = cast(Outcome | None, CACHE.get(job)) or _scheduler.get()(job)
        if outcome.refusal is not None:
            raise Refusal(outcome.refusal)
        return outcome.result

    _functions[cached] = function
    return cast(Callable[Arguments, Result], cached)
