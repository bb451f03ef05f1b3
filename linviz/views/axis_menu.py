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
"""Returns groups of choices, shown between separators. It is called only when the menu opens."""


def option_menu(parameter: Parameter[Value], current: Value) -> AxisMenu:
    """A choice for each value of a view's option."""
    edit = partial(set_option, parameter=parameter)
    return lambda: [[Choice(title, partial(edit, value=one), one == current) for one, title in parameter.choices]]
