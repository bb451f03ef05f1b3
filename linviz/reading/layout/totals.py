"""Find rows of totals inside a table. Their labels select the candidates, and the sums confirm them."""

import re
import string

import numpy as np

from linviz.base.notices import option
from linviz.base.numbers import count_of
from linviz.core.arrays import Indices, Mask, Matrix, Vector
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings, first_of
from linviz.reading.layout.subtotals import SUM_TOLERANCE, outline_totals
from linviz.scene.tables.table import Column

TOTAL_WORDS = (
    *("total", "totals", "totale", "totaal", "totalt", "sum", "summe", "somme", "suma", "summa"),
    *("gesamt", "insgesamt", "ergebnis", "razem", "итог", "итого", "всего", "合计", "小计", "总计", "合計", "小計"),
)
AVERAGE_WORDS = ("mean", "average", "avg", "mittelwert", "durchschnitt", "moyenne", "promedio")
TOTAL_WORD = rf"(?:(?:grand|sub|sous|zwischen|gesamt|teil)[- ]?)?(?:{'|'.join(TOTAL_WORDS)})"
AVERAGE_WORD = rf"(?:{'|'.join(AVERAGE_WORDS)})"
NAMES_A_TOTAL = re.compile(rf"\b{TOTAL_WORD}\b|^all$", re.IGNORECASE)
NAMES_AN_AVERAGE = re.compile(rf"\b{AVERAGE_WORD}\b", re.IGNORECASE)
ENDS_IN_TOTAL = re.compile(rf"\b{TOTAL_WORD}\W*$", re.IGNORECASE)
"""Unlike “Total Recall”, “North Total” is worth a word even if it does not add up."""
SURELY_A_TOTAL = re.compile(r"^((grand|sub|sous)[- ]?total|zwischensumme)s?:?$", re.IGNORECASE)
ONLY_WORDS = str.maketrans("", "", string.digits + string.punctuation + " ")
LEFT_LABEL_COLUMNS = 5
NUMBER_COLUMNS = 50
"""This many numeric columns are enough to tell a sum from a coincidence."""
LONGEST_REPORT = 10_000
"""Only a table made for people to read leaves a subtotal's label empty."""
MEAN_TOLERANCE = 1e-2
"""A relative tolerance, since an average is often rounded to three digits."""
FEWEST_SUMMED = 4
"""With fewer rows above it, a last row equals their sum too easily by chance."""
FEWEST_SUMMED_COLUMNS = 2
ROUNDING_TOLERANCE = 1e-4
"""The relative tolerance for a row that is not labeled as a total."""


def find_totals(labels: dict[str, Cells], columns: list[Column]) -> Mask:
    """Which rows are subtotals or averages of others. `labels` are the columns to search for their names."""
    is_total = _named_totals(labels, columns)
    if _row_names(labels, columns) and not is_total.all() and (numbers := _numbers(columns)):
        is_total[~is_total] = outline_totals([values[~is_total] for values in numbers])
    return is_total


def _row_names(labels: dict[str, Cells], columns: list[Column]) -> Column | None:
    """The first column of text, if the table may be a report."""
    first = next((column for column in columns[:LEFT_LABEL_COLUMNS] if column.kind == "text"), None)
    return first if first and first.name in labels and len(first.values) <= LONGEST_REPORT else None


def _named_totals(labels: dict[str, Cells], columns: list[Column]) -> Mask:
    """The totals that are labeled as such, or whose label is empty."""
    rows, worded = len(columns[0].values), list(filter(_may_name_a_total, labels.values()))

    def labeled(pattern: re.Pattern[str]) -> Mask:
        found = np.zeros(rows, bool)
        for cells in worded:
            found[_labeled(cells, pattern)] = True
        return found

    totals = labeled(NAMES_A_TOTAL)
    averages = labeled(NAMES_AN_AVERAGE) & ~totals
    members, unlabeled = ~totals & ~averages, np.zeros(rows, bool)
    if names := _row_names(labels, columns):
        unlabeled = np.isnan(names.values) & members
    if not (totals | averages | unlabeled).any() or not members.any() or not (numbers := _numbers(columns)):
        return np.zeros(rows, bool)

    table = np.column_stack(numbers)
    adds_up = _summarizes(table, unlabeled, members & ~unlabeled)
    # One row without a label is a missing cell and a coincidence, unless it ends the table.
    is_total: Mask = _by_majority(unlabeled, adds_up) & adds_up & (adds_up.sum() > 1 or adds_up[-1])
    members &= ~is_total
    adds_up = _summarizes(table, totals, members) | _summarizes(table, labeled(ENDS_IN_TOTAL), members, fewest=1)
    is_total |= _by_majority(totals, adds_up) | labeled(SURELY_A_TOTAL)
    is_total |= _by_majority(averages, _summarizes(table, averages, members, by_mean=True))
    return is_total


def ends_in_sums(columns: list[Column]) -> bool:
    """Whether the last row is the sum of the others in each number that it has, which makes it a total by any name."""
    matching_columns = 0
    for column in columns:
        if column.kind != "number" or column.is_index or len(column.values) <= FEWEST_SUMMED:
            continue
        above, last = column.values[:-1], column.values[-1]
        if np.isnan(last):
            continue
        with np.errstate(all="ignore"):
            difference = abs(np.nansum(above) - last)
            # Whole numbers add up exactly. Each power of two is within 1 of the sum of those before it.
            if not difference <= ROUNDING_TOLERANCE * abs(last) or (difference and not np.any(column.values % 1 > 0)):
                return False
        matching_columns += int(np.count_nonzero(np.nan_to_num(above)) >= FEWEST_SUMMED)
    return matching_columns >= FEWEST_SUMMED_COLUMNS


