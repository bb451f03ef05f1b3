"""The commands and their arguments. Only the window, `render` and `report` import Qt."""

import argparse
import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, get_args

from linviz.analysis.evaluation.validation import Scoring
from linviz.analysis.reports import answers, readable
from linviz.analysis.reports.answers import Answer
from linviz.analysis.reports.provenance import with_provenance
from linviz.analysis.statistics.comparison import compare
from linviz.analysis.text.model_names import model_names
from linviz.base.notices import Notice, Refusal
from linviz.base.text import displayed
from linviz.catalog import tunable_names
from linviz.cli.comparing import add_with_flag, join_with_values, load_each
from linviz.cli.flags import add_options, options_of
from linviz.cli.pictures import add_render_flags, add_report_flags, add_window_flags, open_window, render, report
from linviz.cli.progress import progress_bar
from linviz.cli.table_report import table_json, table_text
from linviz.files.atomic import check_not_a_source, write_atomically
from linviz.files.export.latex import equation_latex
from linviz.files.export.listings import as_csv, as_latex, as_markdown
from linviz.files.export.script import script_for
from linviz.files.export.sheets import blanks_text, coefficients_csv, path_csv, predictions_csv, save_sheet
from linviz.files.library import examples, lesson_files, lesson_plan
from linviz.files.opening import is_scene_file, read_rows_to_predict
from linviz.files.scenes import SUFFIX, save_lesson
from linviz.jobs.requests import FitRequest
from linviz.options.folds import given_folds, given_scoring
from linviz.options.model import load
from linviz.options.reading import options_to_predict, read_options
from linviz.reading import read_table
from linviz.scene.pins import compared_models, make_current

SOURCE_HELP = "a data file, a scene (.linviz), - for standard input, or the name of a bundled lesson or example"
FORMATS = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}. See `{self.prog} --help`.")


class Command(NamedTuple):
    summary: str
    run: Callable[[argparse.Namespace], None]
    flags: tuple[Callable[[argparse.ArgumentParser], object], ...]


def _print(arguments: argparse.Namespace, answer: Answer, as_lines: Callable[[Answer], Iterable[str]]) -> None:
    answer = answers.strict(answer)
    print(json.dumps(answer, allow_nan=False) if arguments.json else displayed("\n".join(as_lines(answer))))


def _listed(text: str | None) -> list[str] | None:
    return None if text is None else text.split(",")


def _check_outputs(outputs: Iterable[str | None], *inputs: str | None) -> None:
    for output in filter(None, outputs):
        if output == "-":
            raise Refusal("An export goes to a file, and not to standard output. Give a name in place of -.")
        check_not_a_source(output, inputs)


def _fit(arguments: argparse.Namespace) -> None:
    loaded = load(options_of(arguments))
    _check_outputs((arguments.export_predictions, arguments.export_coefficients), arguments.source, arguments.predict)
    if arguments.save and not is_scene_file(Path(arguments.save)):
        raise Refusal(f"A scene opens only if its name ends in {SUFFIX}. Choose another name for --save.")
    rows = None
    if arguments.predict:
        rows = read_rows_to_predict(Path(arguments.predict), loaded.scene, options_to_predict(options_of(arguments)))
    digits = None if arguments.json else answers.READABLE_DIGITS
    answer = answers.fit_answer(loaded.scene, rows.table if rows else None, digits)
    answer["notices"] = [*loaded.notices, *answer["notices"], *(rows.notices if rows else ())]
    if arguments.latex:
        answer["latex"] = equation_latex(loaded.scene)
    if arguments.export_coefficients:
        save_sheet(coefficients_csv(loaded.scene), Path(arguments.export_coefficients))
    if arguments.export_predictions:
        save_sheet(predictions_csv(loaded.scene, rows.table if rows else None), Path(arguments.export_predictions))
        if blanks := blanks_text(loaded.scene, rows.table if rows else None):
            answer["notices"].append(Notice("blank-predictions", f"{arguments.export_predictions}: {blanks}"))
    if arguments.save:
        save_lesson(loaded.opened.lesson, Path(arguments.save))
    if arguments.latex and not arguments.json:
        print(answer["latex"])
    else:
        _print(arguments, answer, lambda plain: readable.fit_report(plain, loaded.scene))


def _path(arguments: argparse.Namespace) -> None:
    loaded = load(options_of(arguments))
    _check_outputs([arguments.export], arguments.source)
    answer = answers.path_answer(loaded.scene, _listed(arguments.lambdas))
    if arguments.export:
        save_sheet(path_csv(loaded.scene, answer["lambdas"]), Path(arguments.export))
    _print(arguments, answer | {"notices": [*loaded.notices, *answer["notices"]]}, readable.path_report)


def _tune(arguments: argparse.Namespace) -> None:
    loaded = load(options_of(arguments))
    folds = given_folds(arguments.folds, options_of(arguments), loaded.scene)
    scoring = given_scoring(arguments.score, [loaded.scene])
    answer = answers.tune_answer(loaded.scene, arguments.over, _listed(arguments.values), folds, scoring)
    _print(arguments, answer | {"notices": [*loaded.notices, *answer["notices"]]}, readable.tune_report)


