"""Keywords become the command line's flags, so that both mean the same and are checked alike."""

import argparse
import csv
import difflib
import io
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

import numpy as np

from linviz.api.frame_rules import with_file_rules
from linviz.api.frames import label_of, read_frame
from linviz.api.wording import keyword_for, refusing_in_keywords
from linviz.base.notices import Refusal
from linviz.files.opening import Loaded, opened_table
from linviz.options.model import add_model_flags, all_parameters, load
from linviz.options.reading import add_reading_flags, read_options

ELSEWHERE = {"alpha": "lam", "C": "lam", "λ": "lam", "random_state": "seed", "subset": "where", "y": "target"}
ELSEWHERE |= dict.fromkeys(("n_neighbors", "n_clusters", "n_components"), "k")
"""What other libraries call an option, where the spelling gives no hint."""


class Given(NamedTuple):
    flags: list[str]
    arguments: argparse.Namespace
    loaded: Loaded


def file_name(table: object) -> str | None:
    return os.path.expanduser(os.fsdecode(table)) if isinstance(table, str | os.PathLike) else None


@refusing_in_keywords()
def load_given(table: object, keywords: Mapping[str, object]) -> Given:
    if "data" in keywords or not isinstance(keywords["formula"], str | None):
        raise Refusal('The table comes first and the formula second, as in linviz.fit(cars, "mpg ~ weight").')
    parser = argparse.ArgumentParser()
    add_model_flags(parser)
    add_reading_flags(parser)
    known = [keyword_for(name) for name in vars(parser.parse_args([]))]
    if unknown := [name for name in keywords if name not in known]:
        raise Refusal(f"There is no option called {unknown[0]}. {_hint(unknown[0], known)}")
    flags = [flag for name, value in keywords.items() if value is not None for flag in _flags(name, value)]
    arguments = parser.parse_args(flags, argparse.Namespace(source=file_name(table)))
    opened = None
    if arguments.source is None:
        opened = opened_table(with_file_rules(read_frame(table), read_options(arguments)), "Table from Python")
        if not len(opened.lesson.steps[0].scene.data.table):
            raise Refusal("The table has no rows.")
    return Given(flags, arguments, load(arguments, opened=opened))


def texts(values: object) -> list[str]:
    """Of one value or several, as they would be typed."""
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return [label_of(value) for value in (cast(Iterable[object], values) if is_several else [values])]


def _hint(name: str, known: list[str]) -> str:
    close = [ELSEWHERE[name]] if name in ELSEWHERE else difflib.get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"The options are {', '.join(sorted(known))}."


def _flags(keyword: str, value: object) -> list[str]:
    name = "lambda" if keyword == "lam" else keyword.replace("_", "-")
    if name == "keep-codes" or ((parameter := all_parameters().get(name)) and parameter.kind == "switch"):
        if not isinstance(value, bool | np.bool_):
            raise Refusal(f"{keyword} must be True or False, not {value!r}.")
        if value:
            return [f"--{name}"]
        return [] if name == "keep-codes" else [f"--no-{name}"]
    if name in ("transform", "kind") and isinstance(value, Mapping):
        return [f"--{name}={label_of(column)}={how}" for column, how in value.items()]
    if name in ("transform", "kind", "missing"):
        return [f"--{name}={text}" for text in texts(value)]
    if name == "features" and not isinstance(value, str):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(texts(value))
        return [f"--features={line.getvalue()}"]
    if isinstance(value, Iterable) and not isinstance(value, str | tuple):
        raise Refusal(f"{keyword} takes one name or number, not a {type(value).__name__}.")
    return [f"--{name}={label_of(value)}"]
