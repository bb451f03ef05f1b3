"""A standalone Python script that repeats the fit with other libraries."""

import base64
import io
import re
import sys
import textwrap
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from linviz.analysis.fitting.fit import Fit, fit, training_for
from linviz.analysis.fitting.formula_terms import MISSING
from linviz.analysis.fitting.rows import Encoding, Rows, usable_rows
from linviz.analysis.fitting.training import Training, training
from linviz.analysis.text.dealing import dealing_answer, dealing_sentence
from linviz.base.notices import Refusal
from linviz.base.numbers import first_few
from linviz.catalog.common import DESCENT_SOLVERS, SOLVER
from linviz.catalog.families.scripting import WIDTH, block, listed
from linviz.files.export.script_design import coefficients_code, design_code
from linviz.files.export.script_errors import standard_errors_code
from linviz.files.export.script_expressions import expression_code
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import factors_in, read_by_target, target_column, tested_for_missing
from linviz.scene.formulas.expressions import evaluated, levels_of
from linviz.scene.formulas.factors import Factor, factor_from
from linviz.scene.formulas.formula import is_categorical
from linviz.scene.scene import Columns, Dataset, Scene
from linviz.scene.tables.table import SET_NAMES, TRAIN, Table

READABLE_CELLS = 3000
SPELLED_FEATURES = 12
IMPORT = re.compile(r"^(?:import|from) (\w+).*\n", re.MULTILINE)
PACKAGES = {"sklearn": '"scikit-learn>=1.5"'}

SAY = '''\
import errno
import os
import sys
def say(*cells):
    """print, which survives a console that lacks some of the signs, and a pipe that closes early."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(" ".join(map(str, cells)).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the latter is Windows' name for it
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

'''
GAPS = f"missing = {{name: x == {MISSING!r} if x.dtype.kind == 'U' else np.isnan(x) for name, x in data.items()}}"
FILLING = '''\
# A missing number gets the mean of the training rows.
for name, gaps in missing.items():
    if data[name].dtype.kind == "f":
        known = data[name][train & ~gaps]
        data[name] = np.where(gaps, known.mean() if len(known) else 0, data[name])


def indicators(cells, levels):
    """A 0/1 column for each level. A level that no training row has counts as the training shares."""
    columns = 1.0 * (cells[:, None] == np.array(levels, dtype=str))
    columns[~np.isin(cells, cells[train])] = columns[train].mean(axis=0)
    return columns

'''
PRINTED_COEFFICIENTS = """\
for term, row in zip(["intercept", *terms], [intercept, *coefficients]):
    say(f"{term:24}", *(f"{value:17.10g}" for value in np.atleast_1d(row)))"""
PRINTED_ERRORS = """\
for name in dict.fromkeys(sorted(sets, key=["train", "validation", "test"].index)):
    say(f"{{name}} {error}: {{losses[sets == name].mean():.10g}}")"""
DESCENT_NOTE = "linviz shows where its descent stopped. This script finds the minimum that the descent was heading for."


def script_for(scene: Scene) -> str:
    request = FitRequest.of(scene)
    result, rows, trained = fit(request), usable_rows(request.sample), _training(request)
    if not trained.problem.design.shape[1]:
        raise Refusal("This fit has no terms and no intercept, so a script would have nothing to repeat.")
    seen = request.table.take(request.table.rows_with(rows.ids[rows.of_set(TRAIN)]))
    reads = [_factor_code(factor, seen, rows.encoding) for factor in factors_in(request.columns.terms).values()]
    design = design_code(trained.features, trained.inputs, reads or [_inputs(request, rows)])
    sections = {
        "The data": _data(request, rows),
        "The design matrix": block(design, _target(request, result)),
        "The fit": request.model.script(trained.problem, result.solution.settings),
        "The result": block(SAY, _report(request, result, trained)),
        "The standard errors": standard_errors_code(request),
    }
    body = "import numpy as np\n" + "".join(
        f"\n# --- {title} ---\n{code}\n" for title, code in sections.items() if code
    )
    return _heading(request, result, body, _row_notes(scene.data)) + re.sub(r"\n{4,}", "\n\n\n", IMPORT.sub("", body))


def _training(request: FitRequest) -> Training:
    """The design that the script builds, with the point where linviz's solver started on it."""
    solution, trained = fit(request).solution, training_for(request)
    start = None
    if request.model.is_iterative(solution.settings):
        posed = trained.posed(request.settings, request.start)[1]
        start = next(request.model.steps(posed, solution.settings)).weights
    if solution.basis is not solution.features:
        # This fit is the same in any basis, and raw powers would cost the script its digits.
        trained = training(request.sample, replace(solution.features.expansion, standardize=True))
        start = None if start is None else trained.features.weights_like(solution.basis, start)
    return replace(trained, problem=replace(trained.problem, start=start))


