"""Collect what the user should be told about how a table was read."""

from collections import Counter
from dataclasses import dataclass, field

from linviz.base.notices import Notice
from linviz.base.numbers import count_of

MOST_PER_CODE = 10


@dataclass
class Findings:
    needs_review: bool = False
    _notices: list[Notice] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)

    def add(self, code: str, message: str, *, review: bool = False) -> None:
        self.needs_review |= review
        self._counts[code] += 1
        if self._counts[code] <= MOST_PER_CODE:
            self._notices.append(Notice(code, message))

    def extend(self, other: "Findings") -> None:
        """Add the findings of `other`, which must have no notice code in common with these."""
        self.needs_review |= other.needs_review
        self._notices += other._notices
        self._counts += other._counts

    def notices(self) -> tuple[Notice, ...]:
        """A wide table can have the same fault in thousands of columns, so only the first few are spelled out."""
        rest = [
            Notice(code, f"Likewise ({code}) for {count_of(count - MOST_PER_CODE, 'more column')}.")
            for code, count in self._counts.items()
            if count > MOST_PER_CODE
        ]
        return (*self._notices, *rest)


def quoted(text: str) -> str:
    text = " ".join(text[:200].split())
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def first_of(count: int, line: int, text: str) -> str:
    """Where to look, as the end of a sentence that has given the count."""
    return f"({on_line(count, line)}: {quoted(text)})"


def on_line(count: int, line: int) -> str:
    return f"first on line {line}" if count > 1 else f"on line {line}"
