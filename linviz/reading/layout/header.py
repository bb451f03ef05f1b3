"""Find the column names among the titles, comments and rows of units at the top of a table."""

import re
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from linviz.base.notices import Refusal, option
from linviz.base.numbers import count_of
from linviz.reading.findings import Findings, first_of, quoted
from linviz.reading.layout.comments import chosen_header, commented_header, uncommented
from linviz.reading.layout.profile import Profile, is_value, looks_like_units, reach
from linviz.reading.layout.subheaders import is_lower_tier, joined_tiers, subheaders, survey_header
from linviz.reading.options import NO_HEADER, SPACES, WIDE_SPACES
from linviz.reading.source.records import DELIMITER_LINE, SURE_COMMENT, Cursor, Record, at_line, is_comment

RECORDS_SAMPLED = 120
"""Enough that the rows of data outnumber a long preamble."""
CELLS_JUDGED, FEWEST_RECORDS_JUDGED = 200_000, 5
"""A very wide table is judged by fewer rows, to be quick."""
YEAR = re.compile(r"(1[89]|20)\d\d")


@dataclass(frozen=True)
class HeaderLayout:
    profile: Profile
    header: Record | None
    names: list[str]
    """One for each column; empty where the header has none."""
    subheaders: list[Record]
    first_data_line: int


def find_header(text: str, delimiter: str, header_row: int | None, findings: Findings) -> HeaderLayout:
    records = _first_records(at_line(text, header_row or 1), delimiter)
    if header_row and (not records or records[0].line != header_row):
        raise Refusal(
            f"Line {header_row} is empty or past the end, so it cannot be the header. See " + option("header-row") + "."
        )
    if DELIMITER_LINE.match(text) and not header_row:
        records = [record for record in records if record.line > 1]
    if not records:
        raise Refusal("The file is empty: it has no data.")
    below = records[1:] if header_row else records
    profile = Profile.of([record for record in below if not record.text.startswith("#")] or below or records)
    rows = [record for record in below if not is_comment(record.cells, profile.width)]

    if header_row is None:
        header = _likeliest_header(records, rows, profile, delimiter, findings)
    else:
        header = None if header_row == NO_HEADER else chosen_header(records[0], profile, delimiter)
    if header:
        rows = [row for row in rows if row.line > header.line]
    elif header_row is None:
        rows = rows[next((index for index, row in enumerate(rows) if _may_be_data(row, profile)), 0) :]
    lower_tier = rows.pop(0) if header and rows and is_lower_tier(header, rows[0], profile) else None
    units = subheaders(header, rows, profile) if header else []
    rows = rows[len(units) :]
    if not rows:
        raise Refusal(
            "The file has no rows of data" + (f" below its header, {quoted(header.text)}." if header else ".")
        )

    if header_row is None:
        _report_choice(header, rows[0], profile, findings)
        above = [record for record in records if record.line < (header or rows[0]).line]
        _report_title(above, header, profile, findings)
    if units:
        findings.add(
            "units-skipped",
            f"Skipped {count_of(len(units), 'row')} of units, questions or further names below the header "
            f"{first_of(len(units), units[0].line, units[0].text)}. If the names are there, use "
            + option("header-row")
            + ".",
            review=not looks_like_units(units[0]) and not survey_header([header or units[0], *units]),
        )
    if header is None:
        return HeaderLayout(profile, None, [""] * profile.width, [], rows[0].line)
    named = header
    if lower_tier:
        findings.add("two-row-header", f"Took the names from lines {header.line} and {lower_tier.line} together.")
        named, units = header._replace(cells=joined_tiers(header, lower_tier)), [lower_tier, *units]
    return HeaderLayout(profile, header, _names(named, rows, profile, findings), units, [header, *units][-1].next_line)


def _likeliest_header(
    records: list[Record], rows: list[Record], profile: Profile, delimiter: str, findings: Findings
) -> Record | None:
    header = survey_header(rows) or _header_among(rows, profile, delimiter)
    if header is None:
        above = [record for record in records if not rows or record.line < rows[0].line]
        return commented_header(above, profile, delimiter, findings)
    place = rows.index(header)
    if place and is_lower_tier(rows[place - 1], header, profile):
        return rows[place - 1]
    # "#items,price" may start with a name. Between spaces or tabs, or among other comments, it does not.
    is_commented = delimiter.isspace() or any(record.text.startswith("#") for record in records if record != header)
    if is_commented and not any(cell.startswith("#") for cell in header.cells[1:]):
        return uncommented(header, delimiter)
    return header


def _first_records(cursor: Cursor, delimiter: str) -> list[Record]:
    records: list[Record] = []
    rows = cells = 0
    for record in cursor.records(delimiter):
        records.append(record)
        rows += not SURE_COMMENT.match(record.text)
        cells += len(record.cells)
        if rows >= RECORDS_SAMPLED or (cells >= CELLS_JUDGED and rows >= FEWEST_RECORDS_JUDGED):
            break
    return records


