"""The fit's matrix arithmetic, worked out on the user's own numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from linviz.analysis.fitting.fit import fit, predictions, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.analysis.mechanics.normal_equations import normal_equations
from linviz.analysis.weights.equation import design_names
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Array
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Block, Mark, Sheet
from linviz.views.mechanics.own_numbers import OWN_NUMBERS
from linviz.views.parts.captions import shortened
from linviz.views.parts.query import answer_at_pointer, query_name, row_name
from linviz.views.view import Context, Frame, Layer, View, model_of, option

RANK_ONLY: Parameter[bool] = Parameter(
    "rank-only", "Only the rank", "switch", False, "X or, with a penalty, XᵀX + λI; the eigenvalues; the rank."
)
DIGITS = 4
NARROW = 450
"""A narrower plot gives the eigenvalues and the rank only if the rank falls short."""
FEW_TERMS = 3
"""With no more terms than this, a score needs no table of its parts."""
ROUNDING = 1e-13
"""Entries below this fraction of the largest are rounding error, and are shown as 0."""
Shown = Sequence[int | None]
"""The indices to show, where None stands for an ellipsis."""


def _shown_indices(count: int, most: int, keep: int | None = None) -> Shown:
    """At most `most` indices: the first few, an ellipsis, and then `keep` or the last."""
    if count <= most:
        return range(count)
    first = [*range(most - 2)]
    if keep is None or keep in first or keep == count - 1:
        return [*first, None, count - 1]
    return [*first[:-1], None, keep, None]


def _cells(values: Array, rows: Shown, columns: Shown = (0,), floor: Array | float = 0.0) -> list[list[str]]:
    """Entries no larger than their `floor` are shown as 0."""
    matrix = values.reshape(len(values), -1)
    floors = np.broadcast_to(floor, matrix.shape)

    def cell(row: int | None, column: int | None) -> str:
        if row is None or column is None:
            return "⋱" if row is column else "⋮" if row is None else "⋯"
        return "0" if abs(matrix[row, column]) <= floors[row, column] else number(matrix[row, column], DIGITS)

    return [[cell(row, column) for column in columns] for row in rows]


def _capacity(context: Context) -> tuple[int, int]:
    """The most rows, and the most terms, that can be read at this size."""
    side = np.sqrt(context.viewport.width * context.viewport.height)
    return int(np.clip(side / 55, 5, 14)), int(np.clip(min(side / 70, context.viewport.width / 65), 3, 8))


def _named(block: Block, columns: Sequence[str], rows: Sequence[str]) -> Block:
    table = [["", *columns], *([name, *row] for name, row in zip(rows, block.rows, strict=True))]
    lit = None if block.lit_row is None else block.lit_row + 1
    return block._replace(rows=table, brackets=False, has_names=True, lit_row=lit)


def _normal_blocks(context: Context, terms: Shown, beta: Block) -> Iterator[Block]:
    found, target = normal_equations(context.request), training_for(context.request).problem.target
    lengths, is_penalized = np.sqrt(found.matrix.diagonal()), bool(found.penalties.any())
    if is_penalized and len(found.penalties) <= _capacity(context)[1]:
        yield Block("λI", _cells(np.diag(found.penalties), terms, terms), True)
    matrix = _cells(found.matrix, terms, terms, ROUNDING * np.outer(lengths, lengths))
    yield Block("XᵀX + λI" if is_penalized else "XᵀX", matrix, True, lit_diagonal=bool(context.model.penalty))
    floor = ROUNDING * np.linalg.norm(target) * lengths[:, None]
    yield Block("Xᵀy", _cells(found.right_side, terms, floor=floor), True)
    yield beta
    if found.rank == len(lengths) and context.viewport.width < NARROW and not option(context.scene, RANK_ONLY):
        return
    color = "ink" if found.rank == len(lengths) else "accent"
    yield Block("eigenvalues", _cells(found.eigenvalues, terms), color=color)
    yield Block("rank", [[f"{found.rank} of {len(lengths)}"]], color=color)


def _regression(context: Context) -> Iterator[Mark]:
    request, hover = context.request, context.hover
    solution: Solution = context.source.result()
    problem, rows = training_for(request).problem, usable_rows(request.sample)
    if not problem.design.shape[1]:
        raise Refusal("X has no columns. Choose a feature, or give the model an intercept.")
    train = rows.of_set(TRAIN)
    under_pointer = np.flatnonzero(rows.ids[train] == (-1 if hover is None or hover.row is None else hover.row))
    hovered = int(under_pointer[0]) if len(under_pointer) else None
    most_rows, most_terms = _capacity(context)
    shown, terms = _shown_indices(len(train), most_rows, hovered), _shown_indices(problem.design.shape[1], most_terms)
    lit = None if hovered is None else shown.index(hovered)
    title = "X (scaled)" if solution.features.expansion.standardize else "X"
    fitted, weights = predictions(context.source, request.sample)[train], solution.weights
    blocks = [
        Block(title, _cells(problem.design, shown, terms), True, lit_row=lit),
        Block("y", _cells(problem.target, shown), True, lit_row=lit),
        Block("ŷ = Xβ", _cells(fitted, shown, floor=ROUNDING * np.abs(fitted).max()), True, color="fit", lit_row=lit),
    ]
    # A weight is rounding if its whole column moves the fit by no more than that.
    floor = ROUNDING * np.abs(fitted).max() / np.abs(problem.design[:1000]).max(axis=0)[:, None]
    beta = Block("β", _cells(weights, terms, floor=np.nan_to_num(floor, posinf=0)), True, color="fit")
    names = design_names(request.sample, solution.features.expansion)
    labels = ["" if term is None else shortened(names[term], 16) for term in terms]
    if not context.model.normal_equations or context.viewport.width > 650:
        beta = beta._replace(rows=[[label, *row] for label, row in zip(labels, beta.rows, strict=True)], brackets=False)
    blocks += _normal_blocks(context, terms, beta) if context.model.normal_equations else [beta]
    if context.model.normal_equations and option(context.scene, RANK_ONLY):
        design, *_, matrix, _, _, eigenvalues, rank = blocks
        ids = rows.ids[train]
        row_names = ["" if row is None else shortened(row_name(context.scene, ids[row]), 14) for row in shown]
        table = _named(matrix, labels, labels) if context.model.penalty else _named(design, labels, row_names)
        in_a_row = [[value.replace("⋮", "⋯") for (value,) in eigenvalues.rows]]
        blocks = [table, eigenvalues._replace(title=f"eigenvalues of {matrix.title}", rows=in_a_row), rank]
    yield Sheet(blocks)


def _regression_frame(context: Context) -> Frame:
    if not context.model.normal_equations:
        return Frame("ŷ = Xβ")
    if not normal_equations(context.request).penalties.any():
        return Frame("XᵀX β = Xᵀy")
    is_free = training_for(context.request).problem.free_intercept
    return Frame("(XᵀX + λI) β = Xᵀy" + (", with a 0 in I for the intercept" if is_free else ""))


def _classifier(context: Context) -> Iterator[Mark]:
    found, result = answer_at_pointer(context), fit(context.request)
    assert found.products is not None
    names, x, weights = found.products
    if not len(x):
        raise Refusal("W has no columns. Choose a feature, or give the model an intercept.")
    scores, winner = x @ weights, result.classes[found.winner]
    best = result.vector_names.index(winner) if winner in result.vector_names else None
    most_rows, most_terms = _capacity(context)
    products, vectors = (weights * x[:, None]).T, _shown_indices(len(scores), most_rows, best)
    terms: Shown = range(len(x))
    if len(x) > most_terms:
        terms = [*sorted(np.argsort(-np.abs(products[best or 0]), kind="stable")[: most_terms - 1].tolist()), None]
    heading = ["⋯" if term is None else shortened(names[term], 12).replace("intercept", "bias") for term in terms]
    labels = ["⋮" if vector is None else shortened(result.vector_names[vector], 10) for vector in vectors]

    lit = None if best is None else vectors.index(best)
    sums = Block(f"Wx → {shortened(winner, 14)}", _cells(scores, vectors), color="fit", lit_row=lit)
    blocks = [
        _named(Block("W", _cells(weights.T, vectors, terms), lit_row=lit), heading, labels),
        Block("x", _cells(x, terms), True),
        _named(Block("each weight times its x", _cells(products, vectors, terms), lit_row=lit), heading, labels),
        _named(sums, ["score"], labels),
    ]
    if len(x) <= FEW_TERMS:
        del blocks[2]
    yield Sheet(blocks)


REGRESSION_VIEW = View(
    "working",
    "Show the working",
    "The fit is matrix arithmetic that you can check by hand: move a point, and see which numbers follow.",
    lambda scene: model_of(scene).is_linear_regression,
    _regression_frame,
    (Layer(_regression),),
    lambda scene: [RANK_ONLY] if model_of(scene).normal_equations else [],
)
CLASSIFIER_VIEW = View(
    "working",
    "Show the working",
    "Each class's score is its row of W times x, term by term and added up; the highest score wins.",
    lambda scene: scene.task == "classification" and model_of(scene).linear,
    lambda context: Frame(f"Wx at {query_name(context)}"),
    (Layer(_classifier),),
).with_variant(OWN_NUMBERS)
