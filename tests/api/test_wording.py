import argparse
import pickle

import pytest

import linviz
from linviz.api.keywords import as_keyword, load_given
from linviz.base.notices import Notice, option, spelled
from linviz.cli.flags import add_options, options_of
from linviz.options.model import load

CELLS = {"x": [1, 2, 4, 5], "y": [1, 3, 2, 6]}


@pytest.mark.parametrize(
    ("message", "flags", "keywords"),
    [
        (option("test-where") + " or " + option("lambda"), "--test-where or --lambda", "`test_where` or `lam`"),
        ("Not --a: " + option("last-row", 12), "Not --a: --last-row 12", "Not --a: `last_row=12`"),
        (option("keep-codes", True), "--keep-codes", "`keep_codes=True`"),
        (option("kind", ("zip", "text")), "--kind zip=text", "`kind={'zip': 'text'}`"),
    ],
)
def test_a_message_keeps_its_options_on_the_way_from_the_worker(message, flags, keywords):
    refusal, notice = pickle.loads(pickle.dumps((linviz.Refusal(message), Notice("code", message))))
    for text in (str(refusal), notice.message):
        assert (text, spelled(text, as_keyword)) == (flags, keywords)


def test_keywords_written_as_flags_give_the_same_scene(tmp_path):
    (path := tmp_path / "table.csv").write_text('"a, b",c,y\n1,2,3\n2,7,5\n4,1,4\n5,3,9\n6,4,-7\n')
    keywords = {"features": ["a, b", "c"], "model": "ridge", "lam": 2, "standardize": False, "missing": [-7]}
    options, loaded = load_given(path, {"formula": None, "transform": {"c": "log"}, **keywords})
    add_options(parser := argparse.ArgumentParser())
    again = load(options_of(parser.parse_args(options.as_flags(), argparse.Namespace(source=str(path)))))
    assert (again.scene.columns, again.scene.settings) == (loaded.scene.columns, loaded.scene.settings)
    assert again.notices == loaded.notices


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linviz.fit(CELLS, "y ~ x", degree=2), "^`formula` stands in place of `degree`"),
        (lambda: linviz.fit(CELLS).tune(folds=1), "^`folds` takes"),
        (lambda: linviz.fit(CELLS).figure(size=(6.4, 4.8)), "^size takes"),
        (lambda: linviz.fit({"--seed": [1, 2]}, target="--test"), "“--test”. The columns are --seed"),
        (lambda: linviz.fit(CELLS, where="x --y < 0"), "The rule x --y < 0"),
        (lambda: linviz.fit("a --b.csv"), "called a --b.csv"),
    ],
)
def test_a_refusal_names_keywords_and_keeps_the_users_text(call, message):
    with pytest.raises(linviz.Refusal, match=message):
        call()


def test_a_notice_names_keywords_except_in_the_commands_json():
    with pytest.warns(UserWarning, match="^`lam` has no effect"):
        fit = linviz.fit(CELLS, lam=100)
    assert "Note: `lam` has no effect" in fit.summary()
    assert fit.report()["notices"][0]["message"].startswith("--lambda")
