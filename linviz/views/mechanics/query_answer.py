"""The model's prediction at the cursor, and the steps that lead to it."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.mechanics.query import NeighborVote, Products, QueryAnswer
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.core.arrays import Vector
from linviz.scene.sources import is_supervised
from linviz.views.marks import Mark
from linviz.views.parts.bars import Entry, Panel, bar_marks
from linviz.views.parts.captions import two_decimals
from linviz.views.parts.page import Box, Page, fitting
from linviz.views.parts.query import answer_at_pointer, query_name, row_name
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Frame, Layer, View

LARGEST_EXPONENT = 20.0
MOST_BARS = 40


def _signed(titles: tuple[str, ...], values: Vector, texts: list[str], least: float) -> Panel:
    """A panel with a symmetric range of at least ±`least`, so that changes in small bars are visible."""
    reach = max(float(np.abs(values).max(initial=0)), least) or 1.0
    return Panel(titles, values, texts, -reach, reach)


def _class_panels(context: Context, found: QueryAnswer) -> list[Panel]:
    scores, model = found.outputs, context.model
    if not (model.linear or model.margin):
        shares = model.probabilities(scores[None])[0] if model.probabilities else 1.0 * (scores == scores.max())
        if found.vote is None and model.probabilities:
            return [_probabilities(shares)]
        if found.vote is None:
            return [Panel(("answer",), shares, ["yes" if share else "no" for share in shares], 0, 1)]
        k = round(found.vote.voters.votes.sum())
        texts = [f"{number(round(k * share, 2))} of {k}" for share in shares]
        return [Panel((f"votes of the {k} nearest", "votes"), shares, texts, 0, 1)]
    panel = _signed(("score s",), scores, [two_decimals(score) for score in scores], 4 if model.probabilities else 1)
    if not model.probabilities:
        return [panel]
    is_shifted = abs(scores.max()) > LARGEST_EXPONENT
    powers, shares = np.exp(scores - is_shifted * scores.max()), model.probabilities(scores[None])[0]
    titles = ("exp(s − max s)", "exp(s−max)") if is_shifted else (f"exp(s), sum {two_decimals(powers.sum())}", "exp(s)")
    top = powers.sum() if is_shifted else max(powers.max(), 5)
    return [panel, Panel(titles, powers, [two_decimals(power) for power in powers], 0, top), _probabilities(shares)]


def _probabilities(shares: Vector) -> Panel:
    return Panel(("probability", "prob."), shares, [two_decimals(share) for share in shares], 0, 1)


def _classes(context: Context, page: Page, box: Box, found: QueryAnswer) -> Iterator[Mark]:
    slots, winner = slots_of(context), found.winner
    result = fit(context.request)
    # A class without weights of its own has a fixed score, which the others must beat.
    fixed = f" ({context.model.linear.fixed_score})" if context.model.linear else ""
    entries = [
        Entry(name if name in result.vector_names else name + fixed, slots[name], index == winner)
        for index, name in enumerate(result.classes)
    ]
    yield from bar_marks(page, box, entries, _class_panels(context, found), found.outputs)


def _terms(page: Page, box: Box, products: Products) -> Iterator[Mark]:
    values = products.terms * products.coefficients[:, 0]
    order = np.argsort(-np.abs(values), kind="stable")
    count = int(np.clip(box.height / 27 - 1, 2, MOST_BARS))
    kept = np.sort(order if len(order) <= count else order[: count - 1])
    entries = [Entry(products.names[index], "fit") for index in kept]
    shown = values[kept]
    if len(kept) < len(order):
        entries.append(Entry(f"{len(order) - len(kept):,} other terms", "muted"))
        shown = np.append(shown, values[order[len(kept) :]].sum())
    if entries:
        titles = ("the sum of coefficient × term", "the sum of")
        yield from bar_marks(page, box, entries, [_signed(titles, shown, [*map(number, shown)], 0)], np.abs(shown))


def _neighbors(context: Context, page: Page, box: Box, vote: NeighborVote) -> Iterator[Mark]:
    votes = vote.voters.votes
    entries = [
        Entry(row_name(context.scene, row) + (f" (× {number(vote, 2)})" if vote < 1 else ""), "train")
        for row, vote in zip(vote.ids[:MOST_BARS], votes, strict=False)
    ]
    entries += entries[-1:] * (len(votes) - len(entries))  # these are only counted
    titles = (f"the mean of the {round(votes.sum())} nearest", "the mean of")
    panel = _signed(titles, vote.targets, [*map(number, vote.targets[:MOST_BARS])], 0)
    box = box._replace(height=min(box.height, 25 * MOST_BARS))  # so that no more than those with names fit
    yield from bar_marks(page, box, entries, [panel], -np.arange(len(votes), dtype=float))


def _answer(context: Context) -> Iterator[Mark]:
    found, page = answer_at_pointer(context), Page(context.viewport)
    box = page.box
    size = float(np.clip(min(box.width / 190, box.height / 190), 1.0, 2.0))
    below = box.inset(top=24 * size)
    if context.scene.task == "regression":
        wordings: tuple[str, ...] = (f"ŷ = {number(float(found.outputs), 4)}",)
        if found.products:
            yield from _terms(page, below, found.products)
        elif found.vote:
            yield from _neighbors(context, page, below, found.vote)
    elif found.outputs.max() == -np.inf:
        raise Refusal("No training row is exactly here, so the model has no answer.")
    else:
        winner = fit(context.request).classes[found.winner]
        wordings = (f"predicts {winner}", winner)
        yield from _classes(context, page, below, found)
    yield page.text(box.left, box.top + 9 * size, fitting(box.width, 1.25 * size, *wordings), 0, 1.1 * size, bold=True)


VIEW = View(
    "cursor",
    "At the cursor",
    "Point anywhere in the data to see how the model gets its answer there: from scores, votes or a sum of terms.",
    lambda scene: is_supervised(scene.task),
    lambda context: Frame(f"At {query_name(context)}"),
    (Layer(_answer),),
)
