"""A long export as a generator, so that the window can draw, and cancel it, between its pictures."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

from linviz.worker.scheduler import Pending

T = TypeVar("T")
Gradual: TypeAlias = Generator[bool, None, T]
"""Yields True when it can go on at once, and False when it waits for the worker."""


def when_ready(make: Callable[..., T], *arguments: object) -> Gradual[T]:
    while True:
        try:
            made = make(*arguments)
        except Pending:
            yield False
        else:
            yield True
            return made


def finish(work: Gradual[None]) -> None:
    """For a command, which computes whatever it needs itself."""
    for _ in work:
        pass