def _heading(request: FitRequest, result: Fit, body: str, row_notes: list[str]) -> str:
    imports = {found[0]: found[1] for found in IMPORT.finditer(body)}
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
    standard = [line for line in ordered if imports[line] in sys.stdlib_module_names]
    others = [line for line in ordered if line not in standard]
    packages = " ".join(dict.fromkeys(PACKAGES.get(imports[line], imports[line]) for line in others))
    settings = ", ".join(f"{name} {value}" for name, value in result.solution.settings.pairs if value is not None)
    notes = [f"Settings: {settings}."] if settings else []
    notes += row_notes
    notes += [DESCENT_NOTE] if request.settings[SOLVER] in DESCENT_SOLVERS else []
    notes += [f"Note: {notice.message}" for notice in result.notices]
    summary = f'"""{request.model.title}, as fitted in linviz.\n\nTo run it: pip install {packages}\n"""\n'
    parts = [summary, "".join(f"{_comment(note)}\n" for note in notes), "".join(standard), "".join(others)]
    return block(*parts)


def _row_notes(data: Dataset) -> list[str]:
    notes = [f"The data below holds only the rows where {data.where}."] if data.where else []
    if data.split.validation or data.split.test:
        notes.append(dealing_sentence(dealing_answer(data.table, data.dealing)))
    if data.left_out:
        notes.append(f"Left out by hand: row {first_few([f'{row + 1}' for row in data.left_out])}.")
    return notes + ([f"The test rows were chosen by {data.split.test_where}."] if data.split.test_where else [])


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(printable, WIDTH, initial_indent="# ", subsequent_indent="# ")


def _data(request: FitRequest, rows: Rows) -> str:
    """The usable rows of the columns in use."""
    table, target = request.table, request.columns.target
    usable = np.isin(table.ids.values, rows.ids)
    data: dict[str, NDArray[np.generic]] = {}
    for name in (*request.columns.features, *read_by_target(request.columns, table)):
        column, values = table[name], table[name].values[usable]
        is_text = column.kind == "text" or (name in rows.encoding.filled and name in rows.encoding.levels)
        if is_text or (name == target and rows.labels and not _is_calculated(request.columns)):
            distinct, inverse = np.unique(values, return_inverse=True)
            data[name] = np.array([column.text(value) or MISSING for value in distinct])[inverse]
        else:
            data[name] = values
    sets = np.array(SET_NAMES)[rows.sets.astype(int)]
    has_dates = any(table[name].kind == "date" for name in data)
    lines = ["# Dates are days since 1970-01-01." if has_dates else ""]
    if len(sets) * len(data) > READABLE_CELLS:
        lines.append(_packed(data, sets))
    else:
        columns = (listed(values.tolist(), f"    {name!r}: np.array(", "),") for name, values in data.items())
        lines += ["from numpy import nan" if rows.encoding.filled else "", "data = {", *columns, "}"]
        all_train = (rows.sets == TRAIN).all()
        lines.append(
            f'sets = np.full({len(sets)}, "train")' if all_train else listed(sets.tolist(), "sets = np.array(", ")")
        )
    filling = [GAPS, FILLING] if rows.encoding.filled else [GAPS] if tested_for_missing(request.columns) else []
    return block(*lines, 'train = sets == "train"', *filling)


def _packed(data: dict[str, NDArray[np.generic]], sets: NDArray[np.generic]) -> str:
    archive = io.BytesIO()
    np.savez_compressed(archive, sets, np.array(list(data)), *data.values())
    return block(
        "import base64",
        "import io",
        f"# {len(sets):,} rows of {len(data):,} columns, as a compressed NumPy archive.",
        f'packed = "{base64.b64encode(archive.getvalue()).decode()}"',
        "sets, names, *values = np.load(io.BytesIO(base64.b64decode(packed))).values()",
        "data = dict(zip(names.tolist(), values))",
    )


def _column(request: FitRequest, name: str) -> str:
    transform = dict(request.columns.transforms).get(name)
    return f"np.{transform}(data[{name!r}])" if transform else f"data[{name!r}]"


