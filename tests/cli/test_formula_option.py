import json
import shlex

import pytest

import linviz
from linviz.cli import main


def test_a_formula_and_the_options_that_it_stands_for_replace_each_other(tmp_path, monkeypatch, capsys):
    def answer(words):
        assert main(shlex.split(f"{words} --json")) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("x,y\n0,1\n1,3\n2,5\n4,9\n")
    found = answer("fit a.csv --formula 'y ~ log(x) - 1' --save log.linviz")
    assert (found["terms"], found["intercept"], found["rows"]["skipped"]) == (["log(x)"], 0, 1)
    assert answer("fit log.linviz --degree 2 --save two.linviz")["terms"] == ["x", "x²"]
    assert answer("fit two.linviz --formula 'y ~ x' --predict a.csv")["predictions"] == pytest.approx([1, 3, 5, 9])
    for refused, cause in (("fit a.csv --formula y~x --degree 2", "--degree"), ("tune log.linviz", "no degree")):
        assert main(shlex.split(refused)) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("terms", ["x * x", "x + x:x"])
def test_a_column_crossed_with_itself_is_refused(terms):
    with pytest.raises(linviz.Refusal, match=r"write I\(x\^2\)"):
        linviz.fit({"x": [1, 2, 4, 7], "y": [1, 4, 16, 49]}, f"y ~ {terms}")
