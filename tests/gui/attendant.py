"""Answers the dialogs that stop the window until they are answered."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QListView, QMessageBox

from linviz.gui.dialogs.figure_options import FigureOptions

Answer = QMessageBox.StandardButton


class Attendant(QTimer):
    def __init__(self):
        super().__init__(interval=5)
        self.replies = []
        """For the dialogs to come: a path, a standard button, or a function of the dialog."""
        self.unexpected = []
        self.improvise = self._turn_away
        self.timeout.connect(self._look)
        self.start()

    def _turn_away(self, dialog):
        self.unexpected.append(dialog.windowTitle() or type(dialog).__name__)
        dialog.reject()

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog | QInputDialog | QMessageBox | FigureOptions):
            answer(dialog, self.replies.pop(0) if self.replies else self.improvise)


def answer(dialog, reply):
    if callable(reply):
        reply(dialog)
    elif isinstance(reply, Answer):
        dialog.button(reply).click()
    else:
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        # Typing deselects the proposed file, if it exists, but only in a field that has the focus.
        dialog.findChild(QListView, "listView").clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
        dialog.accept()
