"""The manual: the pages of `docs/`, which are installed with the program."""

import re
from functools import cache
from importlib import resources
from pathlib import Path

READING_ORDER = (
    "students",
    "reading-plots",
    "glossary",
    "lecturers",
    "views",
    "models",
    "tables",
    "rows",
    "formulas",
    "comparing",
    "files",
)
"""Any other page follows these."""


def manual_folder() -> Path:
    return Path(str(resources.files("linviz.docs")))


def page_text(name: str) -> str:
    return (manual_folder() / name).read_text("utf-8")


@cache
def page_titles() -> dict[str, str]:
    """Each page's title by its file name, in reading order."""
    places = {stem: place for place, stem in enumerate(READING_ORDER)}
    files = sorted(manual_folder().glob("*.md"), key=lambda file: (places.get(file.stem, len(places)), file.name))
    return {file.name: page_text(file.name).partition("\n")[0].removeprefix("# ") for file in files}


def anchor_of(heading: str) -> str:
    """The URL fragment that links to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def paragraph_on(view: str) -> str:
    """What `reading-plots.md` says after the view's name, as Markdown."""
    opening = f"**`{view}`**"
    paragraphs = page_text("reading-plots.md").split("\n\n")
    return next((f"This plot{one.removeprefix(opening)}" for one in paragraphs if one.startswith(opening)), "")
