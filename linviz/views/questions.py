"""The question that each view answers, by which the menus group them."""

from collections.abc import Iterable
from functools import cache

from linviz.views.registry import view_modules
from linviz.views.view import View

QUESTIONS = {
    "data": "Data",
    "weights": "Weights",
    "evaluation": "Is it good?",
    "statistics": "Is it good?",
    "mechanics": "Inside the solver",
}
"""The menu heading for each subpackage. A module can choose another subpackage's with `LISTED_WITH`."""


@cache
def _question_by_view() -> dict[str, str]:
    found = {}
    for module in view_modules():
        for view in (one for one in vars(module).values() if isinstance(one, View)):
            found[view.name] = QUESTIONS[vars(module).get("LISTED_WITH", module.__name__.split(".")[2])]
    return found


def by_question(views: Iterable[View]) -> dict[str, list[View]]:
    """Group views under the menu headings, omitting empty groups."""
    groups: dict[str, list[View]] = {question: [] for question in QUESTIONS.values()}
    for view in views:
        groups[_question_by_view()[view.name]].append(view)
    return {question: own for question, own in groups.items() if own}
