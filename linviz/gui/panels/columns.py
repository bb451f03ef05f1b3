"""An opened table's target, features, transforms and point names."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QAbstractListModel, QSize, Qt
from PySide6.QtWidgets import QLineEdit, QListView, QSizePolicy, QWidget

from linviz.analysis.text.numbers import count_of
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Index, button, caption, column, holder, label, row, set_shown, tip
from linviz.scene.edits import set_features, set_transform
from linviz.scene.scene import Scene

ROWS_SHOWN, ROW_PIXELS = 7, 20
TRANSFORMS = ((None, "as is"), ("log", "log"), ("sqrt", "sqrt"))


class FeatureList(QAbstractListModel):
    """The columns that match the search, ticked if they are features."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.names: list[str] = []
        self._chosen: frozenset[str] = frozenset()
        self._session = session

    def show_names(self, names: list[str], chosen: frozenset[str]) -> None:
        self._chosen = chosen
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0), self.index(len(names) - 1))

    def choose(self, names: list[str], chosen: bool) -> None:
        def edit(scene: Scene) -> Scene:
            kept = set(scene.columns.features).union(names) if chosen else set(scene.columns.features).difference(names)
            return set_features(scene, tuple(name for name in scene.data.table.by_name if name in kept))

        self._session.edit(edit)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        name = self.names[index.row()]
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(0, ROW_PIXELS)
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if name in self._chosen else Qt.CheckState.Unchecked
        return {Qt.ItemDataRole.DisplayRole: name, Qt.ItemDataRole.ToolTipRole: tip(name)}.get(Qt.ItemDataRole(role))

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.choose([self.names[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class ColumnSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.features = session, FeatureList(session)
        self._shown: object = None
        self._searched: object = None
        self.target = button("", self._toggle_gallery, "The column to predict. Click to see all the columns.", "opener")
        self.target.setAccessibleName("Target")
        self.target.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the features")
        self.search.textChanged.connect(lambda: self.show_scene(session.scene))
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Features")
        self.list.setModel(self.features)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.count = label()
        every = button("all", lambda: self.features.choose(self.features.names, True), "Use all those listed.", "link")
        none = button("none", lambda: self.features.choose(self.features.names, False), "Use none of them.", "link")
        self.transformed = Choice("Column to transform", "The column that the transform beside it acts on.")
        self.transformed.picked.connect(self._show_transform)
        self.transform = Choice("Transform", "Fit the logarithm or the square root of this column.")
        self.transform.picked.connect(self._transform)
        self.transform.setFixedWidth(66)
        self.names = Choice("Point names", "A text column that names the points; where they are many, on hover.")
        self.names.picked.connect(self._name_points)
        target_row = row(label("Target"), self.target)
        target_row.setStretch(1, 1)
        self._target_row = holder(target_row)
        self._transform_row = holder(column(label("Transform"), row(self.transformed, self.transform), spacing=3))
        self._names_row = holder(row(label("Names"), self.names))
        self._in_hand: str | None = None
        rows = (self.search, self.list, self._transform_row, self._names_row)
        self.setLayout(column(self._target_row, row(self.count, None, every, none, spacing=3), *rows))

    def show_scene(self, scene: Scene) -> None:
        if self._searched != scene.data.unedited:
            self._searched = scene.data.unedited
            self.search.clear()
        table, columns, wanted = scene.data.unedited, scene.columns, self.search.text().casefold()
        if self._shown == (table, columns, wanted, scene.data.split.column, scene.task):
            return
        self._shown = table, columns, wanted, scene.data.split.column, scene.task
        usable = [one for one in table.columns if not one.is_empty and one.name != scene.data.split.column]
        if self.target.text() != (shown := caption(columns.target or "")):
            self.target.setText(shown)
            self._in_hand = None  # the new target is the likeliest to be transformed
        offered = [one.name for one in usable if one.name != columns.target]
        is_long = len(offered) > ROWS_SHOWN
        matching = [name for name in offered if wanted in name.casefold() or not is_long]
        self.features.show_names(matching, frozenset(columns.features))
        self.count.setText(count_of(len(columns.features), "feature"))
        self.list.setFixedHeight(4 + ROW_PIXELS * min(max(len(offered), 1), ROWS_SHOWN))
        texts = [(one.name, one.name) for one in usable if one.kind == "text"]
        self.names.offer([(None, "None"), *texts], columns.label)
        self._show_transform(self._in_hand)
        set_shown(self._target_row, columns.target)
        set_shown(self.search, is_long)
        set_shown(self._names_row, texts)

    def _toggle_gallery(self) -> None:
        self._session.set_focus(is_choosing_target=not self._session.focus.is_choosing_target)

    def _show_transform(self, name: str | None) -> None:
        table, columns = self._session.scene.data.table, self._session.scene.columns
        used = [one for one in (columns.target, *columns.features[:1000]) if one and table[one].kind == "number"]
        used = used[1:] if self._session.scene.task == "classification" and columns.target in used else used
        self._in_hand = name if name in used else next(iter(used), None)
        self.transformed.offer([(one, one) for one in used], self._in_hand)
        self.transform.offer(TRANSFORMS, dict(columns.transforms).get(self._in_hand or ""))
        set_shown(self._transform_row, used)

    def _transform(self, transform: Any) -> None:
        self._session.edit(lambda scene: set_transform(scene, str(self._in_hand), transform))

    def _name_points(self, name: str | None) -> None:
        self._session.edit(lambda scene: replace(scene, columns=replace(scene.columns, label=name)))
