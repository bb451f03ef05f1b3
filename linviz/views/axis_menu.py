"""The menu that an axis's label opens."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene


class Choice(NamedTuple):
    title: str
    edit: Callable[[Scene], Scene]
    is_current: bool = False


AxisMenu: TypeAlias = Callable[[], Sequence[Sequence[Choice]]]
"""Gives groups of choices, which lines separate. It is called only when the menu opens."""


def option_choices(parameter: Parameter[Value], current: Value) -> list[Choice]:
    """One for each value of a view's option."""
    return [
        Choice(title, partial(set_option, parameter=parameter, value=value), value == current)
        for value, title in parameter.choices
    ]


def option_menu(parameter: Parameter[Value], current: Value) -> AxisMenu:
    return lambda: [option_choices(parameter, current)]
