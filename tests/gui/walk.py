"""A restless user, who does at random whatever the window offers and does not wait for it."""

from collections import Counter, deque
from random import Random

from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QListView,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QTableView,
)
from shiboken6 import isValid

from linviz.gui.command import Command
from linviz.gui.commands.menus import menus
from linviz.gui.commands.search import Search
from linviz.gui.engine import TURNS
from linviz.gui.panels.data.row_rules import RowsPopup
from linviz.gui.panels.data.split import SplitBar
from linviz.gui.stage.view_picker import ViewPicker
from linviz.gui.widgets import Slider
from linviz.scene.formulas.syntax import quoted_name
from linviz.views.marks import Handle, Points, Rule
from tests.gui.driver import PLAIN, Button, Modifier, name_of, run_events, shown_in
from tests.gui.walk_files import Files

DECK = {
    **{"use_a_control": 13, "use_a_menu": 6, "press_a_key": 7, "drag": 7, "click": 5, "hover": 3, "zoom": 1},
    **{"choose_a_view": 4, "choose_a_model": 3, "undo": 2, "turn_the_page": 2, "bring_data": 1, "resize": 1},
    **{"change_a_setting": 3, "change_an_option": 3, "search": 1, "open_the_gallery": 1, "kill_the_worker": 1},
    **{"write_a_formula": 2, "change_a_term": 2, "choose_rows": 1, "compare": 1, "answer_an_exercise": 1},
    **{"change_the_split": 1},
}
"""How often each kind of action comes up before the deck is shuffled again."""
CONTROLS = (QAbstractButton, QComboBox, Slider, SplitBar, QLineEdit, QPlainTextEdit, QAbstractItemView, QTabBar)
TEXTS = ("0", "1", "2", "3", "7", "12", "40", ".5", "0.01", "-1", "1e-9", "1e9", "1e300", "1,5", "1;2", "", "test", "a")
FORMULAS = ("{a}", ".", "{a} * {b}", "{a} + log({b})", "poly({a}, 3) - 1", "bs({a}, df=5) + C({b})", "(.)^2", "{a} + (")
RULES = ("{a} > 1", "{a} < 0.5 | {b} > 3", "{a} == {a}", "{b} !=", "")
BUTTONS = (*[(Button.LeftButton, PLAIN)] * 7, (Button.RightButton, PLAIN), (Button.MiddleButton, PLAIN))
PRESSES = (*BUTTONS, (Button.LeftButton, Modifier.ShiftModifier), (Button.LeftButton, Modifier.ControlModifier))


