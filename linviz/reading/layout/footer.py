"""Find where the data ends, above any totals and notes."""

import re

from linviz.base.notices import option
from linviz.base.numbers import count_of
from linviz.reading.findings import Findings, first_of
from linviz.reading.layout.profile import Profile, is_word
from linviz.reading.layout.totals import AVERAGE_WORD, TOTAL_WORD
from linviz.reading.source.records import Cursor, Record, at_line, is_comment, record_of

TOTAL = re.compile(rf"{TOTAL_WORD}:?", re.IGNORECASE)
AVERAGE = re.compile(rf"({AVERAGE_WORD}|median):?", re.IGNORECASE)
STATISTIC = re.compile(r"(min|minimum|max|maximum|count|std|stdev|sd|variance):?", re.IGNORECASE)
MAX_FOOTER_LINES = 40
MOST_CHARACTERS_JUDGED = 100_000
"""A very wide table gets only its last three lines judged."""


def find_end(body: Cursor, delimiter: str, profile: Profile, last_row: int | None, findings: Findings) -> Cursor:
    """A cursor at the line after the last row of data."""
    text = body.text
    if last_row is not None:
        return at_line(text, last_row + 1)
    tail = _tail(body, delimiter)
    footer: list[Record] = []
    # The earliest of these lines is never taken, so the first row of data stays.
    while len(tail) > 1 and _is_footer(tail[-1][1], tail[-2][1], body, tail[-1][0], profile):
        footer.insert(0, tail.pop()[1])
    last_position, last = tail[-1] if tail else (len(text), Record(body.line, [], ""))
    if footer:
        findings.add(
            "footer-skipped",
            f"Skipped {count_of(len(footer), 'line')} of totals or notes below the table "
            f"{first_of(len(footer), footer[0].line, footer[0].text)}. To keep more, use "
            + option("last-row", footer[-1].line)
            + ".",
            review=any(profile.values(record) for record in footer),
        )
    return Cursor(text, text.find("\n", last_position) + 1 or len(text), last.line + 1)


def _tail(body: Cursor, delimiter: str) -> list[tuple[int, Record]]:
    """The last lines that are not blank, each with its position."""
    text, end = body.text, len(body.text)
    line = body.line + text.count("\n", body.position)
    tail: list[tuple[int, Record]] = []
    while (
        end > body.position
        and len(tail) < MAX_FOOTER_LINES
        and (len(tail) < 3 or len(text) - end < MOST_CHARACTERS_JUDGED)
    ):
        start = text.rfind("\n", 0, end) + 1
        if text[start:end].count('"') % 2:
            # Part of a cell that spans lines, which cannot be judged alone.
            return [(start, Record(line, [], "")), *tail]
        is_blank = not text[start:end].strip(f"{delimiter}\r")  # A sheet may end in a million of these.
        if not is_blank and (record := record_of(line, text[start:end], delimiter)).cells:
            tail.insert(0, (start, record))
        end, line = start - 1, line - 1
    return tail


def _is_footer(record: Record, before: Record, body: Cursor, position: int, profile: Profile) -> bool:
    """Whether the last line that is left is a comment, a summary or a note, and no row of data."""
    label = record.filled[0]
    if is_comment(record.cells, profile.width) or label.startswith("```"):
        return True
    if not profile.value_columns:
        return False
    is_apart = record.line > before.line + 1
    if TOTAL.fullmatch(label):
        return True
    # "Max" may as well be a person, and "Average" one of a column's labels.
    follows_summary = any(kind.fullmatch(cell) for kind in (TOTAL, AVERAGE, STATISTIC) for cell in before.filled[:1])
    if AVERAGE.fullmatch(label) or (STATISTIC.fullmatch(label) and (is_apart or follows_summary)):
        return body.text.find(label, body.position, position) < 0
    if profile.values(record):
        return len(record.cells) != profile.width and profile.words(record) > profile.values(record)
    is_alone = len(record.filled) == 1 < profile.width
    is_sentence = ":" in label or len(label.split()) > 3
    is_note = is_alone and (is_sentence or (label == record.cells[0] and 0 in profile.value_columns))
    has_words = any(map(is_word, record.filled))
    return has_words and (is_apart or is_note or len(record.cells) != profile.width)
