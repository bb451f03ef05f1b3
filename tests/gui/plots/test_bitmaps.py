"""Still layers are kept as bitmaps, which must never outlast their marks."""

import numpy as np
from PySide6.QtGui import QPixmapCache

from linviz.gui.plots.pool import Pool
from linviz.views.marks import Line
from tests.gui.driver import pixels

VISIBLE = 30
"""Of 255. Antialiased edges may differ by less."""


def test_a_curve_that_reaches_beyond_the_window_is_repainted_whole(app):
    canvas, x = app.canvas(), np.linspace(-3, 4, 50)
    pool = Pool(app.items(Pool)[0].parentItem(), 100, cached=True)
    for height in (0.5, 1.2):  # its bounds grow
        pool.show_marks([Line(x, height * np.sin(9 * x))], canvas.plot.projection)
        shown = pixels(canvas.grab().toImage())
    QPixmapCache.clear()
    assert abs(shown - pixels(canvas.grab().toImage())).max() < VISIBLE