def _factor_code(factor: Factor, training: Table, encoding: Encoding) -> str:
    """What the factor reads: for categories, a 0/1 column for each level."""
    arguments = [expression_code(argument, training) for argument in factor.arguments]
    if not is_categorical(factor, training):
        return f"np.column_stack([{', '.join(arguments)}])" if factor.kind == "poly" else arguments[0]
    if factor.column in encoding.filled and factor.column in encoding.levels:
        return listed(factor.in_coding_order(encoding.levels[factor.column]), f"indicators({arguments[0]}, ", ")")
    levels = levels_of(evaluated(factor.arguments[0], training))
    is_text = factor.column is not None and training[factor.column].kind == "text"
    values = [label if is_text else levels[label] for label in factor.in_coding_order(levels)]
    return listed(values, f"1.0 * ({arguments[0]}[:, None] == np.array(", "))")


def _inputs(request: FitRequest, rows: Rows) -> str:
    """The features as columns, with a 0/1 column for each coded level."""
    if names := _all_columns(request, rows.encoding.names):
        return f"np.column_stack([data[name] for name in {names}])"
    lines, levels = [], rows.encoding.coded_levels
    for name in request.columns.features:
        if name in levels and name in rows.encoding.filled:
            lines.append(listed(levels[name], f"    indicators(data[{name!r}], ", "),"))
        elif name in levels:
            lines += [f"    1.0 * (data[{name!r}] == {level!r})," for level in levels[name]]
        else:
            lines.append(f"    {_column(request, name)},")
    return block("np.column_stack([", *lines, "])")


def _all_columns(request: FitRequest, names: tuple[str, ...]) -> str:
    """Short code for a long list of names, if they are those of all the columns but the target."""
    if len(names) <= SPELLED_FEATURES or names != request.columns.features or request.columns.response:
        return ""
    return f"[name for name in data if name != {request.columns.target!r}]" if request.columns.target else "[*data]"


def _is_calculated(columns: Columns) -> bool:
    """Whether the target is more than a column, or factor() of one."""
    return bool(columns.response and not factor_from(columns.response).column)


def _target(request: FitRequest, result: Fit) -> str:
    name = request.columns.target
    if name is None:
        return "X = design[train]"
    target = f"target = {_column(request, name)}"
    if request.columns.response and _is_calculated(request.columns):
        derived = target_column(request.columns, request.table)
        target = f"target = {expression_code(factor_from(request.columns.response).arguments[0], request.table)}"
        if result.classes:
            values = [levels_of(derived)[label] for label in result.classes]
            target = block(
                target,
                listed(result.classes, "classes = "),
                listed(values, "numbers = {value: number for number, value in enumerate(", ")}"),
                "target = np.array([numbers.get(value, len(classes)) for value in target])",
            )
    elif result.classes:
        target = block(
            listed(result.classes, "classes = "),
            "numbers = {label: number for number, label in enumerate(classes)}",
            f"target = np.array([numbers.get(label, len(classes)) for label in data[{name!r}]])",
        )
    return block(target, "X, y = design[train], target[train]")


def _report(request: FitRequest, result: Fit, trained: Training) -> str:
    model, terms = request.model, tuple(trained.features.terms.names())
    lines = [f"terms = {names}" if (names := _all_columns(request, terms)) else listed(terms, "terms = ")]
    if model.linear:
        lines += map(_comment, trained.features.raw.definitions(10)[:SPELLED_FEATURES])
        heads = listed(result.vector_names, 'say(" " * 24, *(f"{name:>17}" for name in ', "))")
        lines += [coefficients_code(trained.features), heads if result.classes else "", PRINTED_COEFFICIENTS]
    if model.task == "regression":
        lines = [*lines, f"predicted = {model.link.script.format('design @ weights')}"] if model.linear else []
        lines += ["losses = (predicted - target) ** 2", PRINTED_ERRORS.format(error="mean squared error")]
    elif model.task == "classification":
        lines = lines if model.linear else []
        lines += ["losses = predicted != target", PRINTED_ERRORS.format(error="error rate")]
    elif model.task == "clustering":
        unscaled = "weights * np.where(np.isinf(sd), 0, sd) + mean"
        lines.append(f"centers = {unscaled if trained.features.expansion.standardize else 'weights'}")
        lines.append(_printed_rows("np.transpose(sorted(centers.tolist()))", "centers"))
    else:
        lines += [_printed_rows("weights.T", "components"), 'say("variance ratio", *variance_ratio.round(10))']
    return block(*lines)


def _printed_rows(rows: str, what: str) -> str:
    return block(
        f'say("The {what}, one a column:")',
        f"for term, row in zip(terms, {rows}):",
        '    say(f"{term:24}", *(f"{value:17.10g}" for value in row))',
    )
