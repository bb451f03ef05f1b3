"""What the toolkit costs by itself: three pyqtgraph plots that answer the same gestures, and fit nothing."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QSize
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

X = np.linspace(0, 1, 400)


class BareWindow(pyqtgraph.GraphicsLayoutWidget):
    def __init__(self) -> None:
        super().__init__()
        self.random = np.random.default_rng(0)
        large, left, right = (self.addPlot(*cell) for cell in ((0, 0, 1, 2), (1, 0), (1, 1)))
        for plot in (large, left, right):
            plot.setRange(xRange=(0, 1), yRange=(-2, 2))
        self.points = large.scatterPlot(size=10, symbolBrush="k").scatter
        self.points.addPoints(self.random.random(30), self.random.normal(size=30))
        self.fit = large.plot(pen={"color": "r", "width": 3})
        self.curves = [(left if hue < 9 else right).plot(pen={"color": hue, "width": 2}) for hue in range(11)]
        self.knobs = [plot.addLine(x=0.5, pen={"color": "r", "width": 2}) for plot in (left, right)]
        self.move_curves()

    def wave(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return x, np.sin(5 * x + self.random.uniform(0, 6))

    def move_fit(self) -> None:
        self.fit.setData(*self.wave(X))
        for knob in self.knobs:
            knob.setValue(self.random.random())

    def move_curves(self) -> None:
        for curve in self.curves:
            curve.setData(*self.wave(X[::4]))
        self.move_fit()

    def keyPressEvent(self, event: object) -> None:
        self.move_fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.points.setData(self.points.getData()[0], self.random.normal(size=len(self.points.data)))
            self.move_curves()

    def mouseReleaseEvent(self, event: object) -> None:
        self.points.addPoints(self.random.random(1), self.random.normal(size=1))
        self.move_curves()


def main() -> None:
    pyqtgraph.setConfigOptions(antialias=True, background="w", foreground="k")
    application = QApplication([])
    window = BareWindow()
    window.resize(window.screen().availableSize().boundedTo(QSize(1440, 900)))  # as linviz opens
    window.show()
    application.exec()
