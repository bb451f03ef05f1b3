import json
import shlex

import pytest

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
