"""What Windows and macOS ask of the app, as far as it can be acted out on any system."""

import re

from PySide6.QtCore import QSize
from PySide6.QtGui import QAccessible, QAction, QScreen
from PySide6.QtWidgets import QComboBox

from linviz.cli import main
from linviz.gui.commands.key_sheet import KeySheet


def test_macos_moves_only_about_and_quit_to_the_application_menu(app):
    actions = [one for menu in app.window.menus.values() for one in menu.actions() if one.text() and not one.menu()]
    roles = {one.text().replace("&", ""): one.menuRole() for one in actions if one.menuRole() != QAction.NoRole}
    assert roles == {"About linviz": QAction.AboutRole, "Quit": QAction.QuitRole}


def test_a_screen_reader_finds_the_name_of_each_drop_down_list(app):
    for box in (one for one in app.window.findChildren(QComboBox) if one.isVisible()):
        labels = QAccessible.queryAccessibleInterface(box).relations(QAccessible.RelationFlag.Label)
        assert box.accessibleName() in [label.text(QAccessible.Text.Name) for label, _ in labels] != []


def test_the_key_sheet_fits_a_low_screen(app, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1024, 600))
    app.type("?")
    assert app.window.findChild(KeySheet).height() < 600


def test_an_svg_names_fonts_to_fall_back_on(tmp_path):
    assert main(["render", "stackloss", "--view", "data", "--out", str(tmp_path / "data.svg")]) == 0
    families = set(re.findall(r'font-family="([^"]*)"[^>]*>\s*[^<\s]', (tmp_path / "data.svg").read_text("utf-8")))
    assert families == {"DejaVu Sans, Verdana, sans-serif"}
