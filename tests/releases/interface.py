"""Describes what programs can rely on: the public names, the flags and the JSON keys."""

import inspect
import io
import json
import re
import shlex
from contextlib import redirect_stdout, suppress
from pathlib import Path

import linviz.core
from linviz.catalog import all_models
from linviz.cli import main
from linviz.views.registry import all_views

HERE = Path(__file__).parent
TREES = shlex.quote(str(HERE / "trees.csv"))
HEIGHT = f"{TREES} --target height --features girth,age --split-column part"
SPECIES = f"{TREES} --target species --features girth,age --split-column part"


def printed(command):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):  # --help exits
        assert main(shlex.split(command)) == 0
    return output.getvalue()


def answer(command):
    return json.loads(printed(f"{command} --json"))


def signature(name):
    """Each parameter's name, how it can be passed, and its default."""
    parameters = inspect.signature(getattr(linviz.core, name)).parameters.values()
    return [[one.name, one.kind.name, None if one.default is one.empty else repr(one.default)] for one in parameters]


def flags(command):
    listed = [line for line in printed(f"{command} --help").splitlines() if line.startswith("  -")]
    return sorted({flag for line in listed for flag in re.findall(r"--[\w-]+", line.strip().split("  ")[0])})


def keys(value, path=""):
    """The path of each value, with its type unless it is null, as in `.metrics.train.mse: number`."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in keys(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in keys(item, f"{path}[]")}
    if value is None:
        return {path}
    return {f"{path}: {'text' if isinstance(value, str) else 'switch' if isinstance(value, bool) else 'number'}"}


def choices():
    """The words that a flag or a command takes."""
    found = {"model": set(all_models()), "view": {view.name for view in all_views()}}
    for model in all_models().values():
        for parameter in model.parameters:
            if parameter.choices:
                found[f"{model.name} --{parameter.name}"] = {choice for choice, _ in parameter.choices}
    found |= {kind: {entry["name"] for entry in entries} for kind, entries in answer("lessons").items()}
    return {name: " ".join(sorted(words)) for name, words in found.items()}


def filled(command):
    return command.format(height=HEIGHT, species=SPECIES, trees=TREES)


def json_commands():
    sources = {"regression": "{height}", "classification": "{species}"}
    for name, model in all_models().items():
        yield f"fit {sources.get(model.task, '{trees} --features girth,age')} --model {name} --predict {{trees}}"
    yield "fit {height} --model ridge --solver gd --validation 0.2 --latex"
    yield "path {height} --model lasso"
    yield "path {species} --model softmax --lambdas 1,2"
    yield "tune {height} --model ridge --over lambda --values 1,2 --folds 3"
    yield "table {trees}"
    yield "lessons"


def describe():
    commands = ["", *re.findall(r"^  linviz (\w+)", printed("--help"), re.MULTILINE)]
    return {
        "signatures": {name: signature(name) for name in linviz.core.__all__},
        "flags": {command: " ".join(flags(command)) for command in commands},
        "choices": choices(),
        "keys": {command: ", ".join(sorted(keys(answer(filled(command))))) for command in json_commands()},
    }