def report_set_aside(labels: dict[str, Cells], columns: list[Column], is_total: Mask, findings: Findings) -> None:
    row = int(is_total.argmax())
    spelled = {name: cells for name, cells in labels.items() if row in cells.rows}
    texts = {name: cells.spelling_at(row) for name, cells in spelled.items()}
    name = max(texts, key=lambda name: bool(NAMES_A_TOTAL.search(texts[name]) or NAMES_AN_AVERAGE.search(texts[name])))
    shown = texts[name] or ", ".join(column.text(column.values[row]) for column in columns[:LEFT_LABEL_COLUMNS])
    count = int(is_total.sum())
    findings.add(
        "total-rows",
        f"Set aside {count_of(count, 'row')} of totals or averages of other rows "
        f"{first_of(count, spelled[name].lines[row], shown)}. To keep every row, use "
        + option("kind", (name, "text"))
        + ".",
    )


def report_kept(labels: dict[str, Cells], columns: list[Column], lines: Indices, findings: Findings) -> None:
    """Point out rows that stay in the table although they may be totals."""
    for cells in filter(_may_name_a_total, labels.values()):
        if (rows := _labeled(cells, ENDS_IN_TOTAL)).size:
            where = first_of(len(rows), lines[rows[0]], cells.spelling_at(rows[0]))
            message = f"Kept {count_of(len(rows), 'row')} that may be totals, although the sums differ {where}."
            findings.add("totals-kept", message, review=True)
            return
    if len(lines) > FEWEST_SUMMED and _sums_the_rest(columns, -1):
        findings.add(
            "totals-kept",
            f"The last row, on line {lines[-1]}, is in some columns the sum of those above it. "
            "To leave it out, use " + option("last-row", lines[-2]) + ".",
            review=True,
        )
    elif len(lines) > FEWEST_SUMMED and _row_names(labels, columns) and _sums_the_rest(columns, 0):
        message = f"The first row, on line {lines[0]}, is the sum of those below it. If it is a total, delete it."
        findings.add("totals-kept", message, review=True)


def _sums_the_rest(columns: list[Column], row: int) -> bool:
    """Whether this row is the sum of the others in most numeric columns."""
    numbers = [values for values in _numbers(columns) if values[row] != 0 and not np.isnan(values[row])]
    with np.errstate(all="ignore"):
        sums = sum(
            bool(np.isclose(np.nansum(np.delete(one, row)), one[row], rtol=ROUNDING_TOLERANCE, atol=0))
            for one in numbers
        )
    return 2 * sums > len(numbers)


def _numbers(columns: list[Column]) -> list[Vector]:
    return [column.values for column in columns if column.kind == "number" and not column.is_index][:NUMBER_COLUMNS]


def _may_name_a_total(cells: Cells) -> bool:
    """A fast substring test, which avoids running the patterns on a million timestamps."""
    everything = "".join(cells.spellings).translate(ONLY_WORDS).lower()
    return any(word in everything for word in (*TOTAL_WORDS, *AVERAGE_WORDS, "all"))


def _labeled(cells: Cells, pattern: re.Pattern[str]) -> Indices:
    return cells.rows_with([pattern.search(spelling) is not None for spelling in cells.spellings])


def _by_majority(suspects: Mask, proven: Mask) -> Mask:
    """Accept all candidates if most of them add up, none if few do, and in a tie only those that do."""
    lead = 2 * int(proven.sum()) - int(suspects.sum())
    return suspects if lead > 0 else proven if lead == 0 else np.zeros_like(suspects)


def _summarizes(table: Matrix, suspects: Mask, members: Mask, by_mean: bool = False, fewest: int = 2) -> Mask:
    """Which suspects are the sum, or the mean, of a run of at least the `fewest` members."""
    stated, known = table[suspects], ~np.isnan(table[members])
    sums, counts = (
        np.vstack([np.zeros(table.shape[1]), part.cumsum(axis=0)]) for part in (np.nan_to_num(table[members]), known)
    )
    place, total = members.cumsum()[suspects], int(members.sum())
    edges = np.unique([0, *members.cumsum()[~members], total])
    edge = np.searchsorted(edges, place)
    previous, following = edges[np.maximum(edge - 1, 0)], edges[np.minimum(edge + 1, len(edges) - 1)]
    first, last = np.zeros_like(place), np.full_like(place, total)
    # A zero is the sum of too much to prove anything.
    is_informative = ~np.isnan(stated) & (stated != 0)
    proven = np.zeros(len(place), bool)
    above, around = [(previous, place), (first, place)], [(place, following), (first, last)]
    # The grade "Average" may well be the mean of the grades around it.
    for start, stop in above if by_mean else above + around:
        with np.errstate(all="ignore"):
            run = sums[stop] - sums[start]
            is_sum = is_informative & np.isclose(run, stated, rtol=SUM_TOLERANCE, atol=0)
            is_mean = is_informative & np.isclose(
                run / (counts[stop] - counts[start]), stated, rtol=MEAN_TOLERANCE, atol=0
            )
        # A total's row may average its prices and repeat its year, so half of its numbers will do.
        agreeing = (is_mean if by_mean else is_sum | is_mean).sum(axis=1)
        needed = is_informative.sum(axis=1) / np.where((stop - start == 1) | by_mean, 1, 2)
        proven |= (is_mean if by_mean else is_sum).any(axis=1) & (agreeing >= needed) & (stop - start >= fewest)
    everywhere = np.zeros_like(suspects)
    everywhere[suspects] = proven
    return everywhere
