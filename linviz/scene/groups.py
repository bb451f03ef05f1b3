"""One line for all groups of rows, parallel lines or a slope for each, as edits of the terms."""

from typing import Literal, TypeAlias

from linviz.base.notices import Refusal
from linviz.scene.formulas.columns import columns_in
from linviz.scene.formulas.syntax import quoted_name
from linviz.scene.scene import Scene, Term
from linviz.scene.terms import is_expanded, terms_of, tick_terms

Lines: TypeAlias = Literal["one", "parallel", "own"]


def _terms_with(scene: Scene, *names: str) -> list[Term]:
    return [term for term in terms_of(scene) if {*names} <= {*columns_in([term], scene.data.table)}]


def lines_of(scene: Scene, name: str, group: str) -> Lines:
    """Which lines the model fits along the feature `name` for the levels of the column `group`."""
    if group not in scene.columns.features:
        return "one"
    return "own" if _terms_with(scene, name, group) else "parallel"


def with_lines(scene: Scene, name: str, group: str, lines: Lines) -> Scene:
    if lines == "one":
        return tick_terms(scene, _terms_with(scene, group), False)
    if lines == "own" and is_expanded(scene):
        raise Refusal(
            "This basis and degree make terms for all groups at once. For own slopes, write them in the formula."
        )
    factor = quoted_name(group)
    parallel = tick_terms(tick_terms(scene, [(factor,)], True), _terms_with(scene, name, group), False)
    if lines == "parallel":
        return parallel
    along = [term for term in terms_of(parallel) if columns_in([term], scene.data.table) == (name,)]
    return tick_terms(parallel, [(*term, factor) for term in along or [(quoted_name(name),)]], True)
