"""Asks which views go into a figure or an animation, under what title, in what format and at what size."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from linviz.gui.presenting.action_field import ActionField
from linviz.gui.printing.page import LARGEST_SIDE, SMALLEST_SIDE, Figure
from linviz.gui.theme import THEMES
from linviz.gui.widgets import Label, button, row
from linviz.scene.scene import Action, Scene

FORMATS = {"PNG picture": ".png", "PDF, vector": ".pdf", "SVG, vector": ".svg"}


class FigureOptions(QDialog):
    def __init__(
        self, parent: QWidget, titles: Sequence[str], last: Figure, played: tuple[Scene, Action] | None = None
    ) -> None:
        """With a scene and an action to be `played`, it asks for an animation."""
        super().__init__(parent)
        self.setWindowTitle("Export an animation" if played else "Export a figure")
        self.title = QLineEdit(last.title, placeholderText="None. A formula goes between $ signs")
        self.title.setMinimumWidth(300)
        self.action = ActionField(("sweep", "solve", "resample"))
        self.views, self.format, self.theme = QComboBox(), QComboBox(), QComboBox()
        self.views.addItems(["All the views on show", *titles])
        self.format.addItems(list(FORMATS))
        self.theme.addItems([theme.title for theme in THEMES.values()])
        self.theme.setCurrentText(THEMES[last.theme].title)
        self.across, self.down = (
            QSpinBox(minimum=SMALLEST_SIDE, maximum=LARGEST_SIDE, value=side, singleStep=50)
            for side in (last.width, last.height)
        )
        self.across.setAccessibleName("Width")
        self.down.setAccessibleName("Height")
        self.scale = QDoubleSpinBox(minimum=0.5, maximum=16, value=last.scale, decimals=1, suffix=" ×")
        self.format.currentIndexChanged.connect(lambda index: self.scale.setEnabled(index == 0))
        save = button("Save…", self.accept, role="main")
        save.setDefault(True)
        form = QFormLayout(self)
        form.addRow("T&itle", self.title)
        form.addRow("&Plays", self.action)
        form.addRow("&Views", self.views)
        form.addRow("&Format", self.format)
        form.addRow("&Theme", self.theme)
        form.addRow("Size", row(self.across, Label("×"), self.down, None))
        form.addRow("PNG &scale", self.scale)
        for unused in (self.format, self.scale) if played else (self.action,):
            form.setRowVisible(unused, False)
        if played:
            self.action.show_action(*played)
        form.addRow(row(None, button("Cancel", self.reject), save))

    @property
    def figure(self) -> Figure:
        theme = list(THEMES)[self.theme.currentIndex()]
        return Figure(self.across.value(), self.down.value(), self.scale.value(), theme=theme, title=self.title.text())

    @property
    def suffix(self) -> str:
        return FORMATS[self.format.currentText()]

    @property
    def place(self) -> int | None:
        """The index of the chosen view, or None for all views."""
        return self.views.currentIndex() - 1 if self.views.currentIndex() else None
