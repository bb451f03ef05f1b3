"""Find the rows inside a table that only sum up others. A label makes a row a suspect; the arithmetic decides."""

import re
import string

import numpy as np

from linviz.analysis.numbers import count_of
from linviz.core.arrays import Indices, Mask, Matrix, Vector
from linviz.files.reading.cells import Cells
from linviz.files.reading.findings import Findings, first_of, kind_flag
from linviz.scene.table import Column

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
ONLY_WORDS = str.maketrans("", "", string.digits + string.punctuation + " ")
LABEL_COLUMNS = 5
"""A report has its labels on the left."""
NUMBER_COLUMNS = 50
"""Enough to tell a sum from a coincidence."""
LONGEST_REPORT = 10_000
"""Only a table made for people to read leaves a subtotal's label empty."""
SUM_TOLERANCE, MEAN_TOLERANCE = 2e-3, 1e-2
"""Relative. The rows are rounded as they are shown, and so is an average, often to three digits."""
FEWEST_SUMMED = 4
"""With fewer rows above it, a last row equals their sum too easily by chance."""


def find_totals(labels: dict[str, Cells], columns: list[Column]) -> Mask:
    """Which rows are subtotals or averages of others. `labels` are the columns to search for their names."""
    rows = len(columns[0].values)
    totals, averages, unlabeled = np.zeros((3, rows), bool)
    for cells in labels.values():
        totals[_labeled(cells, NAMES_A_TOTAL)] = True
        averages[_labeled(cells, NAMES_AN_AVERAGE)] = True
    first_text = next((column for column in columns[:LABEL_COLUMNS] if column.kind == "text"), None)
    if first_text and first_text.name in labels and rows <= LONGEST_REPORT:
        unlabeled = np.isnan(first_text.values) & ~totals & ~averages
    if not (totals | averages | unlabeled).any() or not (numbers := _numbers(columns)):
        return np.zeros(rows, bool)

    table, named = np.column_stack(numbers), totals | averages
    adds_up = _summarizes(table, unlabeled, ~named & ~unlabeled, by_mean=False)
    aside = _by_majority(unlabeled, adds_up) & adds_up
    members, averages = ~named & ~aside, averages & ~totals
    aside |= _by_majority(totals, _summarizes(table, totals, members, by_mean=False))
    aside |= _by_majority(averages, _summarizes(table, averages, members, by_mean=True))
    return aside


def report_set_aside(labels: dict[str, Cells], columns: list[Column], aside: Mask, findings: Findings) -> None:
    row = int(aside.argmax())
    spelled = {name: cells for name, cells in labels.items() if row in cells.rows}
    texts = {name: cells.spelling_at(row) for name, cells in spelled.items()}
    name = max(texts, key=lambda name: bool(NAMES_A_TOTAL.search(texts[name]) or NAMES_AN_AVERAGE.search(texts[name])))
    shown = texts[name] or ", ".join(column.text(column.values[row]) for column in columns[:LABEL_COLUMNS])
    count = int(aside.sum())
    findings.add(
        "total-rows",
        f"Set aside {count_of(count, 'row')} of totals or averages of other rows "
        f"{first_of(count, spelled[name].lines[row], shown)}. To keep every row, use {kind_flag(name, 'text')}.",
    )


def report_kept(labels: dict[str, Cells], columns: list[Column], lines: Indices, findings: Findings) -> None:
    """Point out rows that stay in the table although they may be totals."""
    for cells in labels.values():
        if (rows := _labeled(cells, ENDS_IN_TOTAL)).size:
            where = first_of(len(rows), lines[rows[0]], cells.spelling_at(rows[0]))
            message = f"Kept {count_of(len(rows), 'row')} that may be totals, although the sums differ {where}."
            findings.add("totals-kept", message, review=True)
            return
    numbers = [values for values in _numbers(columns) if values[-1] != 0 and not np.isnan(values[-1])]
    with np.errstate(all="ignore"):
        sums = sum(bool(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0)) for values in numbers)
    if len(lines) > FEWEST_SUMMED and 2 * sums > len(numbers):
        findings.add(
            "totals-kept",
            f"The last row, on line {lines[-1]}, is the sum of those above it. "
            f"To leave it out, use --last-row {lines[-2]}.",
            review=True,
        )


def _numbers(columns: list[Column]) -> list[Vector]:
    return [column.values for column in columns if column.kind == "number" and not column.is_index][:NUMBER_COLUMNS]


def _labeled(cells: Cells, pattern: re.Pattern[str]) -> Indices:
    everything = "".join(cells.spellings).translate(ONLY_WORDS).lower()
    # Looking for the words first spares a million timestamps the pattern.
    if not any(word in everything for word in (*TOTAL_WORDS, *AVERAGE_WORDS, "all")):
        return np.empty(0, np.intp)
    return cells.rows_with([pattern.search(spelling) is not None for spelling in cells.spellings])


def _by_majority(suspects: Mask, proven: Mask) -> Mask:
    """If most suspects add up, so do the rest, over rows further away. If few do, that is chance."""
    lead = 2 * int(proven.sum()) - int(suspects.sum())
    return suspects if lead > 0 else proven if lead == 0 else np.zeros_like(suspects)


def _summarizes(table: Matrix, suspects: Mask, members: Mask, by_mean: bool) -> Mask:
    """Which suspects are the sum, or the mean, of the members just above, just below, all above or everywhere."""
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
    is_telling = ~np.isnan(stated) & (stated != 0)
    proven = np.zeros(len(place), bool)
    for start, stop in ((previous, place), (place, following), (first, place), (first, last)):
        with np.errstate(all="ignore"):
            run = sums[stop] - sums[start]
            is_sum = is_telling & np.isclose(run, stated, rtol=SUM_TOLERANCE, atol=0)
            is_mean = is_telling & np.isclose(run / (counts[stop] - counts[start]), stated, rtol=MEAN_TOLERANCE, atol=0)
        # A total's row may average its prices and repeat its year, and a total of one row is a copy of it.
        agreeing = (is_mean if by_mean else is_sum | is_mean).sum(axis=1)
        needed = is_telling.sum(axis=1) / np.where(stop - start > 1, 2, 1)
        proven |= (is_mean if by_mean else is_sum).any(axis=1) & (agreeing >= needed)
    everywhere = np.zeros_like(suspects)
    everywhere[suspects] = proven
    return everywhere
