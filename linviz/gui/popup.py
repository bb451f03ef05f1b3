"""A small panel that opens at a button, and closes with Esc or a click elsewhere."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QWidget

from linviz.gui.widgets import button, chain_tab_order


class Popup(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # the click that closes it adds no point

    def fill(self, box: QLayout) -> None:
        box.setContentsMargins(12, 10, 12, 10)
        box.setSizeConstraint(box.SizeConstraint.SetFixedSize)  # it grows and shrinks with what it holds
        self.setLayout(box)

    def link(self, text: str, run: Callable[[], object]) -> QPushButton:
        """A link that closes the popup before it runs."""
        made = button(text, self.close, role="link")
        made.clicked.connect(lambda: run())
        return made

    def open_at(self, corner: QPoint) -> None:
        """Open at this corner, shifted if necessary to stay on the screen."""
        self.adjustSize()
        room = (self.parentWidget() or self).screen().availableGeometry()
        left, top = min(corner.x(), room.right() - self.width()), min(corner.y(), room.bottom() - self.height())
        self.move(max(left, room.left()), max(top, room.top()))
        chain_tab_order(self)
        self.show()
        self.focusNextChild()

    def open_under(self, opener: QWidget) -> None:
        self.open_at(opener.mapToGlobal(QPoint(0, opener.height())))
