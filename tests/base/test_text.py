import sys
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from linviz.base.text import displayed, without_control_characters

AGE, INCOME, AREA = "גיל", "دخل الأسرة", "שטח (מ2)"


def marked(text):
    return displayed(text).replace("\u2068", "<").replace("\u2069", ">")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ŷ = 1 + 2 x² − “a, b”", "ŷ = 1 + 2 x² − “a, b”"),
        (f"2\xa0{AGE} −\xa03\xa0{INCOME} +\xa04\xa0{AREA}", f"2\xa0<{AGE}> −\xa03\xa0<{INCOME}> +\xa04\xa0<{AREA}>"),
        (f"{AGE}²·log({AGE})", f"<{AGE}>²·log(<{AGE}>)"),
        (f"{AGE}  {INCOME}  −3", f"<{AGE}>  <{INCOME}>  −3"),
        (f"“{AGE}: 3%” has 2 gaps", f"“<{AGE}: 3%>” has 2 gaps"),
        ("a\u202eb + 2", "ab + 2"),
    ],
)
def test_right_to_left_names_are_isolated_one_by_one(text, expected):
    assert marked(text) == expected
    assert displayed(displayed(text)) == displayed(text)


def test_no_character_can_break_xml_or_steer_a_terminal():
    text = without_control_characters("".join(map(chr, range(0x10000))) + chr(sys.maxunicode))
    assert ElementTree.fromstring(f"<text>{escape(text)}</text>".encode()).text == text
    assert not set("\x1b\x07\x08\r\x7f\x9b") & set(text)
    assert without_control_characters("two\r\nlines\tand\x1b[2J") == "two\nlines and\ufffd[2J"
