"""A page of Markdown as a flat list of blocks, for whatever draws it. Every string in them is plain text.

A page appears from the top down. Each block has the number of the `click` that shows it, which is 0 from the start.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from linviz.analysis.text.typeset import split_formulas
from linviz.base.text import without_control_characters

if TYPE_CHECKING:
    from markdown_it.token import Token

CODE_OR_DISPLAY = re.compile(r"((`{1,3}).*?\2)|(?<!\\)\$\$(.+?)\$\$", re.DOTALL)
MARK = "\ue000"
MARKED = re.compile(f"{MARK}([0-9]+){MARK}")
"""A formula's number stands in for it during parsing, since Markdown would read its *, _, | and backslashes."""
ALIGNED = re.compile(r"\\(?:begin|end)\{(?:align|aligned|gather|gathered|split)\*?\}")
LATEX_TOKEN = re.compile(r"\\begin\b|\\end\b|\\.|.", re.DOTALL)


class Span(NamedTuple):
    text: str
    kind: Literal["text", "code", "formula"] = "text"
    bold: bool = False
    italic: bool = False


Spans: TypeAlias = tuple[Span, ...]


class Paragraph(NamedTuple):
    click: int
    spans: Spans
    kind: Literal["text", "heading", "quote"] = "text"
    depth: int = 0
    """How many lists it is in."""
    marker: str = ""
    """The bullet or the number, such as "2.", if it begins an item of a list."""


class Grid(NamedTuple):
    """A table. Its first row is the header."""

    click: int
    rows: tuple[tuple[Spans, ...], ...]
    alignments: tuple[str, ...]
    """For each column: left, center or right."""


class Code(NamedTuple):
    click: int
    text: str


class Picture(NamedTuple):
    """`name` is only ever looked up among the step's own images. If it is not there, the description shows."""

    click: int
    name: str
    description: str


class Formulas(NamedTuple):
    """Displayed LaTeX. Line i appears at `click` + i."""

    click: int
    lines: tuple[tuple[str, ...], ...]
    """Each line is split at its & signs. The first column is flush right, unless it is the only one."""


Block: TypeAlias = Paragraph | Grid | Code | Picture | Formulas


def click_count(page: str) -> int:
    """How many clicks it takes to show the whole page."""
    return max(map(_last_click, parse_page(page)), default=0) if page else 0


def _last_click(block: Block) -> int:
    return block.click + (len(block.lines) - 1 if isinstance(block, Formulas) else 0)


@lru_cache(maxsize=256)
def parse_page(page: str) -> tuple[Block, ...]:
    from markdown_it import MarkdownIt  # kept off the start

    reader = _Reader()
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "lheading", "autolink"])
    reader.read(parser.parse(reader.marked(without_control_characters(page.expandtabs(4)).replace(MARK, ""))))
    return tuple(reader.blocks)


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._formulas: list[tuple[str, bool]] = []
        """Each one's LaTeX, and whether it is displayed."""
        self._click = 0

    def marked(self, page: str) -> str:
        def mark(latex: str, is_displayed: bool = False) -> str:
            self._formulas.append((latex, is_displayed))
            return f"{MARK}{len(self._formulas) - 1}{MARK}"

        def inline(text: str) -> str:
            pieces = (one for line in text.splitlines(keepends=True) for one in split_formulas(line))
            return "".join(mark(piece) if is_formula else piece for piece, is_formula in pieces)

        text, start = "", 0
        for found in CODE_OR_DISPLAY.finditer(page):
            text += inline(page[start : found.start()]) + (found[1] or mark(found[3], True))
            start = found.end()
        return text + inline(page[start:])

    def read(self, tokens: Sequence["Token"]) -> None:
        depth, quotes, marker = 0, 0, ""
        rows: list[list[Spans]] = []
        alignments: list[str] = []
        for token, opener in zip(tokens, [*tokens[:1], *tokens], strict=False):
            depth += token.nesting * (token.tag in ("ul", "ol"))
            quotes += token.nesting * (token.tag == "blockquote")
            match token.type:
                case "hr":
                    self._click += 1
                case "fence":
                    self._add(Code(self._click, self._unmarked(token.content).rstrip()))
                case "list_item_open":
                    marker = f"{token.info}." if token.info else "•" if depth == 1 else "–"
                case "tr_open":
                    rows.append([])
                case "th_open":
                    alignments.append(str(token.attrs.get("style", "left")).removeprefix("text-align:"))
                case "table_close":
                    self._add(Grid(self._click, tuple(map(tuple, rows)), tuple(alignments)))
                    rows, alignments = [], []
                case "inline" if rows:
                    rows[-1].append(tuple(one for one in self._inline(token, in_cell=True) if isinstance(one, Span)))
                case "inline":
                    is_heading = opener.type == "heading_open"
                    empty = Paragraph(0, (), "heading" if is_heading else "quote" if quotes else "text", depth, marker)
                    self._add_paragraph(token, empty)
                    marker = ""

    def _add(self, block: Block) -> None:
        self.blocks.append(block._replace(click=self._click))
        self._click = _last_click(self.blocks[-1])

    def _add_paragraph(self, token: "Token", empty: Paragraph) -> None:
        """An image or a displayed formula interrupts its paragraph."""
        spans: list[Span] = []
        for part in (*self._inline(token), None):
            if isinstance(part, Span):
                spans += [part] if spans or part.text.strip() else []
                continue
            if spans:
                self._add(empty._replace(spans=tuple(spans)))
                spans, empty = [], empty._replace(marker="")
            if part:
                self._add(part)

    def _inline(self, token: "Token", *, in_cell: bool = False) -> Iterator[Span | Picture | Formulas]:
        bold, italic, address = 0, 0, ""
        for child in token.children or ():
            bold += child.nesting * (child.tag == "strong")
            italic += child.nesting * (child.tag == "em")
            address = str(child.attrs.get("href", address))
            text = {"softbreak": " ", "hardbreak": "\n", "link_close": f" ({address})"}.get(child.type, child.content)
            if child.type == "image" and not in_cell:
                yield Picture(0, str(child.attrs["src"]), self._unmarked(text))
            elif child.type == "code_inline":
                yield Span(self._unmarked(text), "code")
            else:
                for index, piece in enumerate(MARKED.split(text)):
                    latex, is_displayed = self._formula(piece) if index % 2 else ("", False)
                    if is_displayed and not in_cell:
                        yield from [Formulas(0, lines)] if (lines := _lines(latex)) else []
                    elif piece:
                        yield Span(latex or piece, "formula" if latex else "text", bold > 0, italic > 0)

    def _formula(self, number: str) -> tuple[str, bool]:
        """A character reference can spell a mark that stands for no formula."""
        return self._formulas[int(number)] if len(number) < 9 and int(number) < len(self._formulas) else ("", False)

    def _unmarked(self, text: str) -> str:
        return MARKED.sub(lambda found: f"${self._formula(found[1])[0]}$", text)


def _lines(latex: str) -> tuple[tuple[str, ...], ...]:
    """Split at line ends and at & signs, except within braces or an environment such as a matrix."""
    lines, depth = [[""]], 0
    for token in LATEX_TOKEN.findall(ALIGNED.sub("", latex)):
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        if depth == 0 and token in ("\n", r"\\"):
            lines.append([""])
        elif depth == 0 and token == "&":
            lines[-1].append("")
        else:
            lines[-1][-1] += token
    return tuple(tuple(map(str.strip, cells)) for cells in lines if "".join(cells).strip())
