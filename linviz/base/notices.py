"""A `Notice` accompanies an answer; a `Refusal` replaces it."""

from typing import NamedTuple


class Notice(NamedTuple):
    """Something that the user should know about an answer. The code is stable; the message is a sentence."""

    code: str
    message: str


class Refusal(ValueError):
    """There is no answer for this input. The message names the cause and, where there is one, the remedy."""
