"""From text to a tree and back. Formulas and rules share this grammar, with R's order of operations."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from linviz.base.notices import Refusal

MAX_CHARACTERS = 2000
MAX_NESTING = 30

Span: TypeAlias = tuple[int, int]
"""Where something stands in the text: its first character, and the one after its last."""


class Mistake(Refusal):
    """A fault in a formula or a rule, with the place to underline."""

    def __init__(self, message: str, span: Span = (0, 0)) -> None:
        super().__init__(message)
        self.span = span


@dataclass(frozen=True)
class Node:
    """Two trees are equal if they say the same, wherever they stand and however they are spaced."""

    span: Span = field(default=(0, 0), compare=False, kw_only=True)


@dataclass(frozen=True)
class Number(Node):
    value: float


@dataclass(frozen=True)
class Text(Node):
    value: str


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Dot(Node):
    """In a formula, every other suitable column."""


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()


@dataclass(frozen=True)
class Prefix(Node):
    operator: str
    operand: Node


@dataclass(frozen=True)
class Chain(Node):
    """Operations of equal precedence, from left to right. It is flat, so that a long sum is not a deep tree."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
RANKS = {"~": 1, "|": 2, "&": 3, **dict.fromkeys(COMPARISONS, 5), "+": 6, "-": 6, "*": 7, "/": 7, ":": 8, "^": 10}
PREFIX_RANKS = {"~": 1, "!": 4, "-": 9, "+": 9}
SPELLINGS = {"**": "^", "&&": "&", "||": "|", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "˜": "~", "∼": "~"}
"""Python's spellings, and those that come with text copied from a book."""

