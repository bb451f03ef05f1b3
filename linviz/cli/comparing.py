"""Several models on one command line: `--with` names them, and `--repeat` draws them side by side."""

import argparse
import dataclasses
import shlex
from typing import NoReturn

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.cli.flags import add_options, options_of
from linviz.files.opening import Loaded, Opened
from linviz.options.declared import Options
from linviz.options.formulas import REPLACED
from linviz.options.model import load, open_given
from linviz.scene.formulas.columns import target_text
from linviz.scene.pins import current_model, set_pins, set_repeat
from linviz.scene.scene import Pin, Scene
from linviz.scene.sources import with_dealing


class _OptionsParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"In --with: {message}.")


def add_with_flag(parser: argparse.ArgumentParser) -> None:
    help = "one model's options, on top of those outside; --name TEXT among them names it. Repeatable"
    parser.add_argument("--with", dest="models", metavar='"OPTIONS"', action="append", default=[], help=help)


def add_repeat_flags(parser: argparse.ArgumentParser) -> None:
    add_with_flag(parser)
    help = "repeat the large view side by side, as in degree=0,1,3,9 or model=ridge,lasso; pins takes those of --with"
    parser.add_argument("--repeat", metavar="SETTING=A,B,…|pins", help=help)


def join_with_values(words: list[str]) -> list[str]:
    """argparse would take the lone option in `--with --no-standardize` for one of the command's own."""
    rest = iter(words)
    return [f"--with={next(rest, '')}" if word == "--with" else word for word in rest]


def load_each(arguments: argparse.Namespace) -> list[tuple[Pin, Loaded]]:
    """The model and the scene of each `--with`. The source is read once."""
    opened = open_given(outer := options_of(arguments))
    each = [_load_one(text, outer, opened) for text in arguments.models]
    # If any model uses the groups' column as a term, no model deals by it, so that all share their folds.
    usual = opened.lesson.steps[0].scene.data.dealing
    for dealing in [one.scene.data.dealing for pin, one in each if usual.groups in pin.columns.features][:1]:
        for index, (pin, one) in enumerate(each):
            if one.scene.data.dealing == usual:
                each[index] = pin, _showing(one, with_dealing(one.scene, dealing))
    return each


def _showing(loaded: Loaded, scene: Scene) -> Loaded:
    lesson, steps = loaded.opened.lesson, list(loaded.opened.lesson.steps)
    steps[loaded.index] = replace(steps[loaded.index], scene=scene)
    return dataclasses.replace(loaded, opened=loaded.opened._replace(lesson=replace(lesson, steps=tuple(steps))))


def _load_one(text: str, outer: Options, opened: Opened) -> tuple[Pin, Loaded]:
    parser = _OptionsParser(add_help=False, allow_abbrev=False)
    add_options(parser, ("data", "model"))
    parser.add_argument("--name")
    try:
        words = shlex.split(text)
    except ValueError as fault:
        raise Refusal(f"--with cannot be read: {fault}.") from None
    inner = parser.parse_args(words)
    own = options_of(inner).given
    shared = outer.given | (dict.fromkeys(REPLACED) if "formula" in own else {})
    if shared.get("formula") and own.keys() & REPLACED:
        # As when a scene holds the formula: its target and columns stay unless others are named.
        opened = load(outer, opened=opened).opened._replace(reading=None)
        shared["formula"] = None
    own["transform"] = [*(outer.transform or ()), *own.get("transform", ())] or None
    loaded = load(Options.of(outer.source, shared | own), opened=opened)
    return replace(current_model(loaded.scene), name=inner.name or ""), loaded


def load_to_draw(arguments: argparse.Namespace) -> Loaded:
    """The models of `--with` are pinned, and the last of them is current."""
    each = load_each(arguments) if arguments.models else []
    loaded = each[-1][1] if each else load(options_of(arguments))
    scene = loaded.scene
    if len({target_text(pin.columns) for pin, _ in each}) > 1:
        raise Refusal("These models have different targets, so they cannot be compared.")
    if each:
        scene = set_pins(scene, [pin for pin, _ in each])
    if arguments.repeat is not None:
        over, _, values = arguments.repeat.partition("=")
        if over != "pins" and not values:
            raise Refusal(f"--repeat takes pins or SETTING=A,B,…, such as degree=0,1,3,9, not “{arguments.repeat}”.")
        scene = set_repeat(scene, over, [{"on": True, "off": False}.get(text, text) for text in values.split(",")])
    return _showing(loaded, scene)
