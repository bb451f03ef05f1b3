"""A lesson's effects on any view: hidden answers, a faint copy of the initial fit, zooms and annotations."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from linviz.analysis.text.model_names import setting_text
from linviz.analysis.text.typeset import split_formulas, typeset
from linviz.base.notices import Refusal
from linviz.scene.pins import current_model, is_same_model
from linviz.scene.scene import Annotation, Zoom
from linviz.views.marks import Arrow, Handle, Line, Mark, Note, Points, Readout, Rule, Sheet, Text, look_alike
from linviz.views.multiples import are_alike
from linviz.views.parts.box import BOX
from linviz.views.parts.framing import picture_of
from linviz.views.view import Context, Frame, Layer, View, Viewport, subject_of

KEPT_BACK = "This comes with the answer."
MASK = "?"
NUMBER = r"(?<![\w.^])[−+-]?\d[\d,]*(?:\.\d+)?(?:e[−+-]?\d+)?(?:\s?×\s?10)?[⁻⁰¹²³⁴-⁹]*(?!\d*-[a-z])"
"""Matches a standalone number, but not those in “x1” or “10-fold”."""
BOLD_LINE = 2.0
"""Thinner lines, such as residuals and contours, leave no ghost."""
NOTE_LETTERS = 26


def staged_layers(view: View, panel: int | None = None) -> list[Layer]:
    """The ghost lies just above the backmost layer, which may be a tint, and the annotations above all."""
    back, *front = (layer._replace(draw=partial(_without_secrets, layer)) for layer in view.layers)
    ghost = [Layer(partial(_ghost, view))] if panel is None else []
    return [back, *ghost, *front, Layer(partial(_annotations, view.name, panel))]


def check_not_kept_back(view: View, context: Context) -> None:
    """Refuse a view that would reveal a hidden fit. Only a data plot whose positions do not use the fit passes."""
    if "fit" in context.hidden:
        picture = picture_of(context.scene)
        is_placed_by_fit = picture == "agreement" or (picture == "components" and context.scene.task == "projection")
        if view.name != "data" or is_placed_by_fit:
            raise Refusal(KEPT_BACK)


def staged_frame(view: View, context: Context, frame: Frame) -> Frame:
    if "numbers" in context.hidden and view.name != "data":
        frame = replace(frame, title=_masked(context, frame.title))
    for zoom in context.scene.display.zooms:
        if is_meant_for(zoom, view.name, Viewport(frame.x, frame.y)):
            left, right, bottom, top = zoom.limits
            x, y = replace(frame.x, low=left, high=right), replace(frame.y, low=bottom, high=top)
            return replace(frame, x=x, y=y, key=(frame.key, zoom))
    return frame


def is_meant_for(part: Zoom | Annotation, view_name: str, viewport: Viewport) -> bool:
    """Whether a zoom or annotation was made for this view with these axes."""
    return part.view == view_name and part.axes in (None, viewport.keys)


def _without_secrets(layer: Layer, context: Context) -> Iterable[Mark]:
    marks = layer.draw(context)
    if "fit" in context.hidden:
        marks = map(partial(_unfitted, context), marks) if layer.is_given else _of_other_fits(context, marks)
    if "best" in context.hidden and not layer.is_given:
        marks = (mark for mark in marks if not _is_best(mark))
    if "numbers" in context.hidden and not layer.is_given:
        marks = map(partial(_without_numbers, context), marks)
    return marks


def _unfitted(context: Context, mark: Mark) -> Mark:
    """Rows without the color of their cluster, or the size of their weight."""
    if isinstance(mark, Points) and context.scene.task == "clustering" and isinstance(mark.color, int):
        return replace(mark, symbol="o", color="train", label="")
    if isinstance(mark, Points) and context.model.row_weights and isinstance(mark.size, np.ndarray):
        return replace(mark, size=Points.size, label="")
    return mark


def _of_other_fits(context: Context, marks: Iterable[Mark]) -> Iterator[Mark]:
    current = current_model(context.scene)
    colors = {f"pin{pin.color}" for pin in context.scene.display.pins if not is_same_model(pin, current)}
    return (mark for mark in marks if mark.color in colors)


def _is_best(mark: Mark) -> bool:
    return isinstance(mark, Points | Handle) and mark.symbol == "star" and not isinstance(mark.color, int)


def _without_numbers(context: Context, mark: Mark) -> Mark:
    def mask_cell(text: str) -> str:
        """About as wide as it was, so that the tables stay in place when the answer comes."""
        return _masked(context, text).rjust(len(text), "\N{FIGURE SPACE}")

    if isinstance(mark, Text | Note):
        return replace(mark, text=_masked(context, mark.text))
    if isinstance(mark, Readout):
        return replace(mark, label=_masked(context, mark.label))
    if isinstance(mark, Sheet):
        blocks = [block._replace(rows=[list(map(mask_cell, row)) for row in block.rows]) for block in mark.blocks]
        pairs = zip(mark.blocks, blocks, strict=True)
        return replace(mark, blocks=[block if block.is_given else masked for block, masked in pairs])
    return mark


def _masked(context: Context, text: str) -> str:
    """Replace the numbers in a text with `MASK`, except settings such as λ = 0.1."""
    settings = context.request.settings
    kept = "|".join(re.escape(setting_text(one, settings[one])) for one in context.model.parameters) or "(?!)"
    return re.sub(rf"({kept})(?![\d.])|{NUMBER}", lambda found: found[1] or MASK, text)


def _ghost(view: View, context: Context) -> Iterator[Mark]:
    """The bold lines and the handles that a lesson's action or a jump has moved, where they were."""
    if context.start is None or subject_of(context.start.scene) != subject_of(context.scene):
        return
    viewport = context.viewport
    before = context.start._replace(viewport=viewport)
    label = "at the start" if context.is_played else ""  # a jump's ghost is too brief for the legend
    with suppress(Refusal):  # then there was nothing to see at the start
        frame = view.frame(before) if view.suits(before.scene) else Frame("")
        if frame.key == BOX or not (are_alike(frame.x, viewport.x) and are_alike(frame.y, viewport.y)):
            return
        for layer in (layer for layer in view.layers if not (layer.cached or layer.transient or layer.is_given)):
            if earlier := list(_ghosts_of(layer.draw(before), label)):
                now = list(_ghosts_of(layer.draw(context._replace(hover=None)), label))
                yield from (mark for mark in earlier if not any(look_alike(mark, other) for other in now))


