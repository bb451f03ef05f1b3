import sys

import openpyxl
import pytest

from linviz.base.notices import Refusal
from linviz.reading import read_table


def test_a_workbook_names_the_missing_reader(tmp_path, monkeypatch):
    openpyxl.Workbook().save(tmp_path / "book.xlsx")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(Refusal, match=r"python-calamine.*CSV"):
        read_table(tmp_path / "book.xlsx")
