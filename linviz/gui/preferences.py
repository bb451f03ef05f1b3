"""What the app remembers between runs, and the file dialogs that use it."""

import os
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from linviz.gui.theme import THEMES, Theme

MOST_RECENT = 10


def data_folder() -> Path:
    """The folder for preferences, autosaved work and the log."""
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "linviz"
    return Path(os.environ.get("LINVIZ_DATA") or usual)


class Preferences:
    def __init__(self) -> None:
        self._stored = QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def theme(self) -> Theme:
        return THEMES.get(str(self._stored.value("theme")), THEMES["light"])

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._stored.setValue("theme", theme.name)

    @property
    def geometry(self) -> QByteArray:
        stored = self._stored.value("geometry")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    @geometry.setter
    def geometry(self, geometry: QByteArray) -> None:
        self._stored.setValue("geometry", geometry)
        self._stored.sync()

    @property
    def recent_files(self) -> list[Path]:
        return [Path(line) for line in str(self._stored.value("recent", "")).split("\n") if line]

    def remember_file(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent_files])
        self._stored.setValue("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))

    def ask_what_to_open(self, parent: QWidget, title: str, kinds: str) -> Path | None:
        return self._ask(QFileDialog(parent, title, self._folder, kinds, fileMode=QFileDialog.FileMode.ExistingFile))

    def ask_where_to_save(self, parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
        dialog = QFileDialog(parent, title, self._folder, kinds, acceptMode=QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
        return self._ask(dialog)

    @property
    def _folder(self) -> str:
        return str(self._stored.value("folder", ""))

    def _ask(self, dialog: QFileDialog) -> Path | None:
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path:
            self._stored.setValue("folder", str(path.parent))
        return path
