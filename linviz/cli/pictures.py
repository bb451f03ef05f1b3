"""The commands that draw. They import Qt and the views only once they run."""

import argparse
import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.base.themes import THEME_NAMES
from linviz.catalog.parameters import Parameter
from linviz.cli.comparing import add_repeat_flags, load_to_draw
from linviz.cli.flags import options_of
from linviz.files.atomic import check_not_a_source
from linviz.files.opening import Origin, is_scene_file
from linviz.files.scenes import SUFFIX, save_lesson
from linviz.options.reading import read_options
from linviz.reading import parse_typed_number
from linviz.scene.edits import set_display
from linviz.scene.exercises import for_students
from linviz.scene.scene import Action, Lesson, LessonStep

LARGE_BYTES = 10_000_000
"""A larger table is read with the window already open, where it has progress and Cancel."""
PLAYS = {"solver": Action("solve"), "samples": Action("resample")}
SCALE: Parameter[float] = Parameter("scale", "Scale", "linear", 1.0, "Pixels per unit of --size in a PNG.", 0.1, 16)


@contextmanager
def _loading_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Refusal(f"Qt cannot be loaded ({error}). docs/installing.md lists the libraries it needs.") from None


def add_window_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--present", action="store_true", help="start presenting, full screen")
    add_repeat_flags(parser)


def open_window(arguments: argparse.Namespace) -> int:
    source = arguments.source or ""
    is_large = os.path.isfile(source) and os.path.getsize(source) > LARGE_BYTES and not is_scene_file(Path(source))
    loaded = None if is_large else load_to_draw(arguments)
    gc.disable()  # until the window is up, since startup makes no garbage to collect
    with _loading_qt():
        from linviz.gui.application import run_window
    return run_window(loaded or (Path(source), lambda: load_to_draw(arguments)), present=arguments.present)


def add_render_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="FILE",
        required=True,
        help="a .png, .svg, .pdf or animated .gif file; or, for a lesson without its notes, .html or .linviz",
    )
    parser.add_argument("--size", metavar="WxH", default="1200x800", help="in pixels (default 1200x800)")
    parser.add_argument("--scale", metavar="X", default=SCALE.default, help=SCALE.help)
    parser.add_argument("--view", metavar="NAME", help="one view alone, such as data, path or error")
    parser.add_argument("--theme", metavar="|".join(THEME_NAMES), default="light")
    parser.add_argument("--title", metavar="TEXT", default="", help="above the figure; $…$ is a formula")
    parser.add_argument("--moment", choices=("before", "after"), help="a lesson's slide before or after its click")
    parser.add_argument("--handout", action="store_true", help="a lesson as a PDF to print, two slides to a page")
    parser.add_argument("--no-answers", action="store_true", help="leave a lesson's answers out")
    parser.add_argument("--play", metavar="WHAT", help="for a GIF: solver, samples, KNOB or KNOB=END")
    add_repeat_flags(parser)


def render(arguments: argparse.Namespace) -> None:
    size = re.fullmatch(r"(\d{1,6})[x×](\d{1,6})", arguments.size.lower())
    if not size:
        raise Refusal(f"--size takes WIDTHxHEIGHT, such as 1200x800, not “{arguments.size}”.")
    loaded = load_to_draw(arguments)
    path, lesson, view = Path(arguments.out), loaded.opened.lesson, arguments.view
    suffix, step = path.suffix.lower(), lesson.steps[loaded.index]
    if arguments.play and suffix != ".gif":
        raise Refusal("--play makes an animation, whose name must end in .gif.")
    if arguments.handout and suffix != ".pdf":
        raise Refusal("A handout's name must end in .pdf.")
    if arguments.no_answers and (arguments.moment == "after" or suffix not in (".pdf", ".html", SUFFIX)):
        raise Refusal(f"--no-answers is for a .pdf, .html or {SUFFIX} file, without --moment after.")
    check_not_a_source(path, [arguments.source])
    for_them = for_students(lesson, notes=False, answers=not arguments.no_answers)
    if suffix == SUFFIX:
        return save_lesson(for_them, path)
    with _loading_qt():
        from linviz.controls.slides import after, before
        from linviz.gui.printing.animation import save_animation
        from linviz.gui.printing.figures import save_figure, start_without_window
        from linviz.gui.printing.gradual import finish
        from linviz.gui.printing.handout import save_handout
        from linviz.gui.printing.page import Figure, Page, lesson_pages
        from linviz.gui.printing.web_page import save_web_page
    start_without_window()
    scale = float(str(SCALE.check(arguments.scale)))
    figure = Figure(int(size[1]), int(size[2]), scale, view, arguments.theme, arguments.title)
    if suffix == ".html":
        figure.check()
        steps = for_them.steps if arguments.step is None else (for_them.steps[loaded.index],)
        return finish(save_web_page(Lesson(steps, arguments.title or lesson.title), path, arguments.theme))
    if suffix == ".gif":
        return finish(save_animation(replace(step, action=_played(step, arguments.play)), figure, path))
    steps = lesson.steps if suffix == ".pdf" and arguments.step is None else (step,)
    if arguments.moment:
        moment = before if arguments.moment == "before" else after
        pages = [Page.showing(moment(one), view, has_foot=not view) for one in steps]
    else:
        pages = (
            lesson_pages(steps, view, answers=not arguments.no_answers)() if suffix == ".pdf" else [Page.of(step, view)]
        )
    if arguments.handout:
        return save_handout(pages, arguments.title or lesson.title, path)
    save_figure(pages, figure, path)


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", required=True, help="an .html or .pdf file")
    parser.add_argument("--reveal", action="store_true", help="reveal the test rows, and report their error")
    parser.add_argument("--origin", help=argparse.SUPPRESS)  # the library's: where the scene that it pipes came from
    add_repeat_flags(parser)


def report(arguments: argparse.Namespace) -> None:
    loaded, path, source = load_to_draw(arguments), Path(arguments.out), arguments.origin or arguments.source
    check_not_a_source(path, [source])
    scene = set_display(loaded.scene, test_revealed=True) if arguments.reveal else loaded.scene
    if not loaded.opened.lesson.steps[loaded.index].plots:
        raise Refusal("This step has no fit to report on. Choose another with --step.")
    with _loading_qt():
        from linviz.gui.printing.figures import start_without_window
        from linviz.gui.printing.gradual import finish
        from linviz.gui.printing.page import Page
        from linviz.gui.printing.report import save_report
    start_without_window()
    origin = Origin(source, read_options(options_of(arguments)), loaded.index + 1)
    finish(save_report(Page.of(LessonStep(scene)), origin, path))


def _played(step: LessonStep, play: str | None) -> Action:
    """The action that `--play` names. By default it is the step's own, or else a sweep of the main knob."""
    from linviz.controls.actions import sweep_across, sweepable
    from linviz.controls.control import main_knob

    if play is None and step.action:
        return step.action
    if play in PLAYS:
        return PLAYS[play]
    knob, _, end = (play or main_knob(step.scene)).partition("=")
    if knob not in (knobs := dict(sweepable(step.scene))):
        raise Refusal(f"--play takes {', '.join([*PLAYS, *knobs])} here, not “{knob}”.")
    return Action("sweep", knob, parse_typed_number(end)) if end else sweep_across(step.scene, knob)
