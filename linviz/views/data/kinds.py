"""The data view without a numeric feature: the prediction for each combination of levels."""

from collections.abc import Iterator

from linviz.analysis.evaluation.counts import DistinctRows, distinct_rows
from linviz.base.notices import Refusal
from linviz.base.numbers import number, percent
from linviz.views.marks import Block, Mark, Sheet
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import axis_options, picture_of
from linviz.views.parts.rows import fit_notes, slots_of
from linviz.views.view import Context, Frame, Layer, data_view

MOST_COLUMNS = 4
LINE_HEIGHT = 18


def _answers(context: Context, kinds: DistinctRows) -> dict[str, list[str]]:
    """Columns of text by their headings."""
    if context.scene.task == "projection":
        return {"PC1": [number(coordinate) for coordinate in kinds.outputs[:, 0]]}
    if context.scene.task == "clustering":
        return {"cluster": [str(index + 1) for index in kinds.answers]}
    labels = [*slots_of(context), "no answer"]
    columns = {"predicted": [labels[index] for index in kinds.answers]}
    if context.model.probabilities:
        solution, shares = context.source.result(), context.model.probabilities(kinds.outputs)
        if len(solution.classes) == 2:
            whose, shares = solution.classes[solution.positive], shares[:, solution.positive]
        else:
            whose, shares = "predicted class", shares[kinds.answers[:, None] == solution.label_indices]
        columns[f"P({whose})"] = [percent(share) for share in shares]
    return columns


def _sheet(context: Context) -> Iterator[Mark]:
    try:
        kinds = distinct_rows(context.source, context.request.sample)
    except Refusal:
        return  # the notes say why
    answers, names = _answers(context, kinds), context.scene.columns.features[:MOST_COLUMNS]
    rows = [
        (", ".join(cells[:MOST_COLUMNS]) or "any row", f"{count:,}", *answer)
        for cells, count, *answer in zip(kinds.cells, kinds.counts, *answers.values(), strict=True)
    ][: max(int(context.viewport.height / LINE_HEIGHT) - 3, 3)]
    heading = ", ".join(names) + (", …" if len(context.scene.columns.features) > len(names) else "")
    title = f"The {len(rows)} most frequent of {kinds.total:,} kinds of row" if len(rows) < kinds.total else ""
    yield Sheet([Block(title, [(heading, "training rows", *answers), *rows], has_names=True)])


VIEW = data_view(
    "With no numeric feature there is nothing to plot along, so this lists the answer for each kind of row.",
    lambda scene: picture_of(scene) == "none",
    lambda context: Frame(f"No numeric feature: {describe_model(context.scene)}"),
    (Layer(_sheet), Layer(fit_notes)),
    axis_options,
)
