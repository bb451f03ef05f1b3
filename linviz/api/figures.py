"""A fit's plots, for a notebook or a file."""

import os
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from linviz.api.frames import label_of
from linviz.api.keywords import file_name
from linviz.api.processes import run_to_end
from linviz.base.notices import Refusal
from linviz.base.themes import check_theme
from linviz.files.scenes import encode
from linviz.scene.scene import Lesson, LessonStep, Scene

NOTEBOOK_SCALE = 2
"""Pixels per unit of size, so that a figure is sharp on a dense screen."""


class Figure:
    """Made by `Fit.figure`. It displays in Jupyter, and needs no screen."""

    def __init__(self, scene: Scene, view: str | None, size: tuple[int, int], theme: str) -> None:
        from linviz.views.registry import view_named  # the views take too long to import for every fit

        if not isinstance(view, str | None):
            raise Refusal(f"view takes one name, not {view!r}. Make a figure for each view.")
        if view is not None:
            view_named(scene, view)
        check_theme(theme)
        if not isinstance(size, tuple | list) or len(size) != 2 or not all(label_of(n).isdecimal() for n in size):
            raise Refusal(f"size takes a width and a height in whole pixels, such as (800, 500), not {size!r}.")
        self._scene, self._view, self._theme = scene, view, theme
        self._size = [int(side) for side in size]

    def save(self, path: str | os.PathLike[str], *, scale: float = 1) -> None:
        """Write a .png, .svg or .pdf file. `scale` multiplies the pixels of a PNG."""
        if not (name := file_name(path)):
            raise Refusal(f"A figure is saved under a file's name, such as fit.png, not {path!r}.")
        flags = {
            "out": Path(name).absolute(),
            "size": "x".join(map(str, self._size)),
            "scale": scale,
            "view": self._view,
            "theme": self._theme,
        }
        words = [f"--{name}={value}" for name, value in flags.items() if value is not None]
        run_to_end(["render", "-", *words], encode(Lesson((LessonStep(self._scene),))))

    @cached_property
    def _png(self) -> bytes:
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "figure.png"), scale=NOTEBOOK_SCALE)
            return path.read_bytes()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._png, {"width": self._size[0]}

    def __repr__(self) -> str:
        return f"<linviz.Figure: {self._view or 'the plots'} of {self._scene.settings.model}>"
