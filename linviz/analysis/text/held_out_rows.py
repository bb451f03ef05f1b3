"""Which rows are held out, in words: whole chicks, or the last 114 months."""

import numpy as np

from linviz.base.numbers import count_of
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.scene.dependence import CALENDAR_NAME, SUBJECTS, unit_keys
from linviz.scene.scene import Dealing
from linviz.scene.tables.table import TRAIN, Column, Table, words_of

DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}


@analysis
def held_out_words(table: Table, dealing: Dealing) -> str:
    """It goes by the sets as they are, since the user may have chosen others than the dealing would."""
    checkpoint(len(table) * (100.0 + 4 * len(table.columns)))
    if (units := unit_keys(table, dealing)) is None:
        return ""
    is_training = table.sets.values == TRAIN
    seen, held = np.unique(units[is_training]), np.unique(units[~is_training])
    if dealing.order:
        if not len(held):
            return "Folds are stretches, not shuffled."
        if seen.max(initial=-np.inf) >= held[0]:
            return "Some training rows are no earlier than held-out ones."
        return f"Held out: the last {_stretch(table[dealing.order], held, int((~is_training).sum()))}."
    noun = _group_noun(dealing.groups) if dealing.groups else ""
    if shared := len(np.intersect1d(seen, held)):
        return f"Both trained on and held out: {count_of(shared, noun or 'copied row')}."
    if not noun:
        return "Exact copies of a row stay together."
    return f"Held out: {count_of(len(held), f'whole {noun}')}." if len(held) else f"Folds hold out whole {noun}s."


def _group_noun(name: str) -> str:
    noun = words_of(name).partition(" ")[0]
    return noun if noun in set(SUBJECTS.split("|")) - {"mouse", "subj"} else "group"


def _stretch(column: Column, times: Vector, rows: int) -> str:
    """In a unit of the calendar if the times are evenly that far apart, else in rows."""
    is_years = column.kind == "number" and CALENDAR_NAME.search(words_of(column.name)) and times[0] > 1000
    steps = np.diff(times) * (DAYS["year"] if is_years else column.kind == "date")
    unit = next((name for name, days in DAYS.items() if len(steps) and np.allclose(steps, days, rtol=0.1, atol=0)), "")
    return count_of(len(times), unit) if unit else count_of(rows, "row")
