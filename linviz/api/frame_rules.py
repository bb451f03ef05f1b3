"""The rules for a file's values hold for a frame's too, so that a CSV gives the same fit by its path and by pandas."""

from dataclasses import replace

import numpy as np

from linviz.base.notices import Refusal, option
from linviz.core.arrays import Mask
from linviz.reading import Reading, ReadOptions
from linviz.reading.cells.labels import unify_case
from linviz.reading.cells.missing_codes import without_missing_codes
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings
from linviz.reading.layout.totals import LEFT_LABEL_COLUMNS, ends_in_sums, find_totals, report_set_aside
from linviz.scene.tables.table import Column, Table, level_codes


def with_file_rules(reading: Reading, options: ReadOptions) -> Reading:
    """Drop rows of totals, merge letter cases and blank missing-value codes, unless the options say not to."""
    columns, findings = list(reading.table.columns), Findings()
    as_text = tuple((column.name, column.kind) for column in columns if column.kind == "text")
    overrides = tuple(kind for kind in options.kinds if kind in as_text)
    if options != ReadOptions(last_row=options.last_row, kinds=overrides, keep_codes=options.keep_codes):
        raise Refusal("The options for reading a file do not apply to a table in memory. Change its columns instead.")
    columns = _without_totals(
        _only_rows(columns, np.arange(len(reading.table)) < (options.last_row or np.inf)), options, findings
    )
    columns = [column if (column.name, "text") in overrides else _in_one_case(column, findings) for column in columns]
    if not options.keep_codes:
        columns = without_missing_codes(columns, (), findings)
    return replace(reading, table=Table.of(columns), notices=(*reading.notices, *findings.notices()))


def _without_totals(columns: list[Column], options: ReadOptions, findings: Findings) -> list[Column]:
    outer = [*columns[:LEFT_LABEL_COLUMNS], columns[-1]]
    labels = {
        one.name: Cells.of_labels(one)
        for one in outer
        if one.kind == "text" and (one.name, "text") not in options.kinds
    }
    rows = len(columns[0].values)
    totals = find_totals(labels, columns) if labels and rows else np.zeros(rows, bool)
    if options.last_row and totals.sum() == 1:
        totals[-1] = False  # The user asked for this very row.
    if totals.any():
        report_set_aside(labels, columns, totals, findings)
        columns = _only_rows(columns, ~totals)
    if options.last_row is None and not totals[-1:].any() and ends_in_sums(columns):
        findings.add(
            "total-rows",
            "Set aside the last row, which is the sum of those above it. To keep it, use "
            + option("last-row", rows)
            + ".",
        )
        columns = _only_rows(columns, np.arange(len(columns[0].values))[::-1] > 0)
    return columns


def _only_rows(columns: list[Column], kept: Mask) -> list[Column]:
    return columns if kept.all() else [_shortened(column, kept) for column in columns]


def _shortened(column: Column, kept: Mask) -> Column:
    """Also drop the levels that only the other rows had, such as “Total”."""
    shorter = column.holding(column.values[kept])
    if column.kind != "text":
        return shorter
    gone = set(np.setdiff1d(column.values[~kept], shorter.values).tolist())
    return _relabeled(shorter, ["" if code in gone else label for code, label in enumerate(column.levels)])


def _in_one_case(column: Column, findings: Findings) -> Column:
    if column.kind != "text" or column.is_ordered:
        return column
    known = column.values[~np.isnan(column.values)].astype(np.intp)
    codes, firsts, counts = np.unique(known, return_index=True, return_counts=True)
    as_they_come = firsts.argsort()
    labels = [column.levels[code] for code in codes[as_they_come]]
    merged = unify_case(column.name, labels, counts[as_they_come].tolist(), findings)
    if merged == labels:
        return column
    respelled = dict(zip(labels, merged, strict=True))
    return _relabeled(column, [respelled.get(level, level) for level in column.levels])


def _relabeled(column: Column, labels: list[str]) -> Column:
    """Map each level to its entry in `labels`. An empty entry makes its cells missing."""
    kept = set(labels)
    levels = tuple(level for level in column.levels if level in kept)
    new_codes = np.append(level_codes(labels, levels), np.nan)
    return replace(column, values=new_codes[np.nan_to_num(column.values, nan=-1).astype(np.intp)], levels=levels)
