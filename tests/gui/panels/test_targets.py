"""The gallery of columns under "What do you want to predict?"."""

from argparse import ArgumentParser

import pytest

from linviz.cli.comparing import add_repeat_flags, load_to_draw
from linviz.cli.flags import add_options
from linviz.gui.dialogs.import_preview import ImportPreview

PETS = (
    "id,weight,age,pet,name\n1,4,2,cat,Ada\n2,20,3,dog,Bo\n3,5,,cat,Cy\n4,31,8,dog,Di\n5,3,1,cat,Ed\n6,25,2,dog,Flo\n"
)


def cards(app):
    return {card.name: card for card in app.window.targets.cards if card.isVisible()}


def test_a_table_opens_on_a_fit_and_one_click_changes_target_and_task(app):
    assert not cards(app)
    app.paste(PETS)
    assert app.drawn().frame.title.startswith("pet: softmax")
    shown = cards(app)
    assert [name for name, card in shown.items() if card.isChecked()] == ["pet"]
    assert shown["age"].facts.text() == "number\n1 missing"
    assert list(shown["pet"].histogram.bars.opts["height"]) == [3, 3]
    assert not shown["name"].isEnabled()
    app.push("Predict weight")
    assert app.drawn().frame.title == "weight against age"
    assert app.scene.columns.features == ("age", "pet")
    app.press("Ctrl+Z")
    assert app.scene.task == "classification"
    assert shown["pet"].isChecked()
    app.push("Close columns")
    assert not cards(app)
    app.push("Target")
    assert list(cards(app)) == ["id", "weight", "age", "pet", "name"]


def test_many_columns_come_a_page_at_a_time_and_can_be_searched(app):
    lines = [
        [f"c{at}" for at in range(45)],
        *([str((at + 2) * row % 7 + row / 2) for at in range(45)] for row in range(4)),
    ]
    app.paste("\n".join(map(",".join, lines)))
    assert cards(app)["c44"].isChecked()
    assert len(app.window.targets.cards) == 10
    app.push("Earlier columns")
    assert next(iter(cards(app))) == "c30"
    app.push(app.window.targets.search)
    app.type("c12")
    assert list(cards(app)) == ["c12"]
    app.push("Predict c12")
    assert app.drawn().frame.title.startswith("c12")


def test_lines_above_a_table_get_a_notice_and_no_dialog(app):
    app.paste("putts by distance\ndistance(feet), #tries, #successes\n\nx n y\n2 14 13\n3 69 57\n4 45 33\n5 35 20\n")
    assert app.window.findChild(ImportPreview) is None
    assert "Skipped" in app.notices
    assert app.drawn().frame.title.startswith("y")


@pytest.mark.parametrize("flags", [[], ["--target", "weight"], ["--formula", "weight ~ age"]])
def test_it_stays_shut_if_the_command_line_names_the_target(app, tmp_path, flags):
    (path := tmp_path / "pets.csv").write_text(PETS)
    parser = ArgumentParser()
    parser.add_argument("source")
    for add in (add_repeat_flags, add_options):
        add(parser)
    app.window.importer.load(path, lambda: load_to_draw(parser.parse_args([str(path), *flags])))
    app.wait_until(lambda: app.scene.data.title == "pets.csv")
    app.settle()
    assert bool(cards(app)) == (not flags)
