"""Works the window as a user does, through its native window, and reads what it draws."""

from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QScrollArea, QWidget
from shiboken6 import isValid

from linviz.gui.widgets import Choice, NumberField, Slider
from linviz.reading import parse_typed_number
from linviz.views.marks import Line, Note
from tests.gui.attendant import Attendant
from tests.views.drawn import Drawn
from tests.waiting import wait_until

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
PLAIN = Modifier.NoModifier


def run_events():
    QApplication.processEvents()
    for _ in range(8):  # a new control reaches one enclosing layout at a time
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def shown_in(widget):
    """Its descendants that are not hidden. `findChildren` would keep a wrapper for each, long after it is gone."""
    for child in widget.children():
        if isinstance(child, QWidget) and child.isVisibleTo(widget):
            yield child
            yield from shown_in(child)


def pixels(image, dtype=int):
    """Rows, columns, and red, green and blue."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, :3].astype(dtype)


def svg_texts(path):
    return {one.text for one in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}


class Driver:
    """Positions are in the window's pixels. Each action waits until the window has settled, unless it is hurried."""

    def __init__(self, window):
        self.window, self.session, self.attendant = window, window.session, Attendant()
        self.is_hurried = False
        window.start()
        window.showNormal()
        window.resize(1024, 768)
        self.activate(window)
        self.settle()

    @property
    def scene(self):
        return self.session.scene

    def wait_until(self, condition):
        return wait_until(condition, run_events)

    def settle(self):
        for _ in range(2):  # the last frame may have added controls, whose layout calls for another
            self.wait_until(lambda: self.window.engine.is_settled and not self.window.documents.loader.is_busy)

    def _acted(self):
        run_events() if self.is_hurried else self.settle()

    def activate(self, top):
        """Keys go to this window from now on. Offscreen, no window manager hands the focus back after a dialog."""
        self._top = top
        if top is self.window:
            self.close_options()
        if QApplication.focusWindow() is not top.windowHandle():
            top.activateWindow()
            self.wait_until(lambda: QApplication.focusWindow() is top.windowHandle())

    def canvas(self, view="data"):
        (found,) = (canvas for canvas in self.window.stage.canvases if canvas.content.view.name == view)
        return found

    @property
    def views(self):
        return [canvas.content.view.name for canvas in self.window.stage.canvases if canvas.isVisible()]

    def drawn(self, view="data"):
        content = self.canvas(view).content
        return Drawn(content.frame, list(content.marks))

    @property
    def rows(self):
        return self.drawn().rows

    @property
    def curve(self):
        """The heights of the fitted curve, at even steps across the plot."""
        line = self.drawn().one(Line, color="fit", width=3.0)
        return np.interp(np.linspace(*self.limits()[:2], 100), line.x, line.y)

    def limits(self, view="data"):
        return self.canvas(view).plot.viewport.limits

    def items(self, kind, view="data"):
        """The pyqtgraph items of this class that are on show."""
        everything = self.canvas(view).scene().items()
        return [item for item in everything if isinstance(item, kind) and item.isVisible()]

    def tick_labels(self, view, side):
        """Each label on an axis, with the value that lies at its middle."""
        plot, image = self.canvas(view).plot, QImage(1, 1, QImage.Format.Format_RGB32)
        axis = plot.getAxis(side)
        with QPainter(image) as painter:
            labels = axis.generateDrawSpecs(painter)[2]
        middles = {text: axis.mapToParent(box.center()) for box, _, text in labels if text}
        return {text: plot.projection.values(at)[side != "bottom"] for text, at in middles.items()}

    def notes(self, view="data"):
        return " ".join(
            [self.canvas(view).content.refusal, *(note.text for note in self.drawn(view).all(Note))]
        ).strip()

    @property
    def banners(self):
        return {banner.topic: banner for banner in self.window.banners.shown}

    @property
    def notices(self):
        line = self.window.notices
        return " ".join(message.text for message in line.messages) if line.isVisible() else ""

    @property
    def toast(self):
        return self.window.toast.text()

    def at(self, x, y, view="data"):
        canvas = self.canvas(view)
        return canvas.viewport().mapTo(self.window, canvas.plot.projection.point(x, y).toPoint())

    def at_share(self, across, up, view="data"):
        viewport = self.canvas(view).plot.viewport
        return self.at(viewport.x.at_share(across), viewport.y.at_share(up), view)

    def at_row(self, row):
        return self.at(*self.rows[row][:2])

    def find(self, name, kind=QWidget, within=None):
        """The one visible control with this accessible name or text. It opens “More” and the plots' options to look."""

        def visible():
            children = (within or self.window).findChildren(kind)
            return [one for one in children if one.isVisible() and name_of(one) == name]

        for fold in (self.window.model_panel.more, self.window.data_panel.more):
            if not visible() and any(name_of(one) == name for one in fold.body.findChildren(kind)):
                self.unfold(fold)
        for header in self.window.stage.headers:
            if not visible() and header.opener.isVisible():
                self.push(header.opener)
        (found,) = visible()
        return found

    def unfold(self, fold):
        if not fold.is_open and fold.isVisible():
            self.push(fold.button)

    def close_options(self):
        for header in self.window.stage.headers:
            header.options.close()

    def number(self, name):
        return self.find(name, NumberField).text()

    def value(self, name):
        return parse_typed_number(self.number(name))

    def slider(self, name):
        return self.find(name, Slider)

    def place_of(self, widget, across=0.5):
        """Unfolds it and scrolls it into sight first."""
        for fold in (self.window.model_panel.more, self.window.data_panel.more):
            if fold.body.isAncestorOf(widget):
                self.unfold(fold)
        for scroller in self.window.findChildren(QScrollArea):
            if scroller.isAncestorOf(widget):
                scroller.ensureWidgetVisible(widget)
        return widget.mapTo(widget.window(), QPoint(round(across * (widget.width() - 1)), widget.height() // 2))

    def hover(self, at):
        self.close_options()
        QTest.mouseMove(self.window.windowHandle(), at)
        self._acted()

    def click(self, at, button=Button.LeftButton, keys=PLAIN, top=None):
        self.activate(top or self.window)
        QTest.mouseClick(self._top.windowHandle(), button, keys, at)
        self._acted()

    @contextmanager
    def holding(self, at, button=Button.LeftButton, keys=PLAIN, top=None):
        """Yields a function that moves the pointer with the button down."""
        top = top or self.window

        def move_to(place):
            nonlocal at
            QTest.mouseMove(top.windowHandle(), at := place)
            self._acted()

        self.activate(top)
        QTest.mousePress(top.windowHandle(), button, keys, at)
        self._acted()
        yield move_to
        QTest.mouseRelease(top.windowHandle(), button, keys, at)
        self._acted()

    def drag(self, start, *stops, button=Button.LeftButton, keys=PLAIN, top=None):
        with self.holding(start, button, keys, top) as move_to:
            for stop in stops:
                move_to(stop)

    def wheel(self, at, notches):
        place = QPointF(at), QPointF(self.window.mapToGlobal(at))
        turn = QPoint(), QPoint(0, 120 * notches), Button.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(self.window.windowHandle(), QWheelEvent(*place, *turn))
        self._acted()

    def push(self, control):
        """A widget, or a button's name."""
        widget = self.find(control, QAbstractButton) if isinstance(control, str) else control
        # A check box takes clicks on its box and its words only.
        self.click(self.place_of(widget, 8 / widget.width()), top=widget.window())
        if isinstance(control, str):
            self.close_options()

    def slide(self, name, *shares):
        slider = self.slider(name)
        self.drag(*(self.place_of(slider, share) for share in shares), top=slider.window())
        self.close_options()

    def enter(self, name, text):
        field = self.find(name, NumberField)
        self.push(field)
        field.selectAll()
        self.type(text) if text.isascii() else self.paste(text)  # PySide6 6.9's test keys garble other letters
        self.press("Return")
        self.close_options()

    def pick(self, control, title):
        """From a drop-down list, or from the one of that name."""
        choice = self.find(control, Choice) if isinstance(control, str) else control
        assert choice.findText(title) >= 0, [choice.itemText(at) for at in range(choice.count())]
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(title), 0))
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.close_options()
        self._acted()

    def follow_menu(self, text):
        """Takes an entry of the menu that is open."""
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(action for action in menu.actions() if action.text() == text))
        self.activate(menu)
        self.press("Return")

    def key(self, key, text="", keys=PLAIN):
        """One key as a keyboard layout reports it."""
        self.activate(self._top if isValid(self._top) and self._top.isVisible() else self.window)
        QTest.sendKeyEvent(QTest.KeyAction.Click, self._top.windowHandle(), key, text, keys)
        self._acted()

    def type(self, text):
        for sign in text:
            self.key(Qt.Key(ord(sign.upper())), sign, Modifier.ShiftModifier if sign.isupper() else PLAIN)

    def press(self, *names):
        """Keys that type nothing, such as "Ctrl+Z"."""
        for name in names:
            combination = QKeySequence(name)[0]
            self.key(combination.key(), "", combination.keyboardModifiers())

    def entries(self, *path):
        """A menu's actions, by their text as it is shown."""
        menu = self.window.menus[path[0].lower()] if len(path) == 1 else self.entries(*path[:-1])[path[-1]].menu()
        menu.aboutToShow.emit()
        shown = (action.text().partition("\t")[0].split("&&") for action in menu.actions())
        texts = ("&".join(part.replace("&", "") for part in parts) for parts in shown)
        return {text: action for text, action in zip(texts, menu.actions(), strict=True) if text}

    def choose(self, *path):
        """A menu entry, by the start of its text."""
        next(action for text, action in self.entries(*path[:-1]).items() if text.startswith(path[-1])).trigger()
        self._acted()

    def will_answer(self, *replies):
        self.attendant.replies += replies

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        for kind in (QDragEnterEvent, QDropEvent):
            details = Qt.DropAction.CopyAction, content, Button.LeftButton, PLAIN
            try:
                event = kind(QPointF(400, 300), *details)
            except TypeError:  # PySide6 6.9 takes only whole pixels, which later versions deprecate
                event = kind(QPoint(400, 300), *details)
            QApplication.sendEvent(self.window.windowHandle(), event)
        self._acted()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    def screen(self):
        return pixels(self.window.grab().toImage())

    def shows(self, meaning, near, reach=3):
        """Whether one of the pixels around a position has this color of the theme."""
        patch = self.screen()[near.y() - reach : near.y() + reach + 1, near.x() - reach : near.x() + reach + 1]
        return bool((np.abs(patch - self.session.theme.color(meaning).getRgb()[:3]).max(axis=2) < 12).any())
