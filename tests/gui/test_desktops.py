"""What Windows and macOS ask of the app, as far as it can be acted out on any system."""

from PySide6.QtGui import QAction


def test_macos_moves_only_about_and_quit_to_the_application_menu(app):
    actions = [one for menu in app.window.menus.values() for one in menu.actions() if one.text() and not one.menu()]
    roles = {one.text().replace("&", ""): one.menuRole() for one in actions if one.menuRole() != QAction.NoRole}
    assert roles == {"About linviz": QAction.AboutRole, "Quit": QAction.QuitRole}
