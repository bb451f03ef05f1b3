"""The declared options as flags."""

import argparse
from typing import Any

from linviz.options.declared import Options, declarations

HEADINGS = {"reading": ("reading a table", "Each is detected unless it is given.")}
SWITCHES: dict[str, Any] = {"on": "store_true", "on-off": argparse.BooleanOptionalAction}


def add_options(parser: argparse.ArgumentParser, groups: tuple[str, ...] = ("data", "model", "reading")) -> None:
    for title in groups:
        section = parser.add_argument_group(*HEADINGS.get(title, (title, None)))
        for name, (group, placeholder, help, form) in declarations().items():
            how = {"action": "append" if form in ("repeated", "pairs") else "store", "metavar": placeholder}
            more: dict[str, Any] = {"action": SWITCHES[form]} if form in SWITCHES else how
            if group == title:
                section.add_argument(f"--{name}", dest=name, default=None, help=help.replace("%", "%%"), **more)


def options_of(arguments: argparse.Namespace) -> Options:
    return Options.of(vars(arguments).get("source"), vars(arguments))
