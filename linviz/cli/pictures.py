"""The two commands that draw. They import Qt only once they run."""

import argparse
import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linviz.catalog.parameters import Parameter
from linviz.cli.comparing import add_repeat_flags, load_to_draw
from linviz.core.notices import Refusal
from linviz.files.opening import is_scene_file

LARGE_BYTES = 10_000_000
"""A larger table is read with the window already open, where it has progress and Cancel."""
SCALE: Parameter[float] = Parameter("scale", "Scale", "linear", 1.0, "Pixels per unit of --size in a PNG.", 0.1, 16)


@contextmanager
def _loading_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Refusal(f"Qt cannot be loaded ({error}). The README lists the system libraries that it needs.") from None


def add_window_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--present", action="store_true", help="start presenting, full screen")
    add_repeat_flags(parser)


def open_window(arguments: argparse.Namespace) -> int:
    source = arguments.source or ""
    is_large = os.path.isfile(source) and os.path.getsize(source) > LARGE_BYTES and not is_scene_file(Path(source))
    loaded = None if is_large else load_to_draw(arguments, for_window=True)
    gc.disable()  # until the window is up: all that the start makes is there to stay
    with _loading_qt():
        from linviz.gui.application import run_window
    return run_window(
        loaded or (Path(source), lambda: load_to_draw(arguments, for_window=True)), present=arguments.present
    )


def add_render_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", required=True, help="a .png, .svg or .pdf file")
    parser.add_argument("--size", metavar="WxH", default="1200x800", help="in pixels (default 1200x800)")
    parser.add_argument("--scale", metavar="X", default=SCALE.default, help=SCALE.help)
    parser.add_argument("--view", metavar="NAME", help="one view alone, such as data, path or error")
    parser.add_argument("--theme", metavar="light|dark|contrast", default="light")
    add_repeat_flags(parser)


def render(arguments: argparse.Namespace) -> None:
    size = re.fullmatch(r"(\d{1,6})[x×](\d{1,6})", arguments.size.lower())
    if not size:
        raise Refusal(f"--size takes WIDTHxHEIGHT, such as 1200x800, not “{arguments.size}”.")
    loaded = load_to_draw(arguments)
    with _loading_qt():
        from linviz.gui.figures import Figure, render_without_window
    figure = Figure(
        int(size[1]), int(size[2]), float(str(SCALE.check(arguments.scale))), arguments.view, arguments.theme
    )
    steps = loaded.opened.lesson.steps
    every_step = Path(arguments.out).suffix.lower() == ".pdf" and arguments.step is None
    render_without_window(steps if every_step else steps[loaded.index : loaded.index + 1], figure, Path(arguments.out))
