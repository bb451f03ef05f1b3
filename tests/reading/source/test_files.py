"""Encodings, workbooks, large files, limits and junk."""

import errno
import io
import os
import pickle
import tomllib
from contextlib import suppress
from datetime import date, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linviz.base.notices import Refusal
from linviz.base.pacing import paced
from linviz.reading import ReadOptions, preview_table, read_table, read_text, reader
from linviz.reading.layout import body, sampling
from linviz.reading.limits import MAX_BYTES, MAX_COLUMNS, MAX_LINE_CHARACTERS
from tests.scenes import contents

EXAMPLES = Path(__file__).parents[3] / "assets" / "examples"
GERMAN = "Stadt;Größe\nKöln;1,5\nMünchen;2,5\nDüsseldorf;3,5\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def save(content):
        path.write_bytes(content)
        return path

    return save


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("example", tomllib.loads((EXAMPLES / "examples.toml").read_text("utf-8"))["example"])
def test_the_examples_are_plain_and_match_their_description(example):
    path = EXAMPLES / f"{example['name']}.csv"
    reading = read_table(path)
    assert not reading.needs_review
    assert len(reading.table) == len(path.read_text().splitlines()) - 1
    named = [example[key] for key in ("target", "label", "split") if key in example] + example.get("features", [])
    assert set(named) <= set(reading.table.by_name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert read_table(saved(GERMAN.encode(encoding))).table == read_text(GERMAN).table


def test_utf_8_need_not_look_like_prose(saved):
    text = "day,city,rate\n" + "".join(f"2021-01-0{day},New York,−{day}.25\n" for day in range(1, 5))
    assert read_table(saved(text.encode())).table["rate"].values.tolist() == [-1.25, -2.25, -3.25, -4.25]


def test_a_named_encoding(saved):
    path = saved("город,y\nОмск,1\n".encode("cp1251"))
    assert read_table(path, ReadOptions(encoding="cp1251")).table["город"].levels == ("Омск",)
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(Refusal, match=encoding):
            read_table(path, ReadOptions(encoding=encoding))


def test_a_workbook_reads_like_its_text(saved):
    rows = [[None, date(2020, 1, day), 1.234 * day, day == 1, f"{day},5"] for day in (1, 2, 4)]
    path = saved(workbook(notes=[["Read me"]], data=[["Title"], [], [None, "day", "x", "first", "y"], *rows]))
    reading = read_table(path)
    text = "day,x,first,y\n2020-01-01,1.234,TRUE,1.5\n2020-01-02,2.468,FALSE,2.5\n2020-01-04,4.936,FALSE,4.5\n"
    assert contents(reading.table) == contents(read_text(text).table)
    assert (reading.sheets, reading.detected.sheet, reading.detected.header_row) == (("notes", "data"), "data", 3)
    assert not reading.needs_review
    assert pickle.loads(pickle.dumps(reading)) == reading


def test_a_guessed_encoding_is_named(saved):
    (notice,) = read_table(saved("город,y\nОмск,1\n".encode("cp1251"))).notices
    assert notice.code == "encoding-guessed"
    assert all(part in notice.message for part in ("cp1252", "line 1", "--encoding", "cp1251"))
    assert not read_table(saved(GERMAN.encode())).notices
    assert not read_table(saved(GERMAN.encode("cp1252")), ReadOptions(encoding="cp1252")).notices


def test_durations_and_times_in_a_workbook_are_hours(saved):
    rows = [["took", "at"], [timedelta(minutes=90), time(8, 15)], [timedelta(days=1, hours=2, seconds=36), time(20)]]
    table = read_table(saved(workbook(data=rows))).table
    assert (table["took"].values.tolist(), table["at"].values.tolist()) == ([1.5, 26.01], [8.25, 20])


def test_a_hidden_sheet_is_read_only_on_request(saved):
    def hide(book):
        book["lookup"].sheet_state, book.active = "hidden", 1

    path = saved(workbook(hide, lookup=[["a", "b"], [1, 2], [3, 4]], data=[["c", "d"], [5, 6], [7, 8]]))
    assert (read_table(path).detected.sheet, read_table(path).needs_review) == ("data", False)
    assert "a" in read_table(path, ReadOptions(sheet="lookup")).table.by_name


def test_merged_cells(saved):
    def merge(book):
        for span in ("A1:A2", "B1:C1", "A3:A4", "A5:A6"):
            book["data"].merge_cells(span)

    rows = [["site", "size"], [None, "x", "y"], ["north", 1, 2], [None, 3, 4], ["south", 5, 6], [None, 7, 9]]
    clean = read_text("site,x,y\nnorth,1,2\nnorth,3,4\nsouth,5,6\nsouth,7,9\n")
    assert read_table(saved(workbook(merge, data=rows))).table == clean.table


@pytest.mark.parametrize("stray", ["x", 7])
@pytest.mark.parametrize("place", ["S1048576", "XFD1048576", "A1048576", "XFD5", "S30", "E4", "E900"])
def test_a_stray_cell_is_set_aside(saved, place, stray):
    rows = [["x", "y"], *([row, row * row] for row in range(20))]
    reading = read_table(saved(workbook(lambda book: book["data"].__setitem__(place, stray), data=rows)))
    assert reading.table == read_table(saved(workbook(data=rows))).table
    assert len(reading.notices) == 1


def test_a_choice_of_sheets(saved):
    path = saved(workbook(one=[["a", "b"], [1, 2], [3, 4]], two=[["c", "d"], [5, 6], [7, 8]]))
    assert read_table(path).needs_review
    assert read_table(path, ReadOptions(sheet="two")).table["d"].values.tolist() == [6, 8]
    with pytest.raises(Refusal, match="one, two"):
        read_table(path, ReadOptions(sheet="three"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b'[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "JSON"),
        (lambda: bytes(range(256)) * 4, "binary"),
        (lambda: workbook(data=[[1, 2]])[:-300], "damaged workbook"),
        (lambda: workbook(data=[]), "empty"),
        (lambda: workbook(data=[[1], *[[]] * 9000, *[{"XFD": 1}] * 2]), "too many cells"),
        (lambda: b"1," * MAX_LINE_CHARACTERS, "Line 1 is too long"),
        (lambda: b"1," * MAX_COLUMNS + b"1\n", "too many columns"),
        (lambda: (b"1," * 999 + b"1\n") * 2 + b"\n" * 60_000 + b"1," * 999 + b"1\n", "too many cells"),
    ],
)
def test_refused_content(saved, make, cause):
    with pytest.raises(Refusal, match=cause):
        read_table(saved(make()))


def test_refused_paths(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="folder"):
        read_table(tmp_path)
    path = tmp_path / "table.csv"
    with pytest.raises(Refusal, match="does not exist"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(Refusal, match="too large"):
        read_table(path)

    def forbidden(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    path.write_text(GERMAN, "utf-8")
    monkeypatch.setattr(Path, "open", forbidden)
    with pytest.raises(Refusal, match="open in Excel"):
        read_table(path)
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(Refusal, match="permission"):
        read_table(path)


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (" ", ".")])
def test_chunks_join_up_exactly_and_report_progress(monkeypatch, delimiter, mark):
    monkeypatch.setattr(body, "CHUNK_CHARACTERS", 2000)
    numbers = np.random.default_rng(0).normal(size=(1000, 3))
    rows = [[repr(number).replace(".", mark) for number in row] for row in numbers.tolist()]
    rows[400][1], rows[700][2] = "NA", "oops"
    numbers[400, 1] = numbers[700, 2] = np.nan
    rows.insert(200, [])
    shares = []
    with paced(lambda work, done: shares.append(done)):
        reading = read_text("\n".join(delimiter.join(row) for row in [["a", "b", "c"], *rows]))
    np.testing.assert_array_equal(np.column_stack([column.values for column in reading.table.columns]), numbers)
    assert "line 703: “oops”" in reading.notices[0].message
    shares = [share for share in shares if share is not None]
    assert len(shares) > 20
    assert shares == sorted(shares)


def test_spellings_keep_their_codes_from_chunk_to_chunk(monkeypatch):
    text = "name,at,y\n" + "".join(
        f'"n, {row % 300}",2020-01-01 {row // 60}:{row % 60:02},{row}\r\n' for row in range(900)
    )
    whole = read_text(text).table
    monkeypatch.setattr(body, "CHUNK_CHARACTERS", 500)
    assert read_text(text).table == whole
    assert len(whole["name"].levels) == 300


@pytest.mark.parametrize("delimiter", [",", "\t", "|"])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_numbers_beside_text_read_in_bulk_as_they_do_row_by_row(monkeypatch, delimiter, order):
    monkeypatch.setattr(body, "CHUNK_CHARACTERS", 30)
    random = np.random.default_rng(0)
    rows = [["name", "a", "b"]] + [[f"n{row % 7}", str(row), repr(random.normal())] for row in range(600)]
    odd = ["", " ", "NA", "nan", "inf", "1e999", "1_0", " 2 ", "٣", "0x1", "# note", '"n1"', " n2", "é", delimiter]
    odd += [f'"n{delimiter}1"', '"n""1"', ' "n1"', 'n"1', '"n\n1"', '"2"', '"# note"', '"name"']
    for index, cell in enumerate(3 * odd):
        rows[10 + 8 * index][index // len(odd)] = cell
    rows[580], rows[590] = rows[0], ["", "", ""]
    text = "\r\n".join(delimiter.join(row[column] for column in order) for row in rows)
    in_bulk = read_text(text)
    monkeypatch.setattr(body.Body, "_take_mixed", lambda *_: False)
    by_row = read_text(text)
    assert [by_row.table[name].kind for name in ("name", "a")] == ["text", "number"]
    assert (in_bulk.table, in_bulk.notices) == (by_row.table, by_row.notices)


def test_a_misleading_sample_loses_nothing(monkeypatch):
    monkeypatch.setattr(sampling, "_spread_lines", lambda *_: ["0,007\n"])
    table = read_text("n,code\n0,007\n1,a\n2,b\n3,c\n").table
    assert table["code"].levels == ("007", "a", "b", "c")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", [1001, 100_000])
def test_a_preview_reads_only_the_head(saved, monkeypatch, encoding, size):
    monkeypatch.setattr(reader, "PREVIEW_BYTES", size)
    path = saved(("Größe,y\n" + "".join(f"{row},{row}.25\n" for row in range(2000))).encode(encoding))
    preview = preview_table(path)
    head = preview.table
    assert len(read_table(path, preview.detected).table) == 2000
    assert 10 < len(head) <= reader.PREVIEW_ROWS
    assert head == read_table(path).table.take(np.arange(len(head)))


PIECES = [*',,;;\t\t  \n\n\n\r"#|-.\0%(é', "1", "25", "1,200", "1e999", "x", "NA", "kg", "Total", "3/4/2020", "sep="]
table_like = st.lists(st.sampled_from(PIECES), max_size=40).map(lambda pieces: "".join(pieces).encode())
any_options = st.builds(
    ReadOptions,
    delimiter=st.sampled_from([None, ",", " ", "  ", "."]),
    decimal=st.sampled_from([None, ","]),
    header_row=st.sampled_from([None, 0, 2]),
    last_row=st.sampled_from([None, 3]),
    kinds=st.sampled_from([(), (("column 1", "date"),)]),
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=60) | table_like, st.just(ReadOptions()) | any_options)
def test_any_bytes_give_a_table_or_a_refusal(saved, content, options):
    with suppress(Refusal):
        table = read_table(saved(content), options).table
        assert len(table) > 0
        assert len(table.by_name) == len(table.columns)
        for column in table.columns:
            assert column.name
            assert len(column.values) == len(table)
            assert not np.isinf(column.values).any()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_may_show_only_on_the_last_line(saved, encoding):
    reading = read_table(saved(("city,y\n" + "Paris,1\n" * 40_000 + "Orléans,2\n").encode(encoding)))
    assert (reading.table["city"].levels, reading.detected.encoding) == (("Orléans", "Paris"), encoding)
