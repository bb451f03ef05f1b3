"""What a term multiplies: a column, something worked out from columns, or powers, splines or categories of one."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from linviz.core.design.bases import FAMILIES
from linviz.core.design.features import MAX_POLYNOMIAL_DEGREE
from linviz.scene.formulas.expressions import FUNCTIONS, names_in
from linviz.scene.formulas.syntax import Call, Mistake, Name, Node, Number, Prefix, Text, number_text, parse, written

MAX_SPLINES = 200
CUBIC = 3
USAGE = {
    "poly": "poly(x, 3)",
    "bs": "bs(x, df=6) or bs(x, knots=c(25, 40, 60))",
    "ns": "ns(x, df=4) or ns(x, knots=c(25, 40, 60))",
    "factor": "factor(x)",
    "relevel": 'relevel(g, ref="b")',
}
SYNONYMS = {"C": "factor", "as.factor": "factor", "polym": "poly"}


class Factor(NamedTuple):
    kind: Literal["value", "factor", "poly", "bs", "ns"]
    arguments: tuple[Node, ...]
    """Expressions. Only poly takes several."""
    degree: int = 1
    knots: int | tuple[float, ...] = 0
    """A spline's inner knots, or how many to place at equal quantiles."""
    is_raw: bool = False
    reference: str | None = None
    """The level of a category that the others are measured against, if not the first."""

    @property
    def text(self) -> str:
        """The canonical spelling, which equivalent factors share."""
        parts = [written(argument) for argument in self.arguments]
        if self.kind == "value":
            return parts[0]
        if self.reference is not None:
            return f"relevel({parts[0]}, ref={written(Text(self.reference))})"
        if self.kind == "poly":
            parts.append(f"degree={self.degree}" if len(parts) > 1 else str(self.degree))
            parts += ["raw=TRUE"] if self.is_raw else []
        elif self.is_spline and isinstance(self.knots, int):
            parts.append(f"df={self.knots + (self.degree if self.kind == 'bs' else 1)}")
        elif isinstance(self.knots, tuple):
            parts.append(f"knots=c({', '.join(map(number_text, self.knots))})")
        if self.kind == "bs" and self.degree != CUBIC:
            parts.append(f"degree={self.degree}")
        return f"{self.kind}({', '.join(parts)})"

    def in_coding_order(self, levels: Iterable[str]) -> list[str]:
        """The levels with the reference first."""
        return sorted(levels, key=lambda level: level != self.reference)

    @property
    def is_spline(self) -> bool:
        return self.kind in ("bs", "ns")

    @property
    def knot_count(self) -> int:
        return self.knots if isinstance(self.knots, int) else len(self.knots)

    @property
    def names(self) -> list[str]:
        return [name for argument in self.arguments for name in names_in(argument)]

    @property
    def column(self) -> str | None:
        """The column's name, if the only argument is a bare column."""
        return self.arguments[0].name if len(self.arguments) == 1 and isinstance(self.arguments[0], Name) else None


@lru_cache(maxsize=4096)
def factor_from(text: str) -> Factor:
    return factor_of(parse(text))


def factor_of(tree: Node) -> Factor:
    if isinstance(tree, Name) or (isinstance(tree, Call) and tree.function in FUNCTIONS):
        return Factor("value", (tree,))
    if not isinstance(tree, Call):
        raise Mistake(f"“{written(tree)}” is no column. Put a calculation inside I(), as in I(x^2).", tree.span)
    function = SYNONYMS.get(tree.function, tree.function)
    if function in FAMILIES:
        raise Mistake(f"{function}() stands for the Basis setting. A formula has poly, bs and ns instead.", tree.span)
    if function not in USAGE:
        known = "I, log, sqrt, poly, bs, ns, factor and relevel"
        raise Mistake(f"There is no function called “{tree.function}”. A formula has {known}.", tree.span)
    call = Call(function, tree.arguments, tree.keywords, span=tree.span)
    if function == "relevel":
        return _releveled(call)
    if function == "factor":
        _options(call, 1, ())
        return Factor("factor", call.arguments)
    return _powers(call) if function == "poly" else _spline(call)


def _options(call: Call, values: int, positional: tuple[str, ...], *by_name: str) -> dict[str, Node]:
    """A call's options by name. They follow its first `values` arguments."""
    given = [*zip(positional, call.arguments[values:], strict=False), *call.keywords]
    if unknown := [name for name, _ in given if name not in (*positional, *by_name)]:
        raise Mistake(f"{call.function}() has no option “{unknown[0]}”. Write {USAGE[call.function]}.", call.span)
    if not 0 < values <= len(call.arguments) <= values + len(positional) or len(dict(given)) < len(given):
        raise Mistake(f"Write {USAGE[call.function]}.", call.span)
    return dict(given)


def _whole(tree: Node, what: str, low: int, high: int) -> int:
    if not (isinstance(tree, Number) and tree.value % 1 == 0 and low <= tree.value <= high):
        raise Mistake(f"{what} must be a whole number from {low} to {high}, not {written(tree)}.", tree.span)
    return int(tree.value)


def _releveled(call: Call) -> Factor:
    reference, inner = _options(call, 1, ("ref",)).get("ref"), factor_of(call.arguments[0])
    if not isinstance(reference, Text) or inner.kind not in ("value", "factor"):
        raise Mistake(f"Write {USAGE['relevel']}, with the level in quotes.", call.span)
    return Factor("factor", inner.arguments, reference=reference.value)


def _powers(call: Call) -> Factor:
    values = sum(bool(names_in(argument)) for argument in call.arguments)
    options = _options(call, values, ("degree",), "raw")
    degree = _whole(options.get("degree", Number(1)), "A polynomial's degree", 1, MAX_POLYNOMIAL_DEGREE)
    raw = written(options["raw"]) if "raw" in options else "FALSE"
    if raw.upper() not in ("TRUE", "T", "1", "FALSE", "F", "0"):
        raise Mistake(f"raw must be TRUE or FALSE, not {raw}.", options["raw"].span)
    return Factor("poly", call.arguments[:values], degree, is_raw=raw.upper() in ("TRUE", "T", "1"))


def _spline(call: Call) -> Factor:
    is_natural = call.function == "ns"
    options = _options(call, 1, ("df", "knots") if is_natural else ("df", "knots", "degree"))
    degree = _whole(options.get("degree", Number(CUBIC)), "A spline's degree", 1, MAX_POLYNOMIAL_DEGREE)
    without_knots = 1 if is_natural else degree
    knots: int | tuple[float, ...]
    knots = _whole(options.get("df", Number(without_knots)), "df", without_knots, MAX_SPLINES) - without_knots
    if "knots" in options:
        listed = options["knots"]
        parts = listed.arguments if isinstance(listed, Call) and listed.function == "c" else (listed,)
        if "df" in options and len(parts) != knots:
            raise Mistake(f"df and knots disagree. Write {USAGE[call.function]}.", call.span)
        if len(parts) + without_knots > MAX_SPLINES:
            raise Mistake(f"A spline is limited to {MAX_SPLINES} columns.", listed.span)
        knots = tuple(sorted(map(_knot, parts)))
        if len(set(knots)) < len(knots):
            raise Mistake("A knot is listed twice.", listed.span)
    return Factor("ns" if is_natural else "bs", call.arguments[:1], degree, knots)


def _knot(tree: Node) -> float:
    match tree:
        case Number(value):
            return value
        case Prefix("-", Number(value)):
            return -value
    raise Mistake(f"A knot must be a number, not {written(tree)}.", tree.span)
