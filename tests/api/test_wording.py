import pytest

import linviz
from linviz.api.wording import in_keywords
from linviz.reading.findings import kind_flag

CELLS = {"x": [1, 2, 4, 5], "y": [1, 3, 2, 6]}


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("--test-where and --l1-ratio.", "`test_where` and `l1_ratio`."),
        ("Use --last-row 12.", "Use `last_row=12`."),
        ("Use --header-row none.", "Use `header_row='none'`."),
        (f"Use {kind_flag('zip', 'text')}.", "Use `kind={'zip': 'text'}`."),
        (f"Use {kind_flag('a --seed', 'date')}, or not.", "Use `kind={'a --seed': 'date'}`, or not."),
        (
            "--kind takes COLUMN=KIND, such as zip=text, not “a --b”.",
            "`kind` takes COLUMN=KIND, such as zip=text, not “a --b”.",
        ),
    ],
)
def test_flags_become_keywords(message, wanted):
    assert in_keywords(message) == wanted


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
