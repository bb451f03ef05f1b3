"""One box that finds anything by a few of its letters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from linviz.base.text import displayed
from linviz.gui.widgets import Label, button, column, row, text_field

SIZE, ROW = QSize(600, 450), QSize(0, 26)
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
SPELLED_OUT = str.maketrans({"λ": "lambda", "β": "beta", "δ": "delta", "–": "", "-": "", "²": "2"})


class Findable(NamedTuple):
    kind: str
    title: str
    about: str
    run: Callable[[], object]
    name: str = ""
    """Its name on the command line."""
    other_names: tuple[str, ...] = ()


def _plain(text: str) -> str:
    return text.casefold().translate(SPELLED_OUT)


def matches(query: str, findables: Sequence[Findable]) -> list[Findable]:
    """The entries that contain every word, ranked from exact titles down to matches in the description."""
    wanted = _plain(query).strip()

    def rank(one: Findable) -> int | None:
        title, name = _plain(one.title), _plain(one.name)
        others = [_plain(other) for other in one.other_names]
        named = " ".join([title, name, *others, _plain(one.kind)])
        tests = (
            wanted in ("", title, name),
            wanted.replace(" ", "") in (other.replace(" ", "") for other in (title, *others)),
            title.startswith(wanted),
            all(word in named for word in wanted.split()),
            all(word in f"{named} {_plain(one.about)}" for word in wanted.split()),
        )
        return tests.index(True) if any(tests) else None

    ranked = [(place, one) for one in findables if (place := rank(one)) is not None]
    return [one for _, one in sorted(ranked, key=lambda pair: pair[0])]


class Search(QDialog):
    def __init__(self, parent: QWidget, findables: Sequence[Findable]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Search")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._findables = findables
        self.found: list[Findable] = []
        self.box = text_field("Search for", "Find a word, view, model, example, lesson or command")
        self.box.textChanged.connect(self._list)
        self.box.returnPressed.connect(self._run)
        self.box.installEventFilter(self)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.itemClicked.connect(self._run)
        self.list.currentItemChanged.connect(self._describe)
        self.about = Label(role="muted", wraps=True)
        self.about.setMinimumHeight(76)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        foot = row(self.about, button("Close", self.reject))
        foot.setStretch(0, 1)
        self.setLayout(column(self.box, self.list, foot, spacing=8, margins=(10, 10, 10, 6)))
        self.resize(SIZE)
        self._list("")

    @property
    def _current(self) -> Findable | None:
        index = self.list.currentIndex().row()
        return self.found[index] if 0 <= index < len(self.found) else None

    def _list(self, query: str) -> None:
        self.list.clear()
        self.found = matches(query, self._findables)
        for one in self.found:
            item = QTreeWidgetItem(self.list, [displayed(one.title), one.kind])
            item.setSizeHint(0, ROW)
            item.setForeground(1, self.palette().placeholderText())
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._describe()

    def _describe(self) -> None:
        self.about.setText(self._current.about if self._current else "Nothing matches. Try fewer letters.")

    def _run(self) -> None:
        if (chosen := self._current) and self.isVisible():
            self.accept()
            chosen.run()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False
