"""The images on the courses' pages."""

from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from linviz.files.library import example_scene
from linviz.gui.fonts import TEXT_PIXELS, plot_font

FOLDER = Path(__file__).parents[2] / "assets" / "lessons"
INK, BLUE, ORANGE, GREEN = map(QColor, ("#1f2933", "#0072b2", "#c25400", "#00795a"))
CORNERS = {"Validation": ((-21, 17), (21, 17), (0, -20)), "Test": ((-18, 0), (0, 24), (18, 0), (0, -24))}


def write(painter, box, text, pixels, color=INK):
    painter.setFont(plot_font(pixels / TEXT_PIXELS, False))
    painter.setPen(color)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def save(draw, name, width, height):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter)
    image.save(str(FOLDER / name))


def three_sets(painter):
    """Each row has the marker that its set has in the plots."""
    left, pitch = 20, 88
    for name, count, color in (("Training", 12, INK), ("Validation", 4, BLUE), ("Test", 4, GREEN)):
        box = QRectF(left + 4, 30, count * pitch - 8, 130)
        painter.fillRect(box, QColor(color.red(), color.green(), color.blue(), 36))
        write(painter, QRectF(box.left(), 170, box.width(), 70), name, 48, color)
        painter.setPen(QPen(color, 5))
        painter.setBrush(color if name == "Training" else QColor("white"))
        for center in (QPointF(left + (at + 0.5) * pitch, 95) for at in range(count)):
            if name in CORNERS:
                painter.drawPolygon(QPolygonF([center + QPointF(*to) for to in CORNERS[name]]))
            else:
                painter.drawEllipse(center, 18, 18)
        left += count * pitch


def unrolled(painter):
    table = example_scene("digits").data.table
    pixels = [int(table[f"p{at}"].values[0]) for at in range(64)]
    cell, narrow, start = 62, 18, 620
    for at, ink in enumerate(pixels):
        shade = QColor(*[255 * ink // 16] * 3)
        square = QRectF(20 + at % 8 * cell, 20 + at // 8 * cell, cell, cell)
        painter.setPen(QPen(QColor("#666c74"), 1.5))
        painter.setBrush(shade)
        painter.drawRects([square, QRectF(start + at * narrow, 238, narrow, 60)])
        write(painter, square, str(ink), 32, QColor("white") if ink <= 8 else INK)
    write(painter, QRectF(520, 218, 96, 96), "→", 64)
    for row, color in ((0, BLUE), (1, ORANGE), (7, GREEN)):
        stretch = QRectF(start + 8 * row * narrow, 238, 8 * narrow, 60)
        write(painter, stretch.translated(0, -64), f"row {row + 1}", 40, color)
        painter.setPen(QPen(color.lighter(140), 6))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in (QRectF(20, 20 + row * cell, 8 * cell, cell), stretch):
            painter.drawRect(box.adjusted(2, 2, -2, -2))
    first = ", ".join(map(str, pixels[:12]))
    write(painter, QRectF(start, 330, 64 * narrow, 70), f"x = ({first}, …)", 48)


def make_lesson_images():
    save(three_sets, "three-sets.png", 1800, 250)
    save(unrolled, "unrolled.png", 1800, 536)