def _ghosts_of(marks: Iterable[Mark], label: str) -> Iterator[Mark]:
    for mark in marks:
        ghost: Mark
        if isinstance(mark, Line) and mark.width >= BOLD_LINE and np.isfinite(mark.x).any():
            ghost = Line(mark.x, mark.y, mark.width)
        elif isinstance(mark, Rule) and mark.width >= BOLD_LINE:
            ghost = Rule(mark.x, mark.y, mark.width)
        elif isinstance(mark, Handle) and not _is_best(mark):
            ghost = Points([mark.x], [mark.y], mark.symbol, mark.size)
        else:
            continue
        yield replace(ghost, color=mark.color, alpha=0.3, label=label if isinstance(mark, Line) else "")


def annotations_in(context: Context, view_name: str, panel: int | None) -> Iterator[Annotation]:
    for one in context.scene.display.annotations:
        is_due = one.when in ("always", "after" if context.is_played else "before")
        if is_due and one.panel == 1 + (panel or 0) and is_meant_for(one, view_name, context.viewport):
            yield one


def note_text(annotation: Annotation) -> str:
    return annotation.text if "$" in annotation.text else textwrap.fill(annotation.text, NOTE_LETTERS)


def _annotations(view_name: str, panel: int | None, context: Context) -> Iterator[Mark]:
    viewport = context.viewport
    for one in annotations_in(context, view_name, panel):
        anchor = (0.5, 0.5)
        if one.to is not None:
            yield Arrow(one.at, one.to, 2.5, color="accent")
            across = viewport.width * float(np.diff(viewport.x.share((one.at[0], one.to[0])))[0])
            up = viewport.height * float(np.diff(viewport.y.share((one.at[1], one.to[1])))[0])
            # The words lie behind the arrow's tail.
            anchor = (float(across > 0), 0.5) if abs(across) > 1.5 * abs(up) else (0.5, float(up < 0))
        for formula in (piece for piece, is_formula in split_formulas(one.text) if is_formula):
            with suppress(Refusal):
                typeset(formula, True)  # so that the plot is not complete without it
        if text := note_text(one):
            yield Text(*one.at, text, anchor, bold=True, boxed=True, has_formulas="$" in text, color="accent")
