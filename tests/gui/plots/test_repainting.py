"""A partial repaint can leave a moved item's old picture on the screen."""

from PySide6.QtCore import QEvent, QObject


class PaintedAreas(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.rects = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.rects.append(event.rect())
        return False


def test_a_hover_repaints_the_whole_plot(app):
    viewport = app.canvas().viewport()
    painted = PaintedAreas(viewport)
    for row in list(app.rows)[:3]:
        app.hover(app.at_row(row))
    assert painted.rects
    assert all(rect == viewport.rect() for rect in painted.rects)
