"""Parse a column of labels, merging those that differ only in letter case."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from linviz.base.notices import option
from linviz.base.numbers import count_of
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings, quoted
from linviz.scene.tables.table import Column

# Fewer than among numbers: "None", "unknown" and "-" are as often real answers.
MISSING_LABEL = re.compile(r"NA|NaN|nan|NULL|null|<NA>|[nN]/[aA]|#N/A|\?|\\N")
MOST_LABELS_COMPARED = 1000
"""With more labels than this, a column holds names or free text, and similar labels are not reported."""
LETTERS_IN_A_WORD = 3
"""In shorter labels the case may be the meaning, as in the genotypes AA and Aa or the units mW and MW."""


def clean_label(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r", "").strip()


def text_column(name: str, cells: Cells, missing: tuple[str, ...], is_declared: bool, findings: Findings) -> Column:
    """Build a text column. If the user declared it to be text, even NA is a label."""
    labels = ["" if label in missing else label for label in map(clean_label, cells.spellings)]
    if not is_declared:
        labels = _without_missing(name, cells, labels, findings)
        labels = unify_case(name, labels, cells.counts.tolist(), findings)
    column = cells.labeled(name, labels)
    if len(column.levels) <= MOST_LABELS_COMPARED:
        _report_lookalikes(name, cells, labels, findings)
    return column


def is_case_significant(labels: Iterable[str]) -> bool:
    return all(sum(map(str.isalpha, label)) < LETTERS_IN_A_WORD for label in labels)


def unify_case(name: str, labels: list[str], counts: Iterable[int], findings: Findings) -> list[str]:
    """Labels that differ only in letter case get their commonest spelling, or in a tie their first."""
    distinct = set(labels) - {""}
    if not 1 < len(set(map(str.lower, distinct))) < len(distinct):
        return labels
    if is_case_significant(distinct):
        return labels
    uses = Counter[str]()
    for label, count in zip(labels, counts, strict=True):
        uses[label] += count
    commonest: dict[str, str] = {}
    for label, _ in uses.most_common():
        commonest.setdefault(label.lower(), label)
    respelled = [label for label in uses if commonest[label.lower()] != label]
    findings.add(
        "labels-merged",
        f"In {quoted(name)}, changed the letter case of {count_of(sum(uses[label] for label in respelled), 'cell')} to "
        f"the commonest spelling, such as {quoted(respelled[0])} to {quoted(commonest[respelled[0].lower()])}. "
        "To keep them apart, use " + option("kind", (name, "text")) + ".",
    )
    return [commonest[label.lower()] for label in labels]


def _without_missing(name: str, cells: Cells, labels: list[str], findings: Findings) -> list[str]:
    absent = {label for label in labels if MISSING_LABEL.fullmatch(label)}
    others = set(labels) - absent - {""}
    if len(others) > 1 and all(len(label) == 2 and label.isupper() for label in others):
        absent.discard("NA")  # Among such codes it is Namibia or North America.
    if count := cells.count(chosen := [label in absent for label in labels]):
        findings.add(
            "missing-labels",
            f"In {quoted(name)}, took {count_of(count, 'cell')} for missing {cells.where(chosen)}. "
            "If that is a label, use " + option("kind", (name, "text")) + ".",
        )
    if count := cells.count(chosen := [label in ("NA", "None") and label not in absent for label in labels]):
        findings.add(
            "doubtful-label",
            f"In {quoted(name)}, took {count_of(count, 'cell')} for a label {cells.where(chosen)}. "
            "If that means missing, use " + option("missing", labels[chosen.index(True)]) + ".",
        )
    return ["" if label in absent else label for label in labels]


def _report_lookalikes(name: str, cells: Cells, labels: list[str], findings: Findings) -> None:
    keys = [unicodedata.normalize("NFKC", label).casefold().rstrip(".") for label in labels]
    commonest: dict[str, str] = {}
    for index in (-cells.counts).argsort(kind="stable"):
        commonest.setdefault(keys[index], labels[index])
    chosen = [bool(key) and commonest[key] != label for key, label in zip(keys, labels, strict=True)]
    if count := cells.count(chosen):
        findings.add(
            "similar-labels",
            f"In {quoted(name)}, found {count_of(count, 'cell')} with a label that differs from another, such as "
            f"{quoted(commonest[keys[chosen.index(True)]])}, only in letter case or form {cells.where(chosen)}. "
            "They count as different labels.",
        )
