"""A formula's expressions as Python. They are written from the tree, never from the user's text."""

from linviz.analysis.fitting.formula_terms import MISSING
from linviz.scene.formulas.expressions import CONSTANTS, names_in, ranking_of, read_like
from linviz.scene.formulas.syntax import COMPARISONS, Call, Chain, Name, Node, Number, Prefix, Text
from linviz.scene.tables.table import Table


def expression_code(tree: Node, table: Table) -> str:
    """Numbers, with 0 and 1 for a condition. A bare column is as the data holds it."""

    def code(tree: Node) -> str:
        match tree:
            case Number(value):
                return repr(value)
            case Name(name) if name not in table.by_name:
                return repr(CONSTANTS[name])
            case Name(name):
                is_truth = table[name].kind == "text"
                return f'(1.0 * (np.char.upper(data[{name!r}]) == "TRUE"))' if is_truth else f"data[{name!r}]"
            case Call("is.na", (Name(name),)):
                return f"(1.0 * missing[{name!r}])"
            case Call(function, (argument,)):
                return code(argument) if function == "I" else f"np.{function}({code(argument)})"
            case Prefix(operator, operand):
                return f"({'1 - ' if operator == '!' else operator}{code(operand)})"
            case Chain(first, ((operator, second),)) if operator in COMPARISONS:
                sides = [compared(first, second), compared(second, first)]
                if order := ranking_of(operator, (table[name] for name in names_in(tree) if name in table.by_name)):
                    sides = [f"np.vectorize({[MISSING, *order]!r}.index)({side})" for side in sides]
                return f"(1.0 * ({sides[0]} {operator} {sides[1]}))"
            case Chain(first, rest) if rest[0][0] in ("&", "|"):
                parts = f" {rest[0][0]} ".join(f"({code(part)} == 1)" for part in (first, *(p for _, p in rest)))
                return f"(1.0 * ({parts}))"
            case Chain(first, rest):
                return (
                    "(" + " ".join([code(first), *(f"{sign.replace('^', '**')} {code(p)}" for sign, p in rest)]) + ")"
                )
        raise AssertionError(tree)

    def is_text(side: Node) -> bool:
        return isinstance(side, Name) and side.name in table.by_name and table[side.name].kind == "text"

    def compared(side: Node, other: Node) -> str:
        if isinstance(side, Text):
            assert isinstance(other, Name)
            return repr(side.value if is_text(other) else read_like(side, table[other.name]))
        return stored(side) if is_text(side) and (is_text(other) or isinstance(other, Text)) else code(side)

    def stored(tree: Node) -> str:
        return f"data[{tree.name!r}]" if isinstance(tree, Name) and tree.name in table.by_name else code(tree)

    return stored(tree)
