"""When a model that measures distances standardizes by default."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from linviz.catalog import model_named
from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.parameters import Settings
from linviz.core.arrays import Vector
from linviz.scene.formulas.columns import factors_in, listed_terms
from linviz.scene.formulas.expressions import numbers
from linviz.scene.formulas.formula import is_categorical
from linviz.scene.scene import Columns, Dataset
from linviz.scene.tables.table import Column, Table

MAX_SD_RATIO = 10
"""Where one SD is more than this many times another, the smaller feature hardly counts in a distance."""
FEWEST_PIXELS = 64
PIXEL_NAME = re.compile(r"(pixel|px)[\d_ .]*\d|\d+x\d+", re.IGNORECASE)


def settings_in_force(settings: Settings, data: Dataset, columns: Columns) -> Settings:
    """With Standardize turned on, if the user has left it to the data and the features' scales are unlike.

    It goes by the table as it was opened, so that drawing or dragging points never flips it. A generator's features
    share one unit, whatever the spread of a small sample.
    """
    is_unset = OPTIONAL_STANDARDIZE.name not in dict(settings.pairs) and not (data.image or data.recipe)
    if is_unset and OPTIONAL_STANDARDIZE in model_named(settings.model).parameters:
        return settings.set(OPTIONAL_STANDARDIZE, True) if _scales_differ(data.unedited.columns, columns) else settings
    return settings


@lru_cache(maxsize=8)
def _scales_differ(cells: tuple[Column, ...], columns: Columns) -> bool:
    """Whether the features' SDs differ widely. It takes columns, not a table, so that a new split keeps the cache."""
    sds = [sd for sd in _feature_sds(Table.of(cells), columns) if sd > 0]
    return bool(sds) and max(sds) > MAX_SD_RATIO * min(sds)


def _feature_sds(table: Table, columns: Columns) -> Iterator[float]:
    if not table.by_name.keys() >= set(columns.features):
        return  # the fit refuses, and says why
    pixels = _pixel_names(table)
    for factor in factors_in(listed_terms(columns)).values():
        if factor.column and is_categorical(factor, table):
            yield _category_sd(table[factor.column].values)
        elif factor.column not in pixels:
            sd = _category_sd if is_categorical(factor, table) else _sd
            yield from (sd(numbers(argument, table)) for argument in factor.arguments)


def _sd(values: Vector) -> float:
    """The standard deviation, computed without overflow, and exactly 0 for a constant."""
    values = values[np.isfinite(values)]
    largest = float(np.abs(values).max(initial=0))
    return largest * float(np.std(values / largest - values[0] / largest)) if largest else 0.0


def _category_sd(values: Vector) -> float:
    """The largest standard deviation among a category's indicator columns."""
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    shares = counts / max(counts.sum(), 1)
    return math.sqrt((shares * (1 - shares)).max(initial=0))


def _pixel_names(table: Table) -> set[str]:
    """Pixels share one unit, and scaling would blow up the noise at a picture's dim edges.

    They are headed as such, or are a square number of intensities, gray or RGB, with perhaps a label beside them.
    """
    if len(table.columns) >= FEWEST_PIXELS:
        names = {column.name for column in table.columns if _holds_intensities(column)}
        counts = (len(names), len(names) - 1)
        if len(names) >= max(FEWEST_PIXELS, len(table.columns) - 2) and any(
            count in (math.isqrt(count) ** 2, 3 * math.isqrt(count // 3) ** 2) for count in counts
        ):
            return names
    return {name for name in table.by_name if PIXEL_NAME.fullmatch(name)}


def _holds_intensities(column: Column) -> bool:
    """Whole numbers from 0 to 255, or any from −1 to 1."""
    values = column.values
    is_byte = (values >= 0) & (values <= 255) & (values == values.round())
    return column.kind == "number" and bool(is_byte.all() or (np.abs(values) <= 1).all())
