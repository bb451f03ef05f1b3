"""Imports tables from the Open dialog, a drop or the clipboard."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from linviz.base.notices import Notice, spelled
from linviz.files.opening import Loaded, is_scene_file, named_dataset, read_rows_to_predict
from linviz.files.scenes import SUFFIX
from linviz.gui.dialogs.import_preview import ImportPreview, as_control
from linviz.gui.documents.documents import Documents
from linviz.gui.messages import Banners
from linviz.gui.notice_line import Message, NoticeLine
from linviz.gui.preferences import Preferences
from linviz.reading import Reading, ReadOptions, preview_table, read_table, read_text
from linviz.scene.scene import Scene
from linviz.scene.sources import scene_of
from linviz.scene.tables.roles import profile_of
from linviz.scene.tables.table import Column, Table

TABLE_PATTERNS = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods"
TABLE_FILTER = f"Tables ({TABLE_PATTERNS});;All files (*)"
OPEN_FILTER = f"Tables, scenes and lessons ({TABLE_PATTERNS} *{SUFFIX});;All files (*)"


class TableImport(NamedTuple):
    """A table to import: where it comes from, how to read it and what to do with it."""

    source: Path | str
    """A file, or the text itself."""
    read: Callable[[ReadOptions], Reading]
    use: Callable[[Table], bool]
    """Returns False if the user cancels."""
    fitted: Sequence[Column] = ()
    """When importing rows to predict for, the training columns whose formats they must follow."""


class Importer:
    def __init__(
        self, window: QWidget, documents: Documents, banners: Banners, notices: NoticeLine, preferences: Preferences
    ) -> None:
        self._window, self._documents, self._banners, self._preferences = window, documents, banners, preferences
        self._notices = notices

    def ask(self, *, with_preview: bool = False) -> None:
        if path := self._preferences.ask_what_to_open(
            self._window, "Open", TABLE_FILTER if with_preview else OPEN_FILTER
        ):
            self._preview(self._as_data(path), ReadOptions()) if with_preview else self.open(path)

    def ask_for_rows_to_predict(self, scene: Scene, use: Callable[[Path, Table], bool]) -> None:
        if path := self._preferences.ask_what_to_open(self._window, "Rows to predict for", TABLE_FILTER):
            read = partial(read_rows_to_predict, path, scene)
            self._read(TableImport(path, read, partial(use, path), scene.data.table.columns), ReadOptions())

    def open(self, path: Path) -> None:
        if is_scene_file(path):
            self._documents.open_scene(path)
        else:
            self._read(self._as_data(path), ReadOptions())

    def take(self, dropped: QMimeData) -> None:
        """Import a dropped or pasted file, or cells copied from a spreadsheet."""
        if files := [url.toLocalFile() for url in dropped.urls() if url.isLocalFile()]:
            self.open(Path(files[0]))
        elif dropped.text().strip():
            self._read(self._as_data(dropped.text()), ReadOptions())
        else:
            self._documents.show_error("There is no table to paste. Copy some cells in a spreadsheet first.")

    def load(self, path: Path, load: Callable[[], Loaded]) -> None:
        """Load a table with the options given on the command line."""

        def read() -> Loaded:
            hash((loaded := load()).scene)  # as in `_with_caches_filled`
            return loaded

        def take(loaded: Loaded) -> None:
            if self._documents.show_table(loaded.scene, is_target_guessed=loaded.is_target_guessed):
                self.acknowledge(loaded)

        self._documents.loader.load(path.name, read, take, self._documents.show_error)

    def acknowledge(self, loaded: Loaded) -> None:
        if (path := loaded.opened.path) and loaded.opened.reading:
            self._remember(path, loaded.opened.options)
        elif path:
            self._preferences.remember_file(path)
        self._report(self._as_data(path) if path and loaded.opened.reading else None, ReadOptions(), loaded.notices)

    def _as_data(self, source: Path | str) -> TableImport:
        def use(table: Table) -> bool:
            return self._documents.show_table(scene_of(named_dataset(table, _name(source))))

        read = partial(read_table, source) if isinstance(source, Path) else partial(read_text, source)
        return TableImport(source, read, use)

    def _remember(self, path: Path, options: ReadOptions) -> None:
        self._documents.data_files.pop(path.absolute(), None)
        self._documents.data_files[path.absolute()] = options
        self._preferences.remember_file(path)

    def _report(self, intake: TableImport | None, options: ReadOptions, notices: Sequence[Notice]) -> None:
        """Show the reader's notices of what it skipped or guessed, until the user closes them."""
        review = ("Review…", partial(self._preview, intake, options)) if intake else None
        # The data panel and a banner tell of these, as long as they bear on the fit.
        shown = (one for one in notices if one.code not in ("columns-passed-over", "missing-cells", "target-leak"))
        self._notices.post("file", [Message(spelled(notice.message, as_control), review) for notice in shown])

    def _read(self, intake: TableImport, options: ReadOptions, seen: Sequence[str] | None = None) -> None:
        """`seen` holds the notices that the preview has already shown, or is None if there was no preview."""
        source = intake.source

        def take(reading: Reading) -> None:
            if _must_be_reviewed(reading) and seen is None:
                return self._preview(intake, options)
            if intake.use(reading.table):
                if isinstance(source, Path) and not intake.fitted:
                    self._remember(source, options)
                self._report(intake, options, [one for one in reading.notices if one.message not in (seen or ())])

        def refused(text: str) -> None:
            offers = [("Reading options…", partial(self._preview, intake, options))]
            text = spelled(text, as_control)
            self._banners.post("file", text, offers if isinstance(source, str) or source.is_file() else [])

        self._documents.loader.load(_name(source), lambda: _with_caches_filled(intake.read(options)), take, refused)

    def _preview(self, intake: TableImport, options: ReadOptions) -> None:
        source = intake.source
        head = partial(preview_table, source, fitted=intake.fitted) if isinstance(source, Path) else intake.read
        dialog = ImportPreview(self._window, _name(source), head, options)
        dialog.accepted.connect(lambda: self._read(intake, dialog.options, dialog.messages))
        dialog.open()


def _name(source: Path | str) -> str:
    return source.name if isinstance(source, Path) else "Pasted table"


def _must_be_reviewed(reading: Reading) -> bool:
    """Doubtful values open the preview. Lines skipped above the table only get a notice."""
    codes = {notice.code for notice in reading.notices} - {"missing-cells"}
    return reading.needs_review and codes != {"title-skipped"}


def _with_caches_filled(reading: Reading) -> Reading:
    """Cache the table's hash and column profiles on the loading thread, since they are slow to compute."""
    hash(reading.table)
    for column in reading.table.columns:
        profile_of(column)
    return reading
