"""The command line's flags for reading a table, and its report."""

import argparse
import json
import shlex

import pytest

from linviz.base.notices import Refusal, spelled
from linviz.cli.flags import add_options, options_of
from linviz.cli.table_report import table_json, table_text
from linviz.gui.dialogs.import_preview import as_control
from linviz.options.reading import read_options
from linviz.reading import NO_HEADER, ReadOptions, read_text

TEXT = "Title\nday;pet;x;none\n2020-01-01;cat;1,5;\n2020-01-03;dog;NA;\n"


def options(command):
    parser = argparse.ArgumentParser()
    add_options(parser)
    return read_options(options_of(parser.parse_args(command.split())))


def test_flags():
    assert options("") == ReadOptions()
    assert options(
        "--delimiter tab --decimal comma --header-row none --last-row 9 --encoding cp1251 --sheet B "
        "--date-order day-first --missing -200 --missing x,y --kind a=b=text"
    ) == ReadOptions("\t", ",", NO_HEADER, 9, "cp1251", "B", "day-first", ("-200", "x", "y"), (("a=b", "text"),))


@pytest.mark.parametrize(
    "command", ["--decimal x", "--header-row -1", "--last-row end", "--date-order ymd", "--kind x", "--kind x=color"]
)
def test_a_bad_value_names_its_flag(command):
    with pytest.raises(Refusal, match=command.split()[0]):
        options(command)


def test_json():
    report = json.loads(json.dumps(table_json(read_text(TEXT)), allow_nan=False))
    assert (report["rows"], report["columns"]) == (2, ["day", "pet", "x", "none"])
    assert (report["kinds"], report["missing"]) == (["date", "text", "number", "number"], [0, 0, 1, 2])
    assert report["read_as"]["delimiter"] == ";"
    assert [notice["code"] for notice in report["notices"]] == ["title-skipped", "missing-cells"]


def test_text():
    text = table_text(read_text(TEXT))
    for part in ("2 rows, 4 columns", "semicolon", "2020-01-01 to 2020-01-03", "cat, dog", "1 missing", "“Title”"):
        assert part in text


@pytest.mark.parametrize("name", ["a b", "it's", "$HOME; rm", "plain"])
def test_advice_can_be_pasted_into_a_shell(name):
    message = read_text(f"{name}\ty\n1\t1\n2\t2\nodd\t3\n").notices[0].message
    assert shlex.split(message[message.index("--kind") : -1]) == ["--kind", f"{name}=text"]
    assert spelled(message, as_control).endswith(f"use the kind “text” for “{name}”.")
