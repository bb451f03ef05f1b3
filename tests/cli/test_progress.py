import sys
from itertools import pairwise

import pytest

from linviz.cli import main, progress


@pytest.mark.parametrize(("is_terminal", "patience"), [(True, 0), (True, 1000), (False, 0)])
def test_only_a_long_command_on_a_terminal_shows_a_bar_and_wipes_it(
    is_terminal, patience, tmp_path, monkeypatch, capsys
):
    table = tmp_path / "a.csv"
    table.write_text("x,y\n0,1\n1,3\n2,4\n4,9\n")
    monkeypatch.setattr(progress, "PATIENCE", patience)
    monkeypatch.setattr(progress, "REDRAW", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert main(["tune", str(table), "--model", "ridge", "--folds", "2", "--values", f"1,{patience + 2}"]) == 0
    printed = capsys.readouterr()
    assert "2-fold" in printed.out
    assert "\r" not in printed.out
    if is_terminal and not patience:
        *bars, wiped, _ = printed.err.split("\r")
        assert "linviz tune [############------------]  50%" in bars[-1]
        assert any("%" in bar and "%" not in after for bar, after in pairwise(bars))  # the reading is over
        assert wiped == " " * len(bars[-1].rstrip())
    else:
        assert printed.err == ""
