"""A `Notice` accompanies an answer; a `Refusal` replaces it."""

import shlex
import sys
from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

Advised: TypeAlias = bool | int | str | tuple[str, str] | None
"""The value that a message suggests for an option, if any. A pair is a column and what to give it."""


class Message(str):
    """Text that names options. It reads with the command line's flags, and `spelled` gives it in other words.

    Join it with `+`, which keeps the options; an f-string would keep only the text.
    """

    parts: tuple[str | tuple[str, Advised], ...]

    @classmethod
    def of(cls, *parts: str | tuple[str, Advised]) -> Self:
        message = cls("".join(part if isinstance(part, str) else _as_flag(*part) for part in parts))
        message.parts = parts
        return message

    def __add__(self, other: str) -> Self:
        return self.of(self, other)

    def __radd__(self, other: str) -> Self:
        return self.of(other, self)


def option(name: str, value: Advised = None) -> Message:
    return Message.of((name, value))


def spelled(text: str, spell: Callable[[str, Advised], str]) -> str:
    if not isinstance(text, Message):
        return text
    return "".join(spelled(part, spell) if isinstance(part, str) else spell(*part) for part in text.parts)


def _as_flag(name: str, value: Advised) -> str:
    """Ready to be pasted into this system's shell."""
    if value is None or value is True:
        return f"--{name}"
    word = "=".join(value) if isinstance(value, tuple) else str(value)
    if sys.platform == "win32" and shlex.quote(word) != word:  # cmd takes double quotes only
        return f'--{name} "' + word.replace('"', '""') + '"'
    return f"--{name} {shlex.quote(word)}"


class Notice(NamedTuple):
    """Something that the user should know about an answer. The code is stable; the message is a sentence."""

    code: str
    message: str


class Refusal(ValueError):
    """There is no answer for this input. The message names the cause and, where there is one, the remedy."""

    def __str__(self) -> str:
        """The message itself, so that a `Message` keeps its options."""
        return self.args[0] if self.args else ""
