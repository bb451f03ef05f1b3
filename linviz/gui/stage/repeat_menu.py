"""The menu that repeats a view side by side. It stays open while values are ticked, and the panels follow."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QInputDialog, QMenu, QWidget, QWidgetAction

from linviz.analysis.fitting.ranges import knob_range
from linviz.base.numbers import number
from linviz.catalog import all_models
from linviz.catalog.parameters import Parameter, Value
from linviz.controls.control import model_controls
from linviz.gui.session import Edit, Session
from linviz.gui.widgets import caption
from linviz.scene.edits import set_display
from linviz.scene.pins import grouping_columns, set_repeat
from linviz.scene.scene import Scene
from linviz.worker.scheduler import Pending, Scheduler

MOST_OFFERED = 16
RANGE_SECONDS = 0.2
"""The time that the menu may spend computing a setting's range."""


def add_repeat_menu(parent: QMenu, session: Session, enlarge: Edit) -> None:
    """`enlarge` makes the menu's view the large one, since only that has room for panels."""

    def repeat(over: str, values: Sequence[Value]) -> None:
        session.edit(lambda scene: set_repeat(enlarge(scene), over, values))

    def add_ticks(title: str, over: str, offered: Callable[[], Sequence[tuple[Value, str]]]) -> QMenu:
        def fill() -> None:
            if not ticks.defaultWidget():
                ticks.setDefaultWidget(_ticks(session, over, offered(), repeat))
                submenu.insertAction(next(iter(submenu.actions()), ticks), ticks)

        submenu = QMenu(caption(title), menu)
        ticks = QWidgetAction(submenu)
        submenu.aboutToShow.connect(fill)
        menu.addMenu(submenu)
        return submenu

    def ask(parameter: Parameter[Value]) -> None:
        text, is_accepted = QInputDialog.getText(parent.parentWidget(), parameter.label, "Values, with commas between:")
        if is_accepted:
            repeat(parameter.name, text.replace(",", " ").split())

    scene, menu = session.scene, QMenu("Side by side", parent)
    parent.addMenu(menu)
    menu.addAction("The pinned models", partial(repeat, "pins", ()))
    for name in grouping_columns(scene)[:MOST_OFFERED]:
        menu.addAction(caption(f"The rows of each {name}"), partial(repeat, "groups", (name,)))
    add_ticks(
        "Models", "model", lambda: [(one.name, one.title) for one in all_models().values() if one.task == scene.task]
    )
    for parameter in (control.parameter for control in model_controls(scene)):
        submenu = add_ticks(parameter.label, parameter.name, partial(_offered, scene, parameter))
        if parameter.kind in ("integer", "linear", "log"):
            submenu.addAction("Other values…", partial(ask, parameter))
    if scene.display.repeat:
        parent.addAction("Back to one plot", lambda: session.edit(lambda scene: set_display(scene, repeat=None)))


def _ticked(scene: Scene, over: str) -> tuple[Value, ...]:
    return repeat.values if (repeat := scene.display.repeat) and repeat.over == over else ()


def _ticks(
    session: Session, over: str, offered: Sequence[tuple[Value, str]], repeat: Callable[[str, Sequence[Value]], None]
) -> QWidget:
    def follow() -> None:
        repeat(over, [value for value, box in boxes.items() if box.isChecked()])
        for value, box in boxes.items():  # one too many is refused
            box.setChecked(value in _ticked(session.scene, over))

    widget, boxes = QWidget(), {value: QCheckBox(caption(title)) for value, title in offered}
    grid, columns = QGridLayout(widget), 4 if all(len(title) < 7 for _, title in offered) else 1
    for place, (value, box) in enumerate(boxes.items()):
        box.setChecked(value in _ticked(session.scene, over))
        box.clicked.connect(follow)
        grid.addWidget(box, *divmod(place, columns))
    return widget


def _offered(scene: Scene, parameter: Parameter[Value]) -> Sequence[tuple[Value, str]]:
    if parameter.kind == "switch":
        return (False, "off"), (True, "on")
    if parameter.kind in ("choice", "class"):
        return parameter.choices
    low, high = parameter.slider or ((1e-4, 1e4) if parameter.kind == "log" else (parameter.low, parameter.low + 15))
    with suppress(Pending), Scheduler().allowing(RANGE_SECONDS):
        low, high = knob_range(scene, parameter)
    if parameter.kind == "log":
        values = [float(f"1e{power}") for power in range(round(math.log10(low)), round(math.log10(high)) + 1)]
    elif parameter.kind == "integer":
        values = [*range(int(low), min(int(high), 12) + 1), *(one for one in (15, 20, 50, 100) if low <= one <= high)]
    else:
        values = [float(f"{low + (high - low) * step / 10:.3g}") for step in range(11)]
    chosen = (one for one in _ticked(scene, parameter.name) if isinstance(one, int | float))
    return [(value, number(value)) for value in sorted({*values[:MOST_OFFERED], *chosen})]