class Walker:
    def __init__(self, app, seed, folder):
        self.app, self.window, self.random = app, app.window, Random(seed)
        self.files = Files(folder, self.random)
        self.tried, self.trail = Counter(), deque(maxlen=25)
        self.may_kill, self.kills = True, 0
        self._deck = []
        app.is_hurried, app.attendant.improvise = True, self.files.answer
        entries = [entry for menu in menus(self.window).values() for entry in menu.entries]
        commands = [one for one in entries if isinstance(one, Command) and one.text != "&Quit"]
        self._signs = [sign for one in commands for sign in one.typed]
        self._chords = [QKeySequence(key).toString() for one in commands if not one.typed for key in one.keys]

    def act(self):
        self._deck = self._deck or self.random.sample(list(DECK), sum(DECK.values()), counts=DECK.values())
        self.trail.append([kind := self._deck.pop()])
        getattr(self, kind)()
        self.close_popups()
        self.finish_dialogs()
        if self.window.manual:
            self.window.manual.close()

    def choose(self, topic, named):
        """One of a dictionary's values: half the time, one that has been tried least."""
        names = self.random.sample(list(named), len(named))
        name = min(names, key=lambda one: self.tried[topic, one]) if self.maybe(0.5) else names[0]
        self.tried[topic, name] += 1
        self.trail[-1].append(name)
        return named[name]

    def one_of(self, topic, names):
        return self.choose(topic, {name: name for name in names})

    def maybe(self, chance):
        return self.random.random() < chance

    def close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()

    def finish_dialogs(self):
        """Those that leave the window running, such as the gallery and the preview of a table."""
        while dialog := QApplication.activeModalWidget():
            for _ in range(self.random.randrange(3)):
                if QApplication.activeModalWidget() is dialog:
                    self.use_a_control(dialog)
            if QApplication.activeModalWidget() is dialog:
                self.app.activate(dialog)
                self.app.press("Return" if self.maybe(0.7) and not isinstance(dialog, Search) else "Esc")
            self.close_popups()

    def leave_the_slide(self):
        self.app.activate(self.window)
        self.app.press(*["Esc"] * (self.window.slide_show.overlay.isVisible() + self.app.session.focus.is_presenting))

    def use_a_control(self, within=None):
        shown = (one for one in shown_in(within or self.window) if isinstance(one, CONTROLS))
        named = {f"{type(one).__name__} {name_of(one)}": one for one in shown if _is_usable(one)}
        if named:
            self._use(self.choose("control", named))

    def _use(self, control):
        app, top = self.app, control.window()
        at = app.place_of(control, self.random.random())
        if isinstance(control, QComboBox):
            if titles := [title for index in range(control.count()) if (title := control.itemText(index))]:
                app.pick(control, self.one_of(name_of(control), titles))
        elif isinstance(control, QAbstractButton):
            app.push(control)
            self._follow_menus()
        elif isinstance(control, Slider | SplitBar):
            self._drag(at, [app.place_of(control, self.random.uniform(-0.1, 1.1)) for _ in range(2)], PRESSES[0], top)
            app.press(*self.random.sample(["Left", "Right", "End"], self.maybe(0.3)))
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            app.click(at, top=top)
            app.press("Ctrl+A", "Backspace")
            self._type()
        elif isinstance(control, QListView | QTableView):
            self._use_a_list(control)
        else:
            app.click(at, top=top)

    def _use_a_list(self, view):
        if rows := view.model().rowCount():
            columns = view.model().columnCount() if isinstance(view, QTableView) else 1
            texts = {str(view.model().index(row, 0).data()): row for row in range(min(rows, 50))}
            row = self.random.randrange(rows) if isinstance(view, QTableView) else self.choose("item", texts)
            view.scrollTo(cell := view.model().index(row, self.random.randrange(columns)))
            box = view.visualRect(cell)
            at = view.viewport().mapTo(view.window(), QPoint(box.left() + 10, box.center().y()))
            self.app.click(at, keys=self.random.choice(PRESSES)[1], top=view.window())
            if isValid(view) and isinstance(view, QTableView):
                self.app.press("F2")
                self._type()

    def _type(self):
        self.app.type(self.one_of("text", TEXTS))
        self.app.press("Return" if self.maybe(0.8) else "Tab")

    def use_a_menu(self):
        self.leave_the_slide()
        bar = self.window.menuBar()
        entries = {(top, one): None for top in bar.actions() for one in top.menu().actions() if _is_offered(one)}
        top, entry = self.choose("menu", {entry.text(): (top, entry) for top, entry in entries})
        self.app.click(bar.mapTo(self.window, bar.actionGeometry(top).center()))
        self._follow_menus(entry)

    def _follow_menus(self, entry=None):
        while isinstance(menu := QApplication.activePopupWidget(), QMenu):
            offered = {one.text(): one for one in menu.actions() if _is_offered(one)}
            if not offered:
                return
            menu.setActiveAction(entry if entry in offered.values() else self.choose("entry", offered))
            if QApplication.activePopupWidget() is menu:  # else a submenu has opened
                self.app.activate(menu)
                self.app.press("Return")

    def choose_a_view(self):
        canvas = self.random.choice(self.window.stage.canvases)
        self.app.click(canvas.mapTo(self.window, QPoint(30, 14)))
        if isinstance(picker := QApplication.activePopupWidget(), ViewPicker):  # else the tool for notes took it
            self.app.push(self.choose("tile", {name_of(one): one for one in picker.findChildren(QPushButton)}))
            self._follow_menus()

    def change_an_option(self):
        self.leave_the_slide()
        if headers := [one for one in self.window.stage.headers if one.opener.isVisible()]:
            self.app.push((header := self.random.choice(headers)).opener)
            self.window.engine.draw()  # fills the options in, without waiting for a slow analysis
            if header.options.isVisible():  # else the click went to the tool for arrows and notes
                self.use_a_control(header.options)

    def write_a_formula(self):
        self.leave_the_slide()
        line = self.window.data_panel.columns.formula
        if line.isVisible():
            self._fill_in(line, line.toPlainText().partition("~")[0] + "~ " + self._about_columns("formula", FORMULAS))

    def change_a_term(self):
        self.leave_the_slide()
        terms = self.window.data_panel.columns.list
        if terms.isVisible() and (count := terms.model().rowCount()):
            terms.scrollTo(cell := terms.model().index(self.random.randrange(count), 0))
            tick_or_menu = QPoint(self.random.choice((10, 60)), terms.visualRect(cell).center().y())
            self.app.click(terms.viewport().mapTo(self.window, tick_or_menu))
            self._follow_menus()

    def choose_rows(self):
        self.leave_the_slide()
        self.app.unfold(self.window.data_panel.more)
        opener = self.window.data_panel.rows
        if opener.isVisible():
            self.app.push(opener)
        if isinstance(popup := QApplication.activePopupWidget(), RowsPopup):
            editor = popup.test_where if popup.test_where.isVisible() and self.maybe(0.5) else popup.where
            self._fill_in(editor.line, self._about_columns("rule", RULES))
            self.use_a_control(popup)

    def change_the_split(self):
        """Also how rows are grouped, and whether gaps are filled."""
        self.leave_the_slide()
        panel = self.window.data_panel
        if panel.keep.isVisible() and self.maybe(0.5):
            self.app.push(panel.keep)
        elif panel.split.isVisible():
            self.use_a_control(panel.split)

    def answer_an_exercise(self):
        lesson, bar = self.app.session.work.lesson, self.window.lesson_bar.exercise
        if places := lesson and [at for at, step in enumerate(lesson.steps) if step.exercise]:
            self.window.navigator.go_to(self.random.choice(places))
            run_events()
        if bar.isVisible():
            self.use_a_control(bar)
            bar.check()

    def compare(self):
        self.leave_the_slide()
        self.app.type("p")
        self.change_a_setting()
        for one in shown_in(self.window.model_panel):
            if name_of(one) == "Compare":
                self.app.push(one)
                break

    def _about_columns(self, topic, patterns):
        names = [quoted_name(column.name) for column in self.app.scene.data.table.columns]
        return self.one_of(topic, patterns).format(a=self.random.choice(names), b=self.random.choice(names))

    def _fill_in(self, box, text):
        self.app.click(self.app.place_of(box), top=box.window())
        box.selectAll()
        QApplication.clipboard().setText(text)
        box.paste()
        self.app.press("Return")

    def search(self):
        self.app.activate(self.window)
        self.app.press("Ctrl+K")
        if box := QApplication.activeModalWidget():
            self.app.activate(box)
            self.app.type(self.one_of("query", ("view", "model", "example", "lesson", "turn")))
            self.app.press(*["Down"] * self.random.randrange(12), "Return")

    def choose_a_model(self):
        self.leave_the_slide()
        if self.maybe(0.3):
            self.app.push(self.choose("task", self.window.top_bar.tasks))
        if self.window.model_panel.isVisible():  # a page of text takes its place
            self._use(self.window.model_panel.model)

    def change_a_setting(self):
        panel = self.window.model_panel
        self.leave_the_slide()
        self.app.unfold(panel.more)
        for _ in range(2 * panel.isVisible()):  # the first may bring out others
            self.use_a_control(panel.settings if panel.settings.widgets else panel)

    def open_the_gallery(self):
        self.app.activate(self.window)
        self.app.press("Ctrl+L")
        if tabs := QApplication.activeModalWidget() and QApplication.activeModalWidget().tabs:
            tabs.setCurrentIndex(self.random.randrange(tabs.count()))
            self._use_a_list(tabs.currentWidget())

    def press_a_key(self):
        self.app.activate(self.window)
        if self.maybe(0.65):
            self.app.type(self.one_of("sign", self._signs))
        else:
            self.app.press(self.one_of("chord", [*self._chords, "Up", "Down", "Shift+Up", "Tab"]))

    def undo(self):
        self.app.activate(self.window)
        self.app.press(*["Ctrl+Z"] * self.random.randint(1, 4), *["Ctrl+Y"] * self.random.randint(0, 3))

    def turn_the_page(self):
        self.app.activate(self.window)
        self.app.press(*["PgDown"] * self.random.randint(1, 3))

    def _place(self):
        """In a plot: mostly on a point, a handle or a line that can be dragged."""
        canvases = self.window.stage.canvases
        canvas = canvases[0] if self.maybe(0.4) else self.random.choice(canvases)
        on, marks = canvas.plot.projection, list(canvas.content.marks)
        x, y = (axis.at_share(self.random.random()) for axis in (on.x.axis, on.y.axis))
        points = [mark for mark in marks if isinstance(mark, Points) and len(mark.x)]
        handles = [mark for mark in marks if isinstance(mark, Handle | Rule) and mark.drag]
        if handles and self.maybe(0.4):
            mark = self.random.choice(handles)
            x, y = x if mark.x is None else mark.x, y if mark.y is None else mark.y
        elif points and self.maybe(0.5):
            mark = self.random.choice(points)
            x, y = mark.x[row := self.random.randrange(len(mark.x))], mark.y[row]
        at = on.point(x, y) if on.is_near(on.point(x, y), 0) else on.rect.center()
        self.trail[-1].append(f"{canvas.content.view.name} at {x:.3g}, {y:.3g}")
        return canvas.viewport().mapTo(self.window, at.toPoint())

    def click(self):
        self.app.click(self._place(), *self.random.choice(PRESSES))

    def hover(self):
        self.app.hover(self._place())

    def zoom(self):
        self.app.wheel(self._place(), self.random.choice((-40, -3, -1, 1, 3, 40)))

    def drag(self):
        start, reach = self._place(), self.random.choice((20, 80, 400))
        moves = self.random.choice((2, 2, 2, 1 + TURNS))  # the longer gives each part of the window its turn
        stops = [start + QPoint(*(self.random.randint(-reach, reach) for _ in "xy")) for _ in range(moves)]
        self._drag(start, stops, self.random.choice(PRESSES))

    def _drag(self, start, stops, press, top=None):
        with self.app.holding(start, *press, top) as move_to:
            for stop in stops:
                if self.maybe(0.08):
                    self.app.press(self.one_of("interruption", ("Ctrl+Z", "Ctrl+2", "Ctrl+1", "PgDown", "R", "Del")))
                move_to(stop)

    def bring_data(self):
        self.app.activate(self.window)
        path = self.choose("file", {path.name: path for path in self.files.readable})
        is_text = path.suffix == ".csv" and self.maybe(0.4)
        self.app.paste(path.read_text("utf-8")) if is_text else self.app.drop(path)

    def resize(self):
        if not self.app.session.focus.is_presenting:
            self.window.resize(self.random.randint(800, 1300), self.random.randint(560, 800))
        run_events()

    def kill_the_worker(self):
        """The first sign of its death may come at any point of the actions that follow."""
        if self.may_kill and (process := self.window.engine.worker.process):
            process.kill()
            self.kills += 1


def _is_offered(action):
    return action.isEnabled() and action.text() not in ("", "&Quit")


def _is_usable(control):
    """A button's menu is also in the menu bar."""
    has_menu = isinstance(control, QPushButton) and control.menu()
    return control.isEnabled() and control.width() and not has_menu
