"""Finds a screen that does not show what another does."""

from PySide6.QtGui import QGuiApplication, QScreen


def other_screen(screen: QScreen) -> QScreen | None:
    """The primary one if possible. Screens that overlap are mirrors, which show the same."""
    screens = (QGuiApplication.primaryScreen(), *QGuiApplication.screens())
    return next((other for other in screens if not other.geometry().intersects(screen.geometry())), None)