_NAME = r"(?:[^\W\d]|\.(?=[^\W\d]))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>{_NAME})
    |(?P<quoted>`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”)
    |(?P<sign>\*\*|&&|\|\||[=!<>]=|[-+*/^:~&|!<>=(),.\[\]−≤≥≠˜∼])
    |(?P<other>\S)""",
    re.VERBOSE | re.DOTALL,
)


class _Token(NamedTuple):
    kind: str
    text: str
    span: Span


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        message = f"This is too long: it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        raise Mistake(message, (MAX_CHARACTERS, len(text)))
    return _Parser(text).whole()


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, found = str(match.lastgroup), match[0]
        if kind == "other" and found in "`\"'“":
            raise Mistake(f"The quote {found} is never closed.", (match.start(), len(text)))
        if kind == "other":
            raise Mistake(f"“{found}” means nothing here. Put a name with odd characters in `backticks`.", match.span())
        if kind in ("quoted", "text"):
            found = re.sub(r"\\([\\`\"'])", r"\1", found[1:-1])
        tokens.append(_Token(kind, SPELLINGS.get(found, found) if kind == "sign" else found, match.span()))
    return [*tokens, _Token("end", "", (len(text), len(text)))]


class _Parser:
    """Precedence climbing: `operations(rank)` reads on for as long as the operators bind at least that tightly."""

    def __init__(self, text: str) -> None:
        self.tokens = _tokens(text)
        self.at = 0
        self.depth = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.at]

    @property
    def sign(self) -> str:
        return self.next.text if self.next.kind == "sign" else ""

    def take(self) -> _Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def since(self, first: _Token) -> Span:
        return first.span[0], self.tokens[self.at - 1].span[1]

    def whole(self) -> Node:
        tree = self.operations(0)
        if self.next.kind != "end":
            raise self.unexpected()
        return tree

    def nested(self, rank: int) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Mistake(f"This is nested too deeply; the limit is {MAX_NESTING} levels.", self.next.span)
        tree = self.operations(rank)
        self.depth -= 1
        return tree

    def operations(self, lowest: int) -> Node:
        first = self.next
        tree = self.operand()
        while (rank := RANKS.get(self.sign, -1)) >= lowest:
            rest = []
            while RANKS.get(self.sign) == rank:
                operator = self.take().text
                # Only powers group from the right: 2^3^2 is 2^(3^2).
                rest.append((operator, self.nested(rank) if operator == "^" else self.operations(rank + 1)))
            tree = Chain(tree, tuple(rest), span=self.since(first))
        return tree

    def operand(self) -> Node:
        if self.next.kind == "end":
            last = self.tokens[self.at - 1]
            raise Mistake(f"Something must follow “{last.text}”." if self.at else "Nothing is written yet.", last.span)
        sign, token = self.sign, self.take()
        if sign in PREFIX_RANKS:
            rank = PREFIX_RANKS[sign]
            operand = self.operations(rank + 1) if sign == "~" and self.at == 1 else self.nested(rank + 1)
            return Prefix(sign, operand, span=self.since(token))
        if sign == "(":
            inner = self.nested(0)
            self.close(token, ")")
            return inner
        if sign == "[":
            return self.call("c", token, token, "]")
        if sign == ".":
            return Dot(span=token.span)
        if sign:
            raise Mistake(f"A name or a number must come before “{sign}”.", token.span)
        if token.kind == "number":
            if math.isinf(float(token.text)):
                raise Mistake(f"{token.text} is too large to compute with.", token.span)
            return Number(float(token.text), span=token.span)
        if token.kind == "text":
            return Text(token.text, span=token.span)
        if token.kind == "name" and self.sign == "(":
            return self.call(token.text.removeprefix("np.").removeprefix("numpy."), token, self.take(), ")")
        return Name(token.text, span=token.span)

    def call(self, function: str, first: _Token, opening: _Token, closing: str) -> Call:
        arguments, keywords = [], []
        while self.sign != closing and self.next.kind != "end":
            if self.next.kind == "name" and self.tokens[self.at + 1][:2] == ("sign", "=") and function != "I":
                keyword = self.take().text
                self.take()
                keywords.append((keyword, self.nested(0)))
            else:
                arguments.append(self.nested(0))
            if self.sign != ",":
                break
            self.take()
        self.close(opening, closing)
        return Call(function, tuple(arguments), tuple(keywords), span=self.since(first))

    def close(self, opening: _Token, closing: str) -> None:
        if self.next.kind == "end":
            raise Mistake(f"The bracket “{opening.text}” is never closed: a “{closing}” is missing.", opening.span)
        if self.sign != closing:
            raise self.unexpected()
        self.take()

    def unexpected(self) -> Mistake:
        token, before = self.next, self.tokens[self.at - 1]
        if self.sign in (")", "]"):
            return Mistake(f"The bracket “{self.sign}” closes nothing.", token.span)
        if self.sign == "=":
            return Mistake("Write == to compare, and ~ between a target and its terms.", token.span)
        if self.sign:
            return Mistake(f"“{self.sign}” cannot stand here.", token.span)
        if token.text in ("and", "or"):
            return Mistake("Write & for “and”, and | for “or”.", token.span)
        message = f"An operator is missing before “{token.text}”. Put a name with spaces in `backticks`."
        return Mistake(message, (before.span[0], token.span[1]))


def quoted_name(name: str) -> str:
    """A column's name as a formula spells it."""
    return name if re.fullmatch(_NAME, name) else _quoted(name, "`")


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def number_text(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def written(tree: Node, lowest: int = 0) -> str:
    """Text that parses to this tree, in brackets if it binds less tightly than the rank `lowest`."""
    match tree:
        case Number(value):
            return number_text(value)
        case Text(value):
            return _quoted(value, '"')
        case Name(name):
            return quoted_name(name)
        case Call(function, arguments, keywords):
            parts = [*map(written, arguments), *(f"{keyword}={written(value)}" for keyword, value in keywords)]
            return f"{function}({', '.join(parts)})"
        case Prefix(operator, operand):
            rank = PREFIX_RANKS[operator]
            text = operator + written(operand, rank + 1)
        case Chain(first, rest):
            rank = RANKS[rest[0][0]]
            gap = "" if rest[0][0] in ("^", ":") else " "
            text = gap.join([written(first, rank + 1), *(sign + gap + written(part, rank + 1) for sign, part in rest)])
        case _:
            return "."
    return f"({text})" if rank < lowest else text
