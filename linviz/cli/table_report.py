"""How a table was read, as an object and as text."""

from dataclasses import asdict

import numpy as np

from linviz.analysis.text.dealing import dealing_answer, dealing_sentence
from linviz.base.numbers import count_of
from linviz.files.opening import named_dataset
from linviz.reading import DELIMITERS, Reading
from linviz.scene.suggestion import suggest
from linviz.scene.tables.table import Column

MOST_COLUMNS_LISTED = 100


def table_json(reading: Reading) -> dict[str, object]:
    columns = reading.table.columns
    return {
        "rows": len(reading.table),
        "columns": [column.name for column in columns],
        "kinds": [column.kind for column in columns],
        "missing": [_missing_count(column) for column in columns],
        "index_columns": [column.name for column in columns if column.is_index],
        "read_as": asdict(reading.detected) | {"kinds": dict(reading.detected.kinds)},
        "suggested": _suggested(reading),
        "sheets": list(reading.sheets),
        "needs_review": reading.needs_review,
        "notices": [notice._asdict() for notice in reading.notices],
    }


def table_text(reading: Reading) -> str:
    table, used = reading.table, reading.detected
    delimiter_names = {mark: name for name, mark in DELIMITERS.items()}
    settings = {
        "sheet": used.sheet if reading.sheets else None,
        "encoding": used.encoding,
        "delimiter": used.delimiter and delimiter_names.get(used.delimiter, used.delimiter),
        "decimal": used.decimal and ("point" if used.decimal == "." else "comma"),
        "header row": used.header_row or "none",
        "last row": used.last_row,
        "date order": used.date_order,
    }
    listed = table.columns[:MOST_COLUMNS_LISTED]
    width = max(len(column.name) for column in listed)
    lines = [
        f"{count_of(len(table), 'row')}, {count_of(len(table.columns), 'column')}",
        "; ".join(f"{name}: {value}" for name, value in settings.items() if value),
        "",
        *(f"  {column.name:{width}}  {column.kind:6}  {_summary(column)}" for column in listed),
    ]
    if unlisted := len(table.columns) - len(listed):
        lines.append(f"  and {count_of(unlisted, 'more column')}")
    task, columns = suggest(data := named_dataset(table, ""))
    if task:
        lines += ["", f"Suggested: {task} of “{columns.target}” on {count_of(len(columns.features), 'feature')}."]
    lines.append(dealing_sentence(dealing_answer(table, data.dealing)))
    if reading.notices:
        lines += ["", *(f"Note: {notice.message}" for notice in reading.notices)]
    return "\n".join(lines)


def _suggested(reading: Reading) -> dict[str, object]:
    task, columns = suggest(data := named_dataset(reading.table, ""))
    found = {"task": task, "target": columns.target, "features": list(columns.features), "label": columns.label}
    return found | {"groups": data.dealing.groups, "order": data.dealing.order}


def _missing_count(column: Column) -> int:
    return int(np.isnan(column.values).sum())


def _summary(column: Column) -> str:
    if column.is_empty:
        return "empty"
    if column.kind == "text":
        more = ", …" if len(column.levels) > 4 else ""
        parts = [f"{count_of(len(column.levels), 'label')}: {', '.join(column.levels[:4])}{more}"]
    else:
        parts = [f"{column.text(np.nanmin(column.values))} to {column.text(np.nanmax(column.values))}"]
    if missing := _missing_count(column):
        parts.append(f"{missing:,} missing")
    return "; ".join([*parts, "row names"] if column.is_index else parts)