def _header_among(rows: list[Record], profile: Profile, delimiter: str) -> Record | None:
    """The best row with words where the data has numbers, among those above the first full row of data."""

    def is_wide_enough(row: Record) -> bool:
        if delimiter in (SPACES, WIDE_SPACES) and len(row.cells) > profile.width:
            return False
        if len(row.cells) < profile.reach:
            return len(row.cells) == profile.reach - 1 > 1
        return 2 * len(row.filled) >= profile.filled

    if not profile.value_columns:
        return next((row for row in rows if is_wide_enough(row) and 2 * len(row.filled) > profile.filled), None)
    best, follows_blank_line, next_line = None, False, 0
    # Only a full row ends the search, since details such as "Samples,40" can look like a sparse one.
    for row in takewhile(lambda row: not profile.is_typical(row) or len(row.filled) < profile.filled, rows):
        follows_blank_line, next_line = follows_blank_line or row.line > next_line, row.next_line
        if not is_wide_enough(row) or not profile.words(row):
            continue
        if best is None or _is_better(row, best, follows_blank_line, profile, delimiter):
            best, follows_blank_line = row, False
    rest = list(dropwhile(lambda row: not profile.is_typical(row), rows))
    if (best is None or len(best.filled) == 1) and len(rest) > 1 and _is_numbered_header(rest[0], rest[1:], profile):
        return rest[0]
    return best


def _is_better(later: Record, earlier: Record, follows_blank_line: bool, profile: Profile, delimiter: str) -> bool:
    """The row with more different names wins. In a tie the first does, unless it reads as a title or stands apart."""

    def score(row: Record) -> int:
        names = {
            cell
            for place, cell in enumerate(row.cells[: profile.width])
            if cell and not profile.is_value_at(place, cell)
        }
        omits_index = len(row.filled) > 1 and (not row.cells[0] or len(row.cells) < profile.reach)
        return len(names) + omits_index - (reach(row) > profile.width)

    if looks_like_units(later) and later.line == earlier.next_line and len(earlier.filled) > 1:
        return False
    if score(later) != score(earlier):
        return score(later) > score(earlier)
    if profile.values(later):
        return len(later.filled) > len(earlier.filled)
    is_prose = delimiter == SPACES or (", " in earlier.text and ", " not in later.text)
    return is_prose or follows_blank_line


def _is_numbered_header(row: Record, rest: list[Record], profile: Profile) -> bool:
    """Years above values that are not years, or the 0, 1, 2 that pandas gives to columns without names."""
    cells = [cell for cell in profile.value_cells(row) if cell]
    below = [cell for other in rest for cell in profile.value_cells(other)]
    if all(map(YEAR.fullmatch, cells)) and all(left < right for left, right in pairwise(cells)):
        return len(cells) > 1 and 2 * sum(bool(YEAR.fullmatch(cell)) for cell in below) < len(rest)
    is_count = row.filled == [str(number) for number in range(len(row.filled))]
    return is_count and (not row.cells[0] or (len(cells) > 2 and not any(map(str.isdigit, below))))


def _may_be_data(row: Record, profile: Profile) -> bool:
    return profile.is_typical(row) or (len(row.cells) == profile.width and not profile.words(row))


def _names(header: Record, rows: list[Record], profile: Profile, findings: Findings) -> list[str]:
    """A header that is one name short stands above row names, if the first cells all differ."""
    names = header.cells
    if len(names) < profile.reach:
        firsts = [row.cells[0] for row in rows]
        has_row_names = len(names) == profile.reach - 1 and len(set(firsts)) == len(firsts)
        is_sure = has_row_names and (firsts[:3] == ["1", "2", "3"] and header.text.startswith('"'))
        findings.add(
            "short-header",
            f"The header on line {header.line} has {count_of(len(names), 'name')} for {profile.reach} columns. "
            + (
                "The first column was taken for row names, as R writes them."
                if has_row_names
                else "The last have none."
            )
            + " If that is wrong, check "
            + option("delimiter")
            + " and "
            + option("header-row")
            + ".",
            review=not is_sure,
        )
        if has_row_names:
            names = ["", *names]
    return names + [""] * (profile.width - len(names))


def _report_choice(header: Record | None, first_row: Record, profile: Profile, findings: Findings) -> None:
    if header is None:
        findings.add(
            "no-header",
            f"Found no header, so line {first_row.line} ({quoted(first_row.text)}) is data and the columns are "
            "numbered. If it holds the names, use " + option("header-row", first_row.line) + ".",
            review=not all(map(is_value, first_row.filled)),
        )
    elif profile.values(header) >= max(profile.words(header), 1) and 2 * profile.values(header) >= len(header.filled):
        findings.add(
            "numeric-header",
            f"Line {header.line} ({quoted(header.text)}) was taken for the header although it holds numbers. "
            "If it is data, use " + option("header-row", "none") + ".",
            review=True,
        )


def _report_title(above: list[Record], header: Record | None, profile: Profile, findings: Findings) -> None:
    if above:
        prose = [record for record in above if not record.text.startswith("#")]
        findings.add(
            "title-skipped",
            f"Skipped {count_of(len(above), 'line')} above the table "
            f"{first_of(len(above), above[0].line, above[0].text)}. If the table starts elsewhere, use "
            + option("header-row")
            + ".",
            review=any(header is None or len(record.filled) >= max(profile.filled - 1, 2) for record in prose),
        )
