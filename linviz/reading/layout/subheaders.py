"""The rows between the names and the data: units, a survey's questions, and the second tier of a header."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

from linviz.reading.layout.profile import RULE, Profile, is_word, looks_like_units, reach
from linviz.reading.source.records import Record

IMPORT_ID = '{"ImportId"'
"""How Qualtrics starts each cell of the last of its three header rows."""
ANSWER_TYPE = re.compile(r"(Open-Ended )?Response")
"""What SurveyMonkey writes under a question that has one column."""


def survey_header(rows: list[Record]) -> Record | None:
    """The names of a Qualtrics export, above its questions and import ids."""
    ids = next((index for index, row in enumerate(rows) if _holds_import_ids(row)), None)
    return rows[max(ids - 2, 0)] if ids else None


def subheaders(header: Record, rows: list[Record], profile: Profile) -> list[Record]:
    """The rows of units or questions between the header and the data."""
    count = next((index + 1 for index, row in enumerate(rows[:2]) if _holds_import_ids(row)), 0)
    while count < len(rows) and _is_subheader(rows[count], header, profile):
        count += 1
    return rows[:count]


def is_lower_tier(upper: Record, lower: Record, profile: Profile) -> bool:
    """Whether two rows name the columns only together: headings that span columns, and a name for each below them."""
    if lower.line != upper.next_line or len(upper.filled) < 2 or not reach(upper) <= profile.width == len(lower.cells):
        return False
    if profile.values(lower) or looks_like_units(lower) or upper.text.startswith("#"):
        return False
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))[: profile.reach]
    has_lone_name = any(above and below in ("", above) for above, below in pairs)  # merged down, it is in both rows
    needs_upper = has_lone_name or len(set(lower.filled)) < len(lower.filled)
    has_span = any(below and not above for above, below in pairs[1:])
    return needs_upper and has_span and all(map(any, pairs[1:])) and all(map(is_word, lower.filled))


def joined_tiers(upper: Record, lower: Record) -> list[str]:
    """A heading names its column. Under one that spans several, each has its own name, with the heading if need be."""
    cells = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    uses = Counter(lower.filled)
    names, heading = [], ""
    for (above, below), (next_above, next_below) in pairwise([*cells, ("", "")]):
        heading = above or heading
        is_spanned = not above or (next_below and not next_above)
        if not below or not is_spanned or ANSWER_TYPE.fullmatch(below):
            names.append(above)
        else:
            names.append(below if uses[below] == 1 else f"{heading} {below}".strip())
    return names


def _questions(cells: list[str]) -> int:
    return sum(cell.endswith("?") and is_word(cell) for cell in cells)


def _holds_import_ids(row: Record) -> bool:
    return row.filled[0].startswith(IMPORT_ID)


def _is_subheader(row: Record, header: Record, profile: Profile) -> bool:
    if all(cell == "-" or RULE.fullmatch(cell) for cell in row.filled):
        return True
    if profile.values(row):
        return False
    if _holds_questions(row, header, profile):
        return True
    words = profile.words(row)
    # One word among the numbers may be a first row with an odd cell.
    return bool(words) and (looks_like_units(row) or words >= max(2, len(profile.value_columns) - 1))


def _holds_questions(row: Record, header: Record, profile: Profile) -> bool:
    """Most of a survey's answers may be words, so that its second row has few numbers to stand out from."""
    respells = any(cell != name == cell.replace(" ", "") for name, cell in zip(header.cells, row.cells, strict=False))
    asks = _questions(profile.value_cells(row)) > 0 or (profile.words(row) > 0 and _questions(row.cells) > 1)
    answer_types = sum(bool(ANSWER_TYPE.fullmatch(cell)) for cell in row.cells)
    return respells or asks or (answer_types > 0 and not row.cells[0])
