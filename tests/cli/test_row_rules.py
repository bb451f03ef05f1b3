import json

import pytest

from linviz.cli import main


def test_rules_are_applied_saved_and_overridden(tmp_path, monkeypatch, capsys):
    def fit(*words):
        assert main(["fit", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "line.csv").write_text("kind,x,y\na,1,3\na,2,5\na,3,7\na,4,10\nb,2,50\nb,,9\n")
    ruled = fit("line.csv", "--where", 'kind == "a"', "--test-where", "x >= 4", "--save", "line.linviz")
    assert ruled["rows"] == {"train": 3, "validation": 0, "test": 1, "skipped": 0}
    assert (ruled["intercept"], *ruled["coefficients"], ruled["metrics"]["test"]["mse"]) == pytest.approx((1, 2, 1))
    assert fit("line.linviz") == ruled | {"notices": []}  # that of the missing cell comes from reading the file
    everything = fit("line.linviz", "--where", "", "--test-where", "")
    assert everything["rows"] == {"train": 5, "validation": 0, "test": 0, "skipped": 1}
    assert main(["fit", "line.csv", "--test", "0.2", "--test-where", "x > 3"]) == 2
    assert "Give one of them" in capsys.readouterr().err
