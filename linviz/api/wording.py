"""Messages are written for the command line. Here their flags become the keywords that Python takes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from linviz.base.notices import Refusal
from linviz.reading.findings import unquoted

FLAG = re.compile(
    r"""“[^”]*” | (?:The\ columns\ are|The\ rule|called)\ .*  # the user's own text, with quotes and without
    | (?<!\S)--kind\ (?P<assignment>(?P<quote>['"]).*?=(?:number|text|date)(?P=quote)|\S+=(?:number|text|date))
    | (?<!\S)--(?P<name>[a-z][a-z0-9-]*)
      (?:\ (?P<value>\d+|[Nn]one|NA|point|comma|day-first|month-first|year-first|free|penalized)\b)?""",
    re.VERBOSE,
)


def keyword_for(flag: str) -> str:
    return "lam" if flag == "lambda" else flag.replace("-", "_")


def in_keywords(message: str) -> str:
    return FLAG.sub(_reworded, message)


@contextmanager
def refusing_in_keywords() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (in_keywords(str(refusal)),)
        raise


def _reworded(match: re.Match[str]) -> str:
    if match["assignment"]:
        column, _, kind = unquoted(match["assignment"]).rpartition("=")
        return f"`kind={ {column: kind} }`"
    if not match["name"]:
        return match[0]
    keyword, value = keyword_for(match["name"]), match["value"]
    if keyword == "keep_codes":
        return "`keep_codes=True`"
    return f"`{keyword}={value if value.isdecimal() else repr(value)}`" if value else f"`{keyword}`"
