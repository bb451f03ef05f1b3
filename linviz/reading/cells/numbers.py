"""Parse numbers in their many formats, and recognize missing cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from linviz.scene.tables.spelling import DecimalMark

MISSING = re.compile(
    r"|[-–—.?*_]+|[-+]?nan|n[./]?a\.?|nat|n[./]?d\.?|k\.a\.|<na>|\\n|null|nil|none|missing|unknown"
    r"|#(n/a|na|nv|div/0!|value!|ref!|name\?|num!|null!|wert!|zahl!)",
    re.IGNORECASE,
)
CURRENCY = re.compile(
    r"[$€£¥₹₩₽₺₪₦₱฿元円]|(?:R|US|AU?|CA?|NZ|HK|S|MX|NT)\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|kr|zł|Kč|Rs"
)
UNIT = re.compile(
    CURRENCY.pattern + r"|[%‰°]|°\s?[CF]|[Dd]eg(\s?[CF])?|ppm|ppb|pct|rpm|mph|bar|psi|dB|mmHg"
    r"|([kcmμnhMG]?(m|g|s|[lL]|Hz|Pa|Wh?|V|N|J|mol|cal)|ft|in|mi|lbs?|oz|sec|min|h|hrs?|days?|years?|yrs?)[23]?(/\w+)?"
)
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
"""Matches 1,200 and 1.200, either of which may mean 1200 or 1.2."""
MARKS: tuple[DecimalMark, DecimalMark] = (".", ",")
PLAIN = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII) for mark in MARKS}
# Groups of two before the last are how India writes large numbers.
GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:([{groupers}])\d{{3}}(?:\1\d{{3}})*|(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?")
    for mark, groupers in zip(MARKS, (", '’", ". '’"), strict=True)
}
DECORATED = re.compile(r"([-+]?) ?([^\d\s.,+-]{0,3}) ?([-+]?)([.,]?\d(?:[\d.,'’ eE+-]*\d)?) ?(\D.{0,7}?)?? ?(-?)")
POWER_OF_TEN = re.compile(r"([-+−]?)(?:(\d+(?:\.\d+)?) ?[×x*·] ?)?10([⁺⁻]?[⁰¹²³⁴-⁹]+)")
"""As linviz itself shows a number: 2.5×10⁻⁵."""
INFINITE = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)
BRACKETED_NEGATIVE = re.compile(r"([^\d()]*)\((.*\d.*)\)([^\d()]*)")
"""Accountants put a negative number in brackets, with its unit inside or outside them."""
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY.pattern}) *[-–—]|[-–—] *({CURRENCY.pattern})")
"""A spreadsheet's accounting format shows 0 as a dash beside the currency."""
HASH = re.compile(r"(?!CAD)(?=.*[a-dfA-DF])[\da-fA-F-]{16,}$")
"""A hash or a UUID. Each is different, so a column of them is spared the patterns of numbers, dates and times."""
LONGEST = 100
"""No number is spelled with more characters, and the patterns need not search a paragraph."""


class Number(NamedTuple):
    value: float
    mark: DecimalMark | None
    """The decimal mark that this spelling proves, if it proves one."""
    unit: str = ""
    other_value: float | None = None
    """For an ambiguous spelling, the value with a decimal comma; `value` is that with a decimal point."""

    def under(self, mark: DecimalMark) -> float:
        return self.other_value if mark == "," and self.other_value is not None else self.value


def is_missing(cell: str) -> bool:
    return MISSING.fullmatch(cell) is not None


def parse_number(cell: str) -> Number | None:
    """Read a stripped cell in whichever way it can be read. The value may be infinite."""
    if len(cell) > LONGEST:
        return None
    if "," not in cell and PLAIN["."].fullmatch(cell) and not AMBIGUOUS.fullmatch(cell):
        return Number(float(cell), "." if "." in cell else None)
    if HASH.match(cell):
        return None
    if INFINITE.fullmatch(cell):
        return Number(float("inf"), None)
    if power := POWER_OF_TEN.fullmatch(cell):  # normalized as it stands, 10⁵ would be 105
        spelled = unicodedata.normalize("NFKC", f"{power[1]}{power[2] or 1}e{power[3]}")
        return Number(float(spelled.replace("−", "-")), "." if "." in cell else None)
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if zero := ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0.0, None, zero[1] or zero[2])
    if bracketed := BRACKETED_NEGATIVE.fullmatch(cell):
        cell = "-" + "".join(part.strip() for part in bracketed.groups())
    cell = " ".join(cell.split())  # That format also pads the currency to the cell's edge.
    if not (match := DECORATED.fullmatch(cell)):
        return None
    outer_sign, prefix, inner_sign, digits, suffix, trailing_sign = match.groups("")
    signs, unit = outer_sign + inner_sign + trailing_sign, prefix + suffix
    # Only a currency may stand in front: N1 and m2 are codes.
    if len(signs) > 1 or (prefix and not CURRENCY.fullmatch(prefix)) or (unit and not UNIT.fullmatch(unit)):
        return None
    sign = -1 if signs == "-" else 1
    with_point, with_comma = _magnitude(digits, "."), _magnitude(digits, ",")
    if with_point is None:
        return None if with_comma is None else Number(sign * with_comma, ",", unit)
    if with_comma is None:
        return Number(sign * with_point, ".", unit)
    return Number(sign * with_point, None, unit, None if with_point == with_comma else sign * with_comma)


def proven_mark(numbers: Iterable[Number | None]) -> DecimalMark | None:
    """The decimal mark that most of the unambiguous spellings use."""
    votes = Counter(number.mark for number in numbers if number and number.mark)
    return max(MARKS, key=votes.__getitem__) if votes else None


def _magnitude(digits: str, mark: DecimalMark) -> float | None:
    if PLAIN[mark].fullmatch(digits):
        return float(digits.replace(mark, "."))
    if GROUPED[mark].fullmatch(digits) and (mark == "." or digits.count(",") < 2):
        return float(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
    return None
