"""Every option is declared here, once. Its flag, its keyword and its line in `--help` follow from the declaration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, NamedTuple, Self, get_args

from linviz.catalog import all_models
from linviz.catalog.common import SEED
from linviz.reading import DELIMITERS
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE
from linviz.scene.tables.spelling import DateOrder


class Declaration(NamedTuple):
    group: str
    placeholder: str
    help: str
    form: Literal["one", "names", "repeated", "pairs", "on", "on-off"] = "one"
    """Pairs are repeated, each as COLUMN=VALUE. The last two are switches, without and with a flag that says off."""


def _option(*declaration: Any) -> Any:
    return field(default=None, metadata={"declaration": Declaration(*declaration)})


@dataclass(frozen=True)
class Options:
    """What the user asked for. None means not given. Values are text as typed, and are checked where they are used."""

    source: str | None = None
    settings: Mapping[str, str | bool] = field(default_factory=dict)
    """The seed and the models' parameters, by name. The catalog declares these."""

    target: str | None = _option("data", "COLUMN", "default: the suggested one, which `linviz table` names")
    features: str | Sequence[str] | None = _option(
        "data", "A,B,…", "default: numbers, and text with few levels", "names"
    )
    formula: str | None = _option("data", "TEXT", 'as in R: "y ~ a*b + log(c) + poly(d, 3)"; in place of those two')
    transform: Sequence[str] | None = _option("data", "COLUMN=log|sqrt", "repeatable; none undoes one", "pairs")
    label: str | None = _option("data", "COLUMN", "a column that names the points")
    split_column: str | None = _option("data", "COLUMN", "says train, validation or test; or TRUE or FALSE")
    where: str | None = _option("data", "RULE", "keep only these rows, as in \"origin == 'US' & year > 75\"")
    test_where: str | None = _option("data", "RULE", "make these rows the test rows")
    fill: bool | None = _option("data", "", "keep rows with missing features, filled from the training rows", "on-off")
    validation: str | None = _option("data", "SHARE", VALIDATION_SHARE.help)
    test: str | None = _option("data", "SHARE", TEST_SHARE.help)
    groups: str | None = _option("data", "COLUMN", "hold out whole groups; the default for repeated subjects")
    order: str | None = _option("data", "COLUMN", "hold out the last rows, and stretches; the default for a series")
    shuffle: bool | None = _option("data", "", "hold out rows at random, even of subjects or a series", "on")
    step: str | None = _option("data", "N", "the step of a lesson, from 1")
    model: str | None = _option("model", "NAME", ", ".join(all_models()))

    delimiter: str | None = _option("reading", "MARK", f"one character, or {', '.join(DELIMITERS)}")
    decimal: str | None = _option("reading", "point|comma", "the decimal mark, which settles 1,200 and 1.200")
    header_row: str | None = _option("reading", "LINE|none", "the line with the column names, counted from 1")
    last_row: str | None = _option("reading", "LINE", "the last line of data")
    encoding: str | None = _option("reading", "NAME", "such as utf-8, cp1251 or shift-jis")
    sheet: str | None = _option("reading", "NAME", "the sheet of a workbook")
    date_order: str | None = _option("reading", "|".join(get_args(DateOrder)), "settles 03/04/2020 and 24/03/01")
    missing: Sequence[str] | None = _option(
        "reading", "A,B,…", "more codes for a missing cell, such as -200", "repeated"
    )
    keep_codes: bool | None = _option("reading", "", "keep numbers such as -999 that look like such codes", "on")
    kind: Sequence[str] | None = _option("reading", "COLUMN=KIND", "number, text or date; can be repeated", "pairs")

    @classmethod
    def of(cls, source: str | None, values: Mapping[str, Any]) -> Self:
        """From values under the options' names, such as `test-where`. Other names are ignored."""
        given = {name: values[name] for name in declarations() if values.get(name) is not None}
        own = {name.replace("-", "_"): given.pop(name) for name in _FIELDS if name in given}
        return cls(source, given, **own)

    @property
    def given(self) -> dict[str, Any]:
        """The inverse of `of`."""
        own = {name: getattr(self, name.replace("-", "_")) for name in _FIELDS}
        return {name: value for name, value in own.items() if value is not None} | dict(self.settings)

    def as_flags(self) -> list[str]:
        """The words of a command line that gives these options, without the source."""
        words = []
        for name, value in self.given.items():
            form = declarations()[name].form
            if isinstance(value, bool):
                words += [f"--{name}"] if value else [f"--no-{name}"] if form == "on-off" else []
            elif form == "names" and isinstance(value, list):
                words.append(f"--{name}=" + ",".join('"' + text.replace('"', '""') + '"' for text in value))
            else:
                words += [f"--{name}={text}" for text in (value if isinstance(value, list) else [value])]
        return words


_FIELDS = {one.name.replace("_", "-"): one.metadata["declaration"] for one in fields(Options) if one.metadata}


@cache
def declarations() -> dict[str, Declaration]:
    """All options by name. Models that share a parameter's name share its option."""
    found = dict(_FIELDS)
    parameters = [SEED, *(parameter for model in all_models().values() for parameter in model.parameters)]
    for name in dict.fromkeys(parameter.name for parameter in parameters):
        first, *_ = same = [parameter for parameter in parameters if parameter.name == name]
        choices = "|".join(dict.fromkeys(choice for one in same for choice, _ in one.choices))
        placeholder = choices or {"integer": "N", "class": "CLASS"}.get(first.kind, "X")
        meanings = {one.label: one.help for one in reversed(same)}
        labelled = " ".join(f"{label}: {text}" for label, text in reversed(meanings.items()))
        help = labelled if len(meanings) > 1 and first.kind != "switch" else first.help
        found[name] = Declaration("model", placeholder, help, "on-off" if first.kind == "switch" else "one")
    return found
