"""From a data frame, or a dict of arrays, to a table. A column's kind follows from its type, never from its text."""

from collections.abc import Collection, Iterable, Iterator, KeysView, Mapping, Sequence, Set
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_into_series, is_pandas_like_dataframe, is_pandas_like_series
from numpy.typing import NDArray

from linviz.base.notices import Refusal
from linviz.base.numbers import count_of
from linviz.core.arrays import Vector
from linviz.reading import Reading
from linviz.reading.cells.labels import clean_label
from linviz.reading.cells.missing_codes import without_new_codes
from linviz.reading.cells.names import as_index, is_unnamed, unique_names
from linviz.reading.cells.numbers import parse_number
from linviz.reading.cells.original_cells import with_original_cells
from linviz.reading.cells.spellings import Cells
from linviz.reading.cells.times import HOUR
from linviz.reading.findings import Findings, quoted
from linviz.reading.limits import check_shape
from linviz.reading.options import DETECT
from linviz.reading.training_format import frame_column_like, matching_columns
from linviz.scene.tables.own_cells import LARGEST_EXACT
from linviz.scene.tables.spelling import Spelling
from linviz.scene.tables.table import EPOCH, Column, Table, in_label_order, level_codes

SAMPLED_LABELS = 100
FLOAT32_DIGITS = (6, 7, 8, 9)


class FrameCells(NamedTuple):
    values: NDArray[Any]
    """Numbers with NaN, NumPy's dates or durations with NaT, or any objects with None."""
    is_categorical: bool = False


def label_of(value: object) -> str:
    """A cell, or a column's name, as a file would spell it. A name with several levels is a tuple."""
    if isinstance(value, tuple):
        return " ".join(map(label_of, value)).strip()
    if isinstance(value, float | np.floating):
        return repr(float(str(value)) + 0.0).removesuffix(".0")  # a float32 prints as the decimal that it stands for
    return str(value)


def read_frame(frame: object, features: Iterable[Column] = ()) -> Reading:
    """Read a frame. For rows to predict, each column is read like the fitted one of its name in `features`."""
    findings, (index, own) = Findings(), _named_series(frame)
    if not own:
        raise Refusal("The table has no columns.")
    lengths = {len(series) for _, series in own if _is_series(series)} or {1}
    if len(lengths) > 1:
        raise Refusal(f"The columns differ in length: from {min(lengths):,} to {max(lengths):,} rows.")
    rows = lengths.pop()
    check_shape(rows, len(own))
    written = [label_of(name) for name, _ in own]
    # The columns get their names first, so that an index never renames one.
    names = unique_names([*written, *(name for name, _ in index)], findings)
    known = {column.name: column for column in features}
    followed = matching_columns(names, known.values())
    columns = []
    for name, (_, series) in zip(names, [*own, *index], strict=True):
        values, is_categorical = _cells(name, series if _is_series(series) else [series] * rows)
        fitted = followed.get(name)
        if fitted.kind == "text" if fitted else is_categorical:
            column = _text_column(name, values, _own_order(series))
        else:
            column = _column(name, values, Findings() if fitted else findings)
            if _has_long_keys(column, values):
                column = with_original_cells(column, Cells.of_labels(_text_column(name, values)), ())
        column = frame_column_like(fitted, column, findings) if fitted else column
        columns.append(without_new_codes(column, fitted or known.get(name), findings))
    if is_unnamed(written[0]):
        columns[0] = as_index(columns[0])
    # Beside a lone column, as in a time series, the index is all that there is to predict from.
    row_names = [replace(column, is_index=len(own) > 1) for column in columns[len(own) :]]
    return Reading(Table.of([*row_names, *columns[: len(own)]]), findings.notices(), DETECT, (), (), False)


def values_by_label(frame: object, name: str) -> dict[str, object]:
    """The original value behind each of a column's labels."""
    found = [series for own, series in _named_series(frame)[1] if clean_label(label_of(own)) == name]
    values = _cells(name, found[0]).values.tolist() if found else []
    return {clean_label(label_of(value)): value for value in values if value is not None}


