"""The declared options as keywords: they fill `Options`, and messages name them."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import numpy as np

from linviz.api.frame_rules import with_file_rules
from linviz.api.frames import label_of, read_frame
from linviz.base.notices import Advised, Refusal, spelled
from linviz.files.opening import Loaded, opened_table
from linviz.options.declared import Options, declarations
from linviz.options.model import load
from linviz.options.reading import read_options

OTHER_LIBRARIES = {"alpha": "lam", "C": "lam", "λ": "lam", "random_state": "seed", "subset": "where", "y": "target"}
OTHER_LIBRARIES |= dict.fromkeys(("n_neighbors", "n_clusters", "n_components"), "k")
"""What other libraries call an option, where the spelling gives no hint."""


def keyword_for(name: str) -> str:
    return "lam" if name == "lambda" else name.replace("-", "_")


def as_keyword(name: str, value: Advised) -> str:
    if isinstance(value, tuple):
        return f"`{keyword_for(name)}={dict([value])}`"
    return f"`{keyword_for(name)}`" if value is None else f"`{keyword_for(name)}={value!r}`"


@contextmanager
def refusing_in_keywords() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (spelled(str(refusal), as_keyword),)
        raise


def file_name(table: object) -> str | None:
    return os.path.expanduser(os.fsdecode(table)) if isinstance(table, str | os.PathLike) else None


@refusing_in_keywords()
def load_given(table: object, keywords: Mapping[str, object]) -> tuple[Options, Loaded]:
    if "data" in keywords or not isinstance(keywords["formula"], str | None):
        raise Refusal('The table comes first and the formula second, as in linviz.fit(cars, "mpg ~ weight").')
    known = {keyword_for(name): name for name in declarations()}
    if unknown := [keyword for keyword in keywords if keyword not in known]:
        raise Refusal(f"There is no option called {unknown[0]}. {_hint(unknown[0], list(known))}")
    values = {known[keyword]: _value(known[keyword], one) for keyword, one in keywords.items() if one is not None}
    options = Options.of(file_name(table), values)
    opened = None
    if options.source is None:
        opened = opened_table(with_file_rules(read_frame(table), read_options(options)), "Table from Python")
        if not len(opened.lesson.steps[0].scene.data.table):
            raise Refusal("The table has no rows.")
    return options, load(options, opened=opened)


def texts(values: object) -> list[str]:
    """One value or several, as they would be typed on the command line."""
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return [label_of(value) for value in (cast(Iterable[object], values) if is_several else [values])]


def _hint(name: str, known: list[str]) -> str:
    close = [OTHER_LIBRARIES[name]] if name in OTHER_LIBRARIES else difflib.get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"The options are {', '.join(sorted(known))}."


def _value(name: str, value: object) -> bool | str | list[str]:
    form = declarations()[name].form
    if form in ("on", "on-off"):
        if not isinstance(value, bool | np.bool_):
            raise Refusal(f"{keyword_for(name)} must be True or False, not {value!r}.")
        return bool(value)
    if form == "pairs" and isinstance(value, Mapping):
        return [f"{label_of(column)}={how}" for column, how in value.items()]
    if form in ("pairs", "repeated") or (form == "names" and not isinstance(value, str)):
        return texts(value)
    if isinstance(value, Iterable) and not isinstance(value, str | tuple):
        raise Refusal(f"{keyword_for(name)} takes one name or number, not a {type(value).__name__}.")
    return label_of(value)
