"""Find column names that were written in a # comment, as numpy, gnuplot and many instruments write them."""

import re

from linviz.base.notices import option
from linviz.reading.findings import Findings, quoted
from linviz.reading.layout.profile import Profile, is_word, looks_like_units
from linviz.reading.options import SPACES, WIDE_SPACES
from linviz.reading.source.records import Record, record_of

COMMENT_SIGN = re.compile(r"^#+\s*(?=[^\s,;|])(?!of\b)(?:(?:columns|fields|variables):\s*)?", re.IGNORECASE)
"""Not the sign of a column that is called “#” or “# of rooms”."""
PROSE = re.compile(r": |[.:]$|\b(the|of|by|in|from|for|and|with|on|at|is|are|data|my|this)\b", re.IGNORECASE)
COMMENTS_JUDGED = 10
"""The names stand near the data; further up, a line with as many words is a coincidence."""


def commented_header(above: list[Record], profile: Profile, delimiter: str, findings: Findings) -> Record | None:
    """The comment nearest to the data that has a name for each column, and is neither prose nor a row of units."""
    nearest = [record for record in reversed(above) if any(map(str.isalnum, record.text))][:COMMENTS_JUDGED]
    splits = [(separator, uncommented(record, separator)) for separator in _separators(delimiter) for record in nearest]
    splits += [(delimiter, record) for record in nearest[:1] if record.cells[0] == "#" and delimiter != SPACES]
    fitting = [(mark, split) for mark, split in splits if len(split.cells) == profile.width and profile.words(split)]

    def is_usual(separator: str, split: Record) -> bool:
        return separator == delimiter and split.line == nearest[0].line

    found = [pair for pair in fitting if _is_only_names(*pair)] + [pair for pair in fitting if is_usual(*pair)]
    if not found:
        return None
    separator, header = next((pair for pair in found if not looks_like_units(pair[1])), found[0])
    if not is_usual(separator, header):
        findings.add(
            "commented-header",
            f"Took the names from the comment on line {header.line} ({quoted(header.text)}). "
            "If they are none, use " + option("header-row", "none") + ".",
        )
    return header


def chosen_header(record: Record, profile: Profile, delimiter: str) -> Record:
    """Split the header line that the user chose. A comment may use another delimiter than the rows."""
    if not record.text.startswith("#"):
        return record
    splits = [uncommented(record, separator) for separator in _separators(delimiter)]
    return next(
        (split for split in [*splits, record] if len(split.cells) == profile.width), uncommented(record, delimiter)
    )


def uncommented(record: Record, delimiter: str) -> Record:
    if not record.text.startswith("#"):
        return record
    return record_of(record.line, COMMENT_SIGN.sub("", record.text), delimiter)


def _separators(delimiter: str) -> list[str]:
    """Spaces come last, since they would split "x, y" too, and leave the comma in a name."""
    return sorted(dict.fromkeys([delimiter, "\t", ",", ";", "|", WIDE_SPACES, SPACES]), key=lambda mark: mark == SPACES)


def _is_only_names(separator: str, header: Record) -> bool:
    # Between single spaces a sentence has cells too; elsewhere a name may well be "rate of flow".
    is_prose = PROSE.search(header.text) if separator == SPACES else ": " in header.cells[0]
    return all(map(is_word, header.cells)) and not is_prose
