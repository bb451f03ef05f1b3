"""Checkpoints, at which a long computation can be cancelled or report its progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Pacer: TypeAlias = Callable[[float, float | None], None]
"""Called with the work ahead and, if known, the share done. It stops the computation by raising."""

_pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def checkpoint(work: float = 0.0, done: float | None = None) -> None:
    """Call between steps, and before any single step of `work` that may be large.

    A unit of work is about a nanosecond: one multiply-add inside a factorization, or one element of an array pass.
    """
    if pacer := _pacer.get():
        pacer(work, done)


def require_worker() -> None:
    """Move the calling analysis to the worker process, for a step such as a slow import that would stall the window."""
    checkpoint(float("inf"))


def counted(items: Sequence[Item]) -> Iterator[Item]:
    """Iterate with a checkpoint before each item that reports the share done. For the outermost loop only."""
    for index, item in enumerate(items):
        checkpoint(done=index / len(items))
        yield item


@contextmanager
def paced(pacer: Pacer | None) -> Iterator[None]:
    token = _pacer.set(pacer)
    try:
        yield
    finally:
        _pacer.reset(token)
