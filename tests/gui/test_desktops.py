"""What Windows and macOS ask of the app, as far as it can be acted out on any system."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QAccessible, QAction, QScreen
from PySide6.QtWidgets import QComboBox, QTextBrowser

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
    sheet = app.window.findChild(KeySheet)
    assert sheet.height() < 600
    assert not sheet.findChild(QTextBrowser).horizontalScrollBar().maximum()
