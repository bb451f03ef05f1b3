"""How rows are dealt into sets and folds, for the JSON and in words."""

from collections.abc import Mapping

from linviz.scene.dependence import unit_keys
from linviz.scene.scene import Dealing
from linviz.scene.tables.table import Table


def dealing_answer(table: Table, dealing: Dealing) -> dict[str, object]:
    has_copies = unit_keys(table, Dealing(copies=dealing.copies)) is not None
    return {"groups": dealing.groups, "order": dealing.order, "copies": has_copies}


def dealing_sentence(answer: Mapping[str, object]) -> str:
    if answer["groups"]:
        return f"Rows are held out by “{answer['groups']}”, in whole groups."
    if answer["order"]:
        return f"Rows are held out in the order of “{answer['order']}”: test rows are the last, folds are stretches."
    return f"Rows are held out at random{', each with its exact copies' if answer['copies'] else ''}."
