"""Makes text safe to show. Only what people read passes through here: JSON, CSV and scripts keep users' text as is."""

import re

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""What a terminal would obey, or XML forbids."""
_DIRECTION_COMMAND = re.compile("[\u202a-\u202e\u2066-\u2069]")
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"

_LETTER = "\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
"""Unicode's blocks for the scripts that run from right to left."""
_WORD = f"[{_LETTER}][{_LETTER}0-9_\u0300-\u036f\u200c\u200d]*+"
_PHRASE = f"{_WORD}(?:(?:[-./'\" ]| [0-9]++ | - ){_WORD})*+"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTER}]")
_NAME = re.compile(f"(?<=“)[^“”\n]*+(?=”)|{_PHRASE}(?: ?\\({_PHRASE}\\))?")
"""Whatever is quoted, or else right-to-left words with what joins them in a name, and a unit in brackets."""


def without_control_characters(text: str) -> str:
    """Control characters become �, but for line breaks and tabs. This is enough for a user's text that stands alone."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", " "))


def displayed(text: str) -> str:
    """For text in which users' names may stand among our words and numbers. Applying it twice changes nothing.

    By Unicode's bidirectional algorithm (UAX #9), a Hebrew or Arabic name draws the signs and numbers after it into
    its own direction, so that 2 a − 3 b reads 2 b 3 − a. An isolate around each name keeps the direction inside it.
    """
    text = without_control_characters(text)
    if text.isascii():
        return text
    return _NAME.sub(_wrap_in_isolate, _DIRECTION_COMMAND.sub("", text))


def _wrap_in_isolate(name: re.Match[str]) -> str:
    return f"{_ISOLATE}{name[0]}{_END_ISOLATE}" if _RIGHT_TO_LEFT.search(name[0]) else name[0]
