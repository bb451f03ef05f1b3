"""What a report says, as the blocks of a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from linviz.analysis.data.unlabeled import centers, components
from linviz.analysis.evaluation.leaks import leaks_in
from linviz.analysis.fitting.fit import fit
from linviz.analysis.reports.provenance import provenance
from linviz.analysis.statistics.coefficient_table import coefficient_table, readable_rows
from linviz.analysis.text.dealing import dealing_answer, dealing_sentence
from linviz.analysis.text.held_out_rows import held_out_words
from linviz.analysis.text.listing import Cell
from linviz.analysis.text.markdown import Block, Code, Formulas, Grid, Paragraph, Span
from linviz.analysis.text.model_names import model_names
from linviz.analysis.weights.equation import equation
from linviz.base.notices import Notice, Refusal
from linviz.base.numbers import count_of, number, percent
from linviz.controls.control import model_controls
from linviz.controls.errors import GUESSING, HELD_OUT, error_summary
from linviz.controls.slides import objective_of
from linviz.files.export.listings import cell_text
from linviz.scene.formulas.columns import target_text
from linviz.scene.pins import compared_models, make_current
from linviz.scene.scene import HIDE_OPTIMUM, Scene
from linviz.scene.terms import formula_text
from linviz.views.data.other_fits import OTHER_SAMPLES
from linviz.views.parts.held_out import verdict_on
from linviz.views.registry import view_named
from linviz.views.view import Context, option

MOST_ROWS, MOST_COLUMNS = 200, 10
LARGEST_BOOTSTRAPPED = 50_000
"""Rows times coefficients. A larger fit is bootstrapped only if the user has asked for that."""


class Repetition(NamedTuple):
    """The command that repeats a fit, or why there is none, and the notices from reading its source."""

    command: str = ""
    obstacle: str = ""
    notices: tuple[Notice, ...] = ()


def report_title(scene: Scene) -> str:
    target = target_text(scene.columns)
    return f"{Context.of(scene).model.title}{target and f' for {target}'}, on {scene.data.title}"


def write_up(scene: Scene, repetition: Repetition, plots: Sequence[Block]) -> list[Block]:
    """It is about the finished fit, also while a line placed by hand stands in for that."""
    display = replace(scene.display, options=scene.display.options.without(HIDE_OPTIMUM.name))
    context = Context.of(replace(scene, display=display))
    notices = (*repetition.notices, *fit(context.request).notices, *(leak.notice for leak in leaks_in(scene)))
    sections: dict[str, Callable[[Context], Iterable[Block]]] = {
        "Data": _data,
        "Model": _model,
        {"clustering": "Centers", "projection": "Components"}.get(scene.task, "Coefficients"): _weights,
        "Errors": _errors,
        "Pinned models": _pins,
        "Notices": lambda _: [_text(str(one.message)) for one in dict.fromkeys(notices)] or [_text("None.")],
        "To repeat it": lambda _: _repeat(repetition),
        "Plots": lambda _: plots,
    }
    blocks: list[Block] = []
    for heading, section in sections.items():
        found: list[Block] = []
        try:
            found.extend(section(context))
        except Refusal as refusal:
            found.append(_text(str(refusal)))
        blocks += [Paragraph(0, (Span(heading),), "heading"), *found] if found else []
    return blocks


def _text(text: str, name: str = "") -> Paragraph:
    return Paragraph(0, (Span(name and f"{name}: ", bold=True), Span(text)))


def _table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Iterator[Block]:
    cells = tuple(tuple((Span(cell_text(cell)),) for cell in row) for row in (header, *rows[:MOST_ROWS]))
    yield Grid(0, cells, ("left", *["right"] * (len(header) - 1)))
    if len(rows) > MOST_ROWS:
        yield _text(f"These are the first {MOST_ROWS} of {len(rows):,} rows. The command below prints them all.")


def _data(context: Context) -> Iterator[Block]:
    scene, request = context.scene, context.request
    data, split, counts = scene.data, scene.data.split, fit(request).counts
    yield from (_text(text, name) for name, text in provenance(scene).items())
    yield from [_text(data.credit, "Credit")] if data.credit else []
    rules = filter(None, (data.where and f"by the rule {data.where}", data.left_out and "by hand"))
    rows = {
        "training": counts["train"],
        "validation": counts["validation"],
        "test" if scene.display.test_revealed else "test, not revealed": counts["test"],
        "set aside: a cell is missing or unusable": counts["skipped"],
        f"set aside {' or '.join(map(str, rules))}": len(data.table) - len(request.table),
    }
    if len(kinds := [(name, f"{count:,}") for name, count in rows.items() if count]) > 1:  # or n has said it all
        yield from _table(("rows", "count"), kinds)
    if data.original is not None:
        yield _text(f"The data was edited by hand. As it was opened, it had {count_of(len(data.original), 'row')}.")
    if scene.columns.target:
        shares = (("validation", split.validation), ("test", split.test))
        sentences = (
            split.column and f"The column “{split.column}” gives the sets.",
            split.test_where and f"The test rows are those with {split.test_where}.",
            dealing_sentence(dealing_answer(request.table, request.dealing)),
            held_out_words(request.table, request.dealing),
            *(f"The {name} share is {percent(share)}." for name, share in shares if share),
            (split.validation or split.test) and not data.dealing.order and f"The seed is {split.seed}.",
        )
        yield _text(" ".join(str(one) for one in sentences if one), "Dealing")


def _model(context: Context) -> Iterator[Block]:
    yield _text(context.model.summary, context.model.title)
    settings = (f"{one.parameter.label}: {one.value_text(number)}" for one in model_controls(context.scene))
    yield _text("; ".join(settings), "Settings")
    if objective := objective_of(context):
        yield Formulas(0, ((objective,),))
    if context.model.linear:
        shown = equation(context.request)
        yield Code(0, "\n".join([*shown.lines(20), *shown.definitions[:20]]))


def _weights(context: Context) -> Iterator[Block]:
    request, task, solution = context.request, context.scene.task, fit(context.request).solution
    if context.model.linear:
        has_inference = context.model.has_inference(request.settings)
        is_small = len(request.table) * solution.coefficients.size <= LARGEST_BOOTSTRAPPED
        asked = request.at_any_threshold, option(context.scene, OTHER_SAMPLES) or (is_small and not has_inference)
        header, *rows = readable_rows(*asked, True)
        yield from _table(("term", *header[1:]), rows)
        yield from map(_text, coefficient_table(*asked).notes)
        if not (asked[1] or has_inference):
            yield _text(f"No formula gives this fit's intervals. With “{OTHER_SAMPLES.label}” on, the bootstrap does.")
    elif task in ("clustering", "projection"):
        found = components(request) if task == "projection" else None
        vectors = found.directions if found else centers(solution)
        table = list(zip(solution.features.names(), *vectors[:MOST_COLUMNS].tolist(), strict=True))
        table = [("share of variance", *map(percent, found.ratios[: len(table[0]) - 1])), *table] if found else table
        yield from _table(("", *map(str, range(1, len(table[0])))), table)
        yield from [_text(f"These are the first {MOST_COLUMNS} of {len(vectors)}.")] * (len(vectors) > MOST_COLUMNS)


def _errors(context: Context) -> Iterator[Block]:
    if not context.scene.columns.target:
        return
    summary = error_summary(context)
    method = "validation rows" if summary.method == "validation" else f"{summary.method} cross-validation"
    names = {"train": "training rows", HELD_OUT: f"held out ({method})", GUESSING: "guessing", "test": "test rows"}
    header = tuple(filter(None, (" ", summary.measure, summary.second_measure)))
    lines = ((title, summary.lines.get(name)) for name, title in names.items())
    yield from _table(header, [(title, line.text, line.aside)[: len(header)] for title, line in lines if line])
    yield _text("Guessing ignores the features, and is judged on the same held-out rows.")
    yield from [_text(summary.note)] if summary.note else []
    yield _text(verdict_on(context).sentence, "Verdict")


def _pins(context: Context) -> Iterator[Block]:
    if not (scene := context.scene).display.pins:
        return
    models = compared_models(scene)
    for name, model in zip(model_names(models), models, strict=True):
        own = make_current(scene, model)
        yield _text(f"{Context.of(own).model.title}, {formula_text(own)}", name)
    if scene.columns.target and (listing := view_named(scene, "comparison").listing):
        table = listing(context)
        yield from (*_table(table.header, table.rows), *map(_text, table.notes))


def _repeat(repetition: Repetition) -> list[Block]:
    if repetition.command:
        return [_text("Run this, in the folder of the file if it names one:"), Code(0, repetition.command)]
    text = f"No command repeats this fit, since {repetition.obstacle}. Save the scene, and this one does:"
    return [_text(text), Code(0, "linviz fit NAME.linviz")]