def _own_order(series: Any) -> list[str]:
    """The categories of a pandas categorical or a polars Enum, unless pandas has merely sorted them."""
    dtype: Any = getattr(series, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    if not is_ordered and str(dtype) != "category":
        return []
    labels = [clean_label(label_of(category)) for category in _as_stored(series, dtype.categories)]
    if is_ordered:
        return labels
    present = {clean_label(label_of(category)) for category in _as_stored(series, series.unique())}
    return [] if labels == sorted(labels) else [label for label in labels if label in present]


def _as_stored(series: Any, cells: Iterable[Any]) -> Iterable[Any]:
    """pandas widens a categorical's float32 as it hands it out, and 0.2 would print as 0.20000000298."""
    categories = getattr(getattr(series, "dtype", None), "categories", None)
    return map(np.float32, cells) if str(getattr(categories, "dtype", "")) == "float32" else cells


def _is_series(cells: object) -> bool:
    return (isinstance(cells, Collection | range) and not isinstance(cells, str)) or is_into_series(cells)


def _named_series(frame: Any) -> tuple[list[tuple[str, Any]], list[tuple[object, Any]]]:
    """The levels of the index, and the columns."""
    if is_pandas_like_dataframe(frame):
        # One by one, since narwhals takes no frame whose names repeat. An index that only counts the rows is left out.
        levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
        index = [
            ("index" if level.name is None else label_of(level.name), level.to_series())
            for level in levels
            if (level.dtype.kind not in "iu" if level.name is None else level.name not in frame.columns)
        ]
        return index, list(frame.items())
    if isinstance(frame, Mapping):
        _check_aligned(frame)
        return [], [(name, _checked_column(label_of(name), cells)) for name, cells in frame.items()]
    wrapped = nw.from_native(frame, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if not isinstance(wrapped, nw.DataFrame):
        raise Refusal(
            "A table is a pandas or polars frame, a dict from names to arrays, a file's path or an example's name, "
            f"not {type(frame).__name__}."
        )
    return [], [(name, wrapped[name].to_native()) for name in wrapped.columns]


def _check_aligned(columns: Mapping[object, Any]) -> None:
    """pandas pairs the cells of Series by their index, and we by position. The two must agree."""
    indexes = [(quoted(label_of(name)), cells.index) for name, cells in columns.items() if is_pandas_like_series(cells)]
    for (name, index), (other, others_index) in pairwise(indexes):
        if not index.equals(others_index):
            raise Refusal(
                f"{name} and {other} have different indexes. Put them in a DataFrame to pair their rows by index, "
                "or give arrays to pair them by position."
            )


def _checked_column(name: str, cells: Any) -> Any:
    """Refuse a dict's entry that is iterable but is no column, such as a set."""
    if isinstance(cells, np.ndarray) and not cells.ndim:
        return cells[()]
    if isinstance(cells, Mapping):
        raise Refusal(f"{quoted(name)} is a dict, but a column is a list or an array. Give a list of its values.")
    if isinstance(cells, Set) and not isinstance(cells, KeysView):
        raise Refusal(f"{quoted(name)} is a set, which has no order of rows. Give a list or an array.")
    if isinstance(cells, Iterator):
        raise Refusal(f"{quoted(name)} is an iterator, which can be read only once. Make a list of it.")
    if isinstance(cells, list | tuple) and any(
        issubclass(one, Collection) and not issubclass(one, str | bytes | tuple | type(np.ma.masked))
        for one in set(map(type, cells))
    ):
        raise Refusal(f"{quoted(name)} holds lists or the like, but a column holds one value a row.")
    return cells


def _cells(name: str, given: Any) -> FrameCells:
    if is_pandas_like_series(given) and given.dtype is np.dtype(float):  # a wide frame has thousands
        return FrameCells(given.to_numpy())
    series = nw.from_native(given, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        if series.dtype.is_numeric():
            numbers = series.cast(nw.Float64).to_numpy().astype(float)
            if not (series.dtype.is_integer() and np.any(np.abs(numbers) >= LARGEST_EXACT)):
                return FrameCells(numbers.astype(np.float32) if series.dtype == nw.Float32 else numbers)
        if series.dtype in (nw.Date, nw.Datetime):
            return FrameCells(series.dt.timestamp("us").cast(nw.Float64).to_numpy().astype("datetime64[us]"))
        objects = np.fromiter(_as_stored(given, series.to_list()), object)
        objects[series.is_null().to_numpy()] = None
        return FrameCells(objects, series.dtype in (nw.Categorical, nw.Enum))
    if getattr(given, "ndim", 1) != 1:
        raise Refusal(f"{quoted(name)} has the shape {given.shape}, but a column holds one value a row.")
    if type(given) is np.ndarray and given.dtype.kind in "iufMm":
        return FrameCells(given)
    cells = (None if _is_missing(cell) else cell for cell in given)
    return FrameCells(np.fromiter(cells, object), str(getattr(given, "dtype", "")) == "category")


def _is_missing(cell: Any) -> bool:
    """NaN and NaT differ from themselves. Comparing pandas' NA or a masked cell gives no Boolean at all."""
    is_same = cell == cell
    return cell is None or not isinstance(is_same, bool | np.bool_) or not is_same


def _column(name: str, values: NDArray[Any], findings: Findings) -> Column:
    is_duration = values.dtype.kind == "m"
    if values.dtype == object:
        types = set(map(type, values)) - {type(None)}
        if types and all(issubclass(one, time | timedelta | np.timedelta64) for one in types):
            values = np.array([np.nan if cell is None else _in_hours(name, cell) for cell in values])
            is_duration = True
        elif types == {np.float32}:
            values = values.astype(np.float32)
        elif bool not in types and all(issubclass(one, Real | Decimal) for one in types):
            values = values.astype(float)
        elif all(issubclass(one, date | np.datetime64) or hasattr(one, "to_timestamp") for one in types):
            return Column(name, np.array([np.nan if cell is None else _days(cell) for cell in values]), "date")
        else:
            return _checked_for_numbers(_text_column(name, values), findings)
    if values.dtype.kind == "M":
        return Column(name, (values - np.datetime64(EPOCH, "D")) / np.timedelta64(1, "D"), "date")
    numbers = _in_hours(name, values) if values.dtype.kind == "m" else _as_doubles(values)
    if infinite := int(np.isinf(numbers).sum()):
        findings.add("infinite-cells", f"In {quoted(name)}, took {count_of(infinite, 'infinite cell')} for missing.")
    return Column(
        name,
        np.where(np.isinf(numbers), np.nan, numbers),
        spelling=Spelling(time_format="h:mm:ss") if is_duration else None,
    )


def _has_long_keys(column: Column, values: NDArray[Any]) -> bool:
    """Whether there are integers with more digits than a double keeps, which factor() must tell apart."""
    return (
        column.kind == "number" and values.dtype.kind in "iuO" and bool(np.any(np.abs(column.values) >= LARGEST_EXACT))
    )


def _as_doubles(values: NDArray[Any]) -> Vector:
    """A float32 becomes the shortest decimal that rounds to it, so that its 0.2 equals a typed 0.2.

    Going through text would do the same, several times as slowly.
    """
    doubles = values.astype(float)
    if values.dtype != np.float32:
        return doubles
    left = np.flatnonzero(np.isfinite(doubles) & (doubles != 0))
    for digits in FLOAT32_DIGITS:
        places = digits - 1 - np.floor(np.log10(np.abs(doubles[left])))
        up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)  # a tenth is not exact; ten is
        decimals = np.round(doubles[left] * up / down) / up * down
        with np.errstate(over="ignore"):
            is_same = decimals.astype(np.float32) == values[left]
        doubles[left[is_same]], left = decimals[is_same], left[~is_same]
    return doubles


def _in_hours(name: str, durations: Any) -> Any:
    """Hours, from one duration or time of day, or from an array in one unit. NumPy garbles a mixture of units."""
    if isinstance(durations, time):
        durations = datetime.combine(EPOCH, durations, tzinfo=None) - EPOCH
    if isinstance(durations, timedelta):
        return durations / timedelta(hours=1)
    if np.datetime_data(durations.dtype)[0] in ("M", "Y"):
        raise Refusal(f"{quoted(name)} holds months or years, which are no fixed number of hours. Give it as numbers.")
    return durations / np.timedelta64(1, "s") / HOUR


def _days(moment: Any) -> float:
    """Days since 1970. A moment with a time zone counts in UTC, and a period by its start."""
    if hasattr(moment, "to_timestamp"):
        moment = moment.to_timestamp()
    if isinstance(moment, datetime) and moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return float((np.datetime64(moment, "us") - np.datetime64(EPOCH)) / np.timedelta64(1, "D"))


def _text_column(name: str, values: NDArray[Any], order: Sequence[str] = ()) -> Column:
    spellings = [cell if type(cell) is str else "" if _is_missing(cell) else label_of(cell) for cell in values]
    labels = {spelling: clean_label(spelling) for spelling in set(spellings)}
    levels = list(dict.fromkeys(filter(None, order))) or in_label_order(set(labels.values()) - {""})
    cells = level_codes((labels[spelling] for spelling in spellings), levels)
    return Column(name, cells, "text", tuple(levels), is_ordered=bool(order))


def _checked_for_numbers(column: Column, findings: Findings) -> Column:
    """One “?” in a file makes pandas and polars read its whole column as text, and each number would get a term."""
    sample = column.levels[:: len(column.levels) // SAMPLED_LABELS + 1]
    if 2 * sum(parse_number(label) is not None for label in sample) > len(sample) > 2:
        findings.add(
            "numbers-as-text",
            f"{quoted(column.name)} holds text, so each of its numbers counts as a label. "
            "Convert it to numbers, or give linviz the file's path.",
        )
    return column