def _compare(arguments: argparse.Namespace) -> None:
    if arguments.models:
        models, loads = zip(*load_each(arguments), strict=True)
        scenes = [loaded.scene for loaded in loads]
    else:
        loads = (load(options_of(arguments)),)
        models = compared_models(loads[0].scene)
        scenes = [make_current(loads[0].scene, model) for model in models]
    folds = given_folds(arguments.folds, options_of(arguments), scenes[0])
    scoring = given_scoring(arguments.score, scenes)
    found = compare(model_names(models), [FitRequest.of(scene) for scene in scenes], folds, scoring)
    # An option outside --with is of use if any of the models uses it.
    notices = [notice for notice in loads[0].notices if all(notice in loaded.notices for loaded in loads)]
    notices += [notice for loaded in loads for notice in loaded.notices if notice.code == "target-leak"]
    answer = found.report() | {"notices": [*dict.fromkeys(notices), *found.notices]}
    if arguments.format and not arguments.json:
        print(FORMATS[arguments.format](with_provenance(found.listing(), scenes)), end="")
    else:
        _print(arguments, answer, lambda plain: readable.compare_report(plain, found.listing()))


def _table(arguments: argparse.Namespace) -> None:
    reading = read_table(Path(arguments.file), read_options(options_of(arguments)))
    _print(arguments, table_json(reading), lambda _: [table_text(reading)])


def _code(arguments: argparse.Namespace) -> None:
    out = None if arguments.out == "-" else arguments.out
    _check_outputs([out], arguments.source)
    script = script_for(load(options_of(arguments)).scene)
    if out:
        write_atomically(Path(out), script.encode())
    else:
        print(script, end="")


def _lessons(arguments: argparse.Namespace) -> None:
    answer = {
        "lessons": [{"name": name, "title": lesson_plan(name).title} for name in lesson_files()],
        "examples": [{"name": name, "title": example.title} for name, example in examples().items()],
    }
    _print(arguments, answer, readable.lessons_report)


def _flag(name: str, metavar: str | None, help: str, **more: Any) -> Callable[[argparse.ArgumentParser], object]:
    return lambda parser: parser.add_argument(name, metavar=metavar, help=help, **more)


def _switch(name: str, help: str) -> Callable[[argparse.ArgumentParser], object]:
    return lambda parser: parser.add_argument(name, action="store_true", help=help)


SCORE_HELP = "default: log loss for softmax, logistic, lda and qda; else the mean squared error or the error rate"
_score_flag = _flag("--score", None, SCORE_HELP, choices=get_args(Scoring))
_format_flag = _flag("--format", None, "print the table alone, in this form", choices=FORMATS)
_folds_flag = _flag("--folds", "N|loo", "default: the validation rows if there are any, else 10 folds")
_json = _switch("--json", "print one JSON object")
SCENE_FLAGS = (_flag("source", "SOURCE", SOURCE_HELP), add_options)
COMMANDS = {
    "fit": Command(
        "fit and report",
        _fit,
        (
            _flag("--predict", "FILE", "rows to predict, with the feature columns by name"),
            _flag("--save", "SCENE", "save the scene"),
            _flag("--export-predictions", "FILE", "write the data, or the rows of --predict, with predictions as CSV"),
            _flag("--export-coefficients", "FILE", "write the coefficients as CSV"),
            _switch("--latex", "print the equation as LaTeX in place of the report"),
            _json,
            *SCENE_FLAGS,
        ),
    ),
    "path": Command(
        "the coefficients as λ changes",
        _path,
        (
            _flag("--lambdas", "A,B,…", "default: the knots, or a descending grid"),
            _flag("--export", "FILE", "write the path as CSV"),
            _json,
            *SCENE_FLAGS,
        ),
    ),
    "tune": Command(
        "the held-out error against a setting",
        _tune,
        (
            _flag("--over", "|".join(tunable_names()), "default: the model's main knob"),
            _flag("--values", "A,B,…", "default: a range that suits the data"),
            _folds_flag,
            _score_flag,
            _json,
            *SCENE_FLAGS,
        ),
    ),
    "compare": Command(
        "models side by side, on the same rows and folds",
        _compare,
        (add_with_flag, _folds_flag, _score_flag, _format_flag, _json, *SCENE_FLAGS),
    ),
    "table": Command(
        "how a file is read",
        _table,
        (
            _flag("file", "FILE", "a data file, or - for standard input"),
            _json,
            partial(add_options, groups=("reading",)),
        ),
    ),
    "render": Command("the plots as a figure", render, (add_render_flags, *SCENE_FLAGS)),
    "report": Command("the analysis, written up as a web page or a PDF", report, (add_report_flags, *SCENE_FLAGS)),
    "code": Command(
        "a standalone Python script that repeats the fit",
        _code,
        (_flag("--out", "FILE", "write it as UTF-8 in place of printing it"), *SCENE_FLAGS),
    ),
    "lessons": Command("the bundled lessons and examples", _lessons, (_json,)),
}


def run(words: list[str]) -> int:
    words = join_with_values(words)
    if words and words[0] in COMMANDS:
        command = COMMANDS[words[0]]
        parser = Parser(prog=f"linviz {words[0]}", description=f"{command.summary}.", allow_abbrev=False)
        for add in command.flags:
            add(parser)
        arguments = parser.parse_args(words[1:])
        with progress_bar(parser.prog):
            command.run(arguments)
        return 0
    listing = "\n".join(f"  linviz {name:8} {command.summary}" for name, command in COMMANDS.items())
    parser = Parser(
        prog="linviz",
        usage="linviz [SOURCE] [options]\n       linviz COMMAND … (each has its own --help)",
        description=f"See linear models. Without a command, the window opens.\n\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("source", metavar="SOURCE", nargs="?", help=SOURCE_HELP)
    add_window_flags(parser)
    add_options(parser)
    return open_window(parser.parse_args(words))
