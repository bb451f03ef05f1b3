"""Notices for where linviz, which treats a frame as it does a file, departs from what pandas would do."""

from collections.abc import Iterator

from linviz.api.frames import has_own_order
from linviz.core.notices import Notice
from linviz.files.reading.findings import quoted
from linviz.scene.defaults import other_columns
from linviz.scene.formulas.columns import factors_in
from linviz.scene.formulas.expressions import resolved
from linviz.scene.formulas.syntax import Call, Chain, Name, Node, Prefix, parse
from linviz.scene.scene import Scene

MOST_NAMED = 20


def booleans_left_out(scene: Scene) -> Iterator[Notice]:
    """Of the default features. The dummies that pandas makes are booleans, which we take for labels."""
    left_out = [
        quoted(column.name)
        for column in other_columns(scene.data, scene.columns.target)
        if {level.lower() for level in column.levels} == {"false", "true"}
        and column.name not in (*scene.columns.features, scene.columns.label)
    ]
    if left_out:
        names = ", ".join(left_out[:MOST_NAMED]) + (" and more" if left_out[MOST_NAMED:] else "")
        yield Notice(
            "booleans-left-out",
            f"Only numbers are features by default, so these booleans are left out: {names}. "
            "Name them in `features` or in a formula, or convert them to numbers.",
        )


def orders_ignored(frame: object, scene: Scene) -> Iterator[Notice]:
    data, columns = scene.data, scene.columns
    factors = factors_in([*(columns.terms or ()), (columns.response,) if columns.response else ()])
    trees = [resolved(parse(rule), data.table) for rule in (data.where, data.split.test_where) if rule]
    trees += [argument for factor in factors.values() for argument in factor.arguments]
    for name in dict.fromkeys(name for tree in trees for name in _ranked(tree)):
        if has_own_order(frame, name):
            yield Notice(
                "order-ignored",
                f"{quoted(name)} is compared in alphabetical order, and not in that of its categories. "
                "Name the categories with == and |, or compare them in the frame.",
            )


def _ranked(tree: Node) -> Iterator[str]:
    """The names that stand beside < or >."""
    match tree:
        case Chain(first, (("<" | "<=" | ">" | ">=", second),)):
            for side in (first, second):
                yield from [side.name] if isinstance(side, Name) else _ranked(side)
        case Chain(first, rest):
            for part in (first, *(part for _, part in rest)):
                yield from _ranked(part)
        case Call(_, (operand,)) | Prefix(_, operand):
            yield from _ranked(operand)
