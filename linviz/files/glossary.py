"""The manual's glossary, read so that the window can explain its words and search for them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from linviz.files.manual import anchor_of, page_text

PAGE = "glossary.md"
LONGEST_SYMBOL = 2
"""A name this short must match in case too: F is not f."""
WORD_PART = r"[^\W⁰¹²³⁴-⁹]"
"""A word character other than a superscript, so that z² contains the word z."""


class Definition(NamedTuple):
    title: str
    paragraph: str
    other_names: tuple[str, ...]
    view: str = ""
    """The view that shows the thing, if there is one."""
    switch: str = ""
    """The option of that view that must be on."""

    @property
    def link(self) -> str:
        return f"{PAGE}#{anchor_of(self.title)}"


class Mention(NamedTuple):
    """A word of the glossary, and its place in a text."""

    start: int
    end: int
    definition: Definition


@cache
def glossary() -> tuple[Definition, ...]:
    return tuple(map(_definition, page_text(PAGE).split("\n## ")[1:]))


def _definition(section: str) -> Definition:
    title, paragraph, *rest = (" ".join(part.split()) for part in section.split("\n\n"))
    names, _, places = "".join(rest).partition("*See:*")
    names = names.removeprefix("*Also:*").strip(" ·")
    return Definition(title, paragraph, tuple(names.split(", ") if names else ()), *re.findall("`(.+?)`", places))


@cache
def _names() -> tuple[re.Pattern[str], list[Definition]]:
    """A group for each name, the longest first so that “log loss” wins over “loss”; and each group's definition."""
    named = [(name, one) for one in glossary() for name in (one.title, *one.other_names)]
    named.sort(key=lambda pair: -len(pair[0]))
    spelled = (r"\s".join(map(re.escape, name.split())) for name, _ in named)
    groups = "|".join(f"((?i:{one}))" if len(one) > LONGEST_SYMBOL else f"({one})" for one in spelled)
    return re.compile(f"(?<!{WORD_PART})(?<!['’])(?:{groups})(?!{WORD_PART})"), [one for _, one in named]


def mentions(text: str, own_names: Iterable[str] = ()) -> Iterator[Mention]:
    """Find the glossary's words in a text, except within `own_names`: the user's columns and classes."""
    own = [found.span() for name in own_names if name in text for found in re.finditer(re.escape(name), text)]
    pattern, definitions = _names()
    for found in pattern.finditer(text):
        if found.lastindex and not any(start <= found.start() and found.end() <= end for start, end in own):
            yield Mention(*found.span(), definitions[found.lastindex - 1])
