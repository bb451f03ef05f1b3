"""Tables of results as CSV, Markdown and LaTeX."""

import csv
import io

from linviz.analysis.text.listing import Listing
from linviz.files.export.listings import as_csv, as_latex, as_markdown

LISTING = Listing(
    ("term", "estimate", "n"),
    [("=SUM(A1)", -1 / 3, 123456789), ("[a|b]_<i>\n50% x²", 2.5e-30, None), ("\\input{x}", float("nan"), 2)],
    ["σ ≈ 2 & more"],
)


def test_csv_keeps_every_digit_and_runs_no_formula():
    rows = list(csv.reader(io.StringIO(as_csv(LISTING))))
    assert rows[1] == ["'=SUM(A1)", repr(-1 / 3), "123456789"]
    assert rows[2:] == [["[a|b]_<i>\n50% x²", "2.5e-30", ""], ["\\input{x}", "", "2"]]


def test_markdown_keeps_names_as_text():
    assert as_markdown(LISTING).splitlines()[1:4] == [
        "| :-- | --: | --: |",
        "| =SUM(A1) | −0.3333 | 123456789 |",
        r"| \[a\|b\]\_\<i\> 50% x² | 2.5×10⁻³⁰ | – |",
    ]


def test_latex_is_ascii_and_keeps_names_as_text():
    text = as_latex(LISTING)
    assert text.isascii()
    assert r"{}[a\textbar{}b]\_\textless{}i\textgreater{} 50\% x${}^{2}$ & 2.5$\times$10${}^{-30}$ & -- \\" in text
    assert r"\textbackslash{}input\{x\}" in text
    assert text.endswith("\\end{tabular}\n\n$\\sigma$ $\\approx$ 2 \\& more\n")
