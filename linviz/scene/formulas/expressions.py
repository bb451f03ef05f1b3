"""What may stand inside I(...) or in a rule for rows: one value for each row of a table."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from linviz.base.notices import Refusal, option
from linviz.core.arrays import Mask, Vector
from linviz.scene.formulas.syntax import (
    COMPARISONS,
    Call,
    Chain,
    Mistake,
    Name,
    Node,
    Number,
    Prefix,
    Text,
    parse,
    written,
)
from linviz.scene.tables.own_cells import LARGEST_EXACT
from linviz.scene.tables.table import EPOCH, Column, Table

FUNCTIONS: dict[str, Callable[[Vector], Vector]] = {
    "log": np.log,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "log2": np.log2,
    "log10": np.log10,
    "I": np.positive,
    "is.na": lambda values: 1.0 * np.isnan(values),
}
OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
CONSTANTS = {"TRUE": 1.0, "True": 1.0, "FALSE": 0.0, "False": 0.0, "pi": np.pi, "np.pi": np.pi}
"""A column of the same name takes precedence."""
TRUTH = ("FALSE", "TRUE")
MOST_LEVELS_NAMED = 20


def rows_where(rule: str, table: Table) -> Mask:
    """The rows for which a rule holds. As in R, it does not hold where a missing cell leaves it open."""
    tree = resolved(parse(rule), table)
    _check_told_apart(tree, table)
    return np.asarray(_truth(tree, table) == 1)


def _check_told_apart(tree: Node, table: Table) -> None:
    """Refuses to pick rows by a cell that reading has merged with others: Cat with cat, or keys of 18 digits."""
    match tree:
        case Chain(first, (("==" | "!=", second),)):
            for name, cell in ((first, second), (second, first)):
                if isinstance(name, Name) and isinstance(cell, Text | Number) and name.name in table.by_name:
                    _check_cell(cell, table[name.name])
        case Chain(first, rest):
            for part in (first, *(part for _, part in rest)):
                _check_told_apart(part, table)
        case Prefix(_, operand) | Call(_, (operand,)):
            _check_told_apart(operand, table)


def _check_cell(cell: Text | Number, column: Column) -> None:
    if not (column.spelling and column.spelling.cells):
        return
    advice = "To tell them apart, read the file with " + option("kind", (column.name, "text"))
    if column.kind == "text" and isinstance(cell, Text) and cell.value not in column.levels:
        for level in column.levels:
            if level.lower() == cell.value.lower():
                raise Mistake(f'In “{column.name}”, write "{level}" for “{cell.value}”. ' + advice + ".", cell.span)
    elif column.kind == "number":
        value = read_like(cell, column) if isinstance(cell, Text) else cell.value
        if abs(value) >= LARGEST_EXACT:
            message = f"As numbers, the long keys of “{column.name}” run together. " + advice + ", and quote the key."
            raise Mistake(message, cell.span)


def resolved(tree: Node, table: Table) -> Node:
    """The expression with its names spelled as the table spells them. Anything else is refused."""
    match tree:
        case Number() | Text():
            return tree
        case Name(name):
            return tree if name in CONSTANTS and name not in table.by_name else column_named(tree, table)
        case Call(function, arguments, keywords):
            if function not in FUNCTIONS:
                known = "log, sqrt, exp, abs, sin, cos and is.na"
                raise Mistake(f"“{function}” is not a function that can stand here. There are {known}.", tree.span)
            if len(arguments) != 1 or keywords:
                raise Mistake(f"{function}() takes one value, as in {function}(x).", tree.span)
            if function == "is.na":
                if not isinstance(arguments[0], Name):
                    raise Mistake("is.na() takes a column, as in is.na(x).", tree.span)
                return replace(tree, arguments=(column_named(arguments[0], table),))
            return replace(tree, arguments=(resolved(arguments[0], table),))
        case Prefix(operator, operand) if operator != "~":
            return replace(tree, operand=resolved(operand, table))
        case Chain(first, rest) if rest[0][0] not in ("~", ":"):
            if rest[0][0] in COMPARISONS and len(rest) > 1:
                raise Mistake("Join two comparisons with &, as in 1 < x & x < 5.", tree.span)
            first = resolved(first, table)
            return replace(tree, first=first, rest=tuple((sign, resolved(part, table)) for sign, part in rest))
    raise Mistake(f"“{written(tree)}” belongs among a formula's terms, not in a calculation.", tree.span)


def column_named(name: Name, table: Table) -> Name:
    try:
        return replace(name, name=table.spelled(name.name))
    except Refusal as unknown:
        missing = f"There is no column called “{name.name}”."
        if alike := difflib.get_close_matches(name.name, list(table.by_name), 1):
            raise Mistake(f"{missing} Did you mean “{alike[0]}”?", name.span) from None
        if any(name.name in column.levels for column in table.columns):
            raise Mistake(f'{missing} Text goes in quotes: "{name.name}".', name.span) from None
        raise Mistake(str(unknown), name.span) from None


def names_in(tree: Node) -> list[str]:
    """The names in an expression, in order, with repeats and with constants such as pi."""
    match tree:
        case Name(name):
            return [name]
        case Call(_, arguments):
            return [name for argument in arguments for name in names_in(argument)]
        case Prefix(_, operand):
            return names_in(operand)
        case Chain(first, rest):
            return names_in(first) + [name for _, part in rest for name in names_in(part)]
    return []


def is_condition(tree: Node) -> bool:
    match tree:
        case Call("I", (inner,)):
            return is_condition(inner)
        case Prefix(operator):
            return operator == "!"
        case Chain(_, rest):
            return rest[0][0] in (*COMPARISONS, "&", "|")
    return False


def evaluated(tree: Node, table: Table) -> Column:
    """A resolved expression as a column named after it. A condition gives the text FALSE or TRUE.

    A cell is missing where one that it needs is, and where the result is undefined, as log(0) is.
    """
    if isinstance(tree, Name) and tree.name in table.by_name:
        return table[tree.name]
    values = numbers(tree, table)
    return Column(written(tree), values, "text", TRUTH) if is_condition(tree) else Column(written(tree), values)


def levels_of(column: Column) -> dict[str, float]:
    """The labels that occur in a column, in order, each with its code."""
    values = {column.text(value): float(value) for value in np.unique(column.values[~np.isnan(column.values)])}
    return {label: values[label] for label in column.in_order(values)}


def numbers(tree: Node, table: Table) -> Vector:
    """Evaluate an expression for each row. FALSE and TRUE count as 0 and 1."""
    with np.errstate(all="ignore"):
        match tree:
            case Number(value):
                return np.full(len(table), value)
            case Name(name):
                return _cells(tree, table[name]) if name in table.by_name else np.full(len(table), CONSTANTS[name])
            case Call("is.na", (Name(name),)):  # a filled table records its gaps in a column of this name
                recorded = table.by_name.get(written(tree))
                return recorded.values if recorded else FUNCTIONS["is.na"](table[name].values)
            case Call(function, (argument,)):
                return _finite(FUNCTIONS[function](numbers(argument, table)))
            case Prefix("!", operand):
                return 1 - _truth(operand, table)
            case Prefix(operator, operand):
                return -numbers(operand, table) if operator == "-" else numbers(operand, table)
            case Chain(first, ((operator, second),)) if operator in COMPARISONS:
                return _compared(first, operator, second, table)
            case Chain(first, rest) if rest[0][0] in ("&", "|"):
                parts = np.array([_truth(part, table) for part in (first, *(part for _, part in rest))])
                decisive = float(rest[0][0] == "|")  # TRUE decides an or, and FALSE an and, even beside NA
                return np.where((parts == decisive).any(axis=0), decisive, 1 - decisive + 0 * parts.sum(axis=0))
            case Chain(first, rest):
                values = numbers(first, table)
                for operator, part in rest:
                    values = _applied(operator, values, numbers(part, table))
                return values
    raise Mistake(f"The text {written(tree)} can only be compared with a column, by == or !=.", tree.span)


def _finite(values: Vector) -> Vector:
    return np.where(np.isfinite(values), values, np.nan)


def _applied(operator: str, left: Vector, right: Vector) -> Vector:
    return _finite(OPERATORS[operator](left, right) + 0 * left + 0 * right)  # the zeros carry NaN through


def _is_truth(column: Column) -> bool:
    return column.kind == "text" and {level.upper() for level in column.levels} <= {*TRUTH, ""}


def _cells(name: Name, column: Column) -> Vector:
    if column.kind != "text":
        return column.values
    if not _is_truth(column):
        example = written(Chain(name, (("==", Text(column.levels[0])),)))
        raise Mistake(f"“{column.name}” holds text, not numbers. Compare it with text, as in {example}.", name.span)
    return _by_level(column, np.array([level.upper() == "TRUE" for level in column.levels], dtype=float))


def _by_level(column: Column, per_level: Vector) -> Vector:
    return np.append(per_level, np.nan)[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _truth(tree: Node, table: Table) -> Vector:
    values = numbers(tree, table)
    if not is_condition(tree) and np.any((values != 0) & (values != 1) & ~np.isnan(values)):
        raise Mistake(f"“{written(tree)}” is a number, not a condition. Compare it, as in x > 0.", tree.span)
    return values


def _compared(left: Node, operator: str, right: Node, table: Table) -> Vector:
    columns = [table.by_name.get(side.name) if isinstance(side, Name) else None for side in (left, right)]
    texts = [column for column in columns if column and column.kind == "text"]
    quotes = [side.value for side in (left, right) if isinstance(side, Text)]
    if len(texts) + len(quotes) == 2 and texts:
        words = {*quotes, *(level for column in texts for level in column.levels)}
        ranked = ranking_of(operator, texts)
        if ranked and (unknown := words - {*ranked, ""}):
            message = f"“{min(unknown)}” has no place in the order {' < '.join(ranked[:MOST_LEVELS_NAMED])}."
            raise Mistake(message, right.span)
        place = {word: float(index) for index, word in enumerate(("", *ranked) if ranked else sorted(words))}
        sides = [
            _by_level(column, np.array([place[level] for level in column.levels]))
            if column
            else np.full(len(table), place[quotes[0]])
            for column in columns
        ]
    else:
        sides = [
            np.full(len(table), read_like(side, other)) if isinstance(side, Text) and other else numbers(side, table)
            for side, other in zip((left, right), reversed(columns), strict=True)
        ]
        for column, other in zip(columns, (right, left), strict=True):
            if column and column.kind == "date" and not names_in(other) and not isinstance(other, Text):
                raise Mistake(f'“{column.name}” holds dates. Put a date in quotes, as in "2020-01-31".', other.span)
    return _applied(operator, *sides)


def ranking_of(operator: str, columns: Iterable[Column]) -> tuple[str, ...]:
    """The order by which a comparison ranks these columns' labels; empty for that of the alphabet."""
    orders = (column.levels for column in columns if column.is_ordered and operator not in ("==", "!="))
    return tuple(filter(None, next(orders, ())))


def read_like(text: Text, column: Column) -> float:
    """Quoted text as a cell of a column of numbers or of dates."""
    try:
        if column.kind == "date":
            return (datetime.fromisoformat(text.value).replace(tzinfo=None) - EPOCH) / timedelta(days=1)
        return float(text.value)
    except ValueError:
        holds = 'dates, written like "2020-01-31"' if column.kind == "date" else "numbers"
        raise Mistake(f"“{column.name}” holds {holds}, but “{text.value}” is not one.", text.span) from None
