"""Asks which views go into a figure, in what format and at what size."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from linviz.gui.figures import LARGEST_SIDE, SMALLEST_SIDE, Figure
from linviz.gui.theme import THEMES
from linviz.gui.widgets import button, label, row

FORMATS = {"PNG picture": ".png", "PDF, vector": ".pdf", "SVG, vector": ".svg"}


class FigureOptions(QDialog):
    def __init__(self, parent: QWidget, titles: Sequence[str], last: Figure) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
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
        form.addRow("&Views", self.views)
        form.addRow("&Format", self.format)
        form.addRow("&Theme", self.theme)
        form.addRow("Size", row(self.across, label("×"), self.down))
        form.addRow("PNG &scale", self.scale)
        form.addRow(row(None, button("Cancel", self.reject), save))

    @property
    def figure(self) -> Figure:
        theme = list(THEMES)[self.theme.currentIndex()]
        return Figure(self.across.value(), self.down.value(), self.scale.value(), theme=theme)

    @property
    def suffix(self) -> str:
        return FORMATS[self.format.currentText()]

    @property
    def place(self) -> int | None:
        """Of the one view that is wanted, if not all."""
        return self.views.currentIndex() - 1 if self.views.currentIndex() else None
