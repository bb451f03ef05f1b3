"""The main window's panels and plots: it only puts the parts together. `Window` adds the menus and the keys."""

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QPixmapCache, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QSizePolicy

from linviz.files.library import asset
from linviz.gui.dialogs.data_table import DataTable
from linviz.gui.dialogs.gallery import Gallery
from linviz.gui.dialogs.manual import Manual
from linviz.gui.documents.documents import Documents
from linviz.gui.documents.exporting import Exporter
from linviz.gui.documents.importing import Importer
from linviz.gui.documents.unfinished_exports import UnfinishedExports
from linviz.gui.editing.lesson_editor import HEIGHT, LessonEditor
from linviz.gui.editing.overview import Overview
from linviz.gui.engine import LARGE_VIEW_SECONDS, Engine, RefreshTask
from linviz.gui.leak_warning import LeakWarning
from linviz.gui.lesson_end import LessonEnd
from linviz.gui.messages import Banners, Faults, Toast
from linviz.gui.notice_line import NoticeLine
from linviz.gui.pages.layout import PAGE_SHARE
from linviz.gui.pages.page_view import PageView
from linviz.gui.panels.data.data_panel import DataPanel
from linviz.gui.panels.data.targets import TargetGallery
from linviz.gui.panels.hint_line import HintLine
from linviz.gui.panels.model.model_panel import ModelPanel
from linviz.gui.panels.top_bar import TopBar
from linviz.gui.preferences import Preferences
from linviz.gui.presenting.annotating import Annotator
from linviz.gui.presenting.lesson_bar import LessonBar
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.presenting.slide_foot import SlideFoot
from linviz.gui.presenting.slide_show import SlideShow
from linviz.gui.session import Session
from linviz.gui.stage.gliding import Glider
from linviz.gui.stage.stage import Stage
from linviz.gui.theme import Theme
from linviz.gui.widgets import chain_tab_order, column, holder, row, set_shown
from linviz.gui.word_help import WordHelp
from linviz.scene.history import Work
from linviz.views.parts.rows import in_sight
from linviz.views.view import Context

USUAL_SIZE = (1440, 900)
TITLE_BAR, FOOT = 60, 21
ABOUT = "See linear models: click points or open a table, and watch fits, boundaries and paths redraw."


class Workspace(QMainWindow):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(asset("icon.svg"))))
        self.preferences = Preferences()
        self.session = session = Session(work, self.preferences.theme)
        self._apply_theme()
        self.engine = engine = Engine(session, self._parts)
        self._glider = Glider(session, self)
        self.banners, self.faults, self.stage = Banners(), Faults(), Stage(session, engine)
        self.documents = Documents(self, session, self.banners, self.preferences, self.stage.scene_as_shown)
        self.hint, self._leak_warning = HintLine(), LeakWarning(session, self.banners)
        self.notices = NoticeLine(session, self.hint)
        self.importer = Importer(self, self.documents, self.banners, self.notices, self.preferences)
        self.navigator, self.annotator = LessonNavigator(session, engine, self.stage), Annotator(session, self.stage)
        self.exporter = Exporter(self, session, engine, self.stage, self.documents, self.preferences, self.navigator)
        self._unfinished = UnfinishedExports(self, engine, self.banners)
        self.page = PageView(session)
        beside = row(self.page, self.stage, spacing=0)
        for place, share in enumerate((PAGE_SHARE, 1 - PAGE_SHARE)):
            beside.setStretch(place, round(100 * share))
        self.slide_body = holder(beside)
        self.slide_show = SlideShow(self, self.slide_body, session, self.navigator)
        self.top_bar = TopBar(session, self.importer.ask, self.show_gallery, self.slide_show.start)
        self.data_panel = DataPanel(session, self.documents.open_example, self.toggle_table)
        self.model_panel, self.slide_foot = ModelPanel(session, engine), SlideFoot(session)
        self.targets = TargetGallery(session)
        self.lesson_bar = LessonBar(session, engine, self.navigator, self.show_lesson_editor)
        self.toast = Toast(self)
        self.word_help = WordHelp(self, session, self.show_manual)
        self.table: DataTable | None = None
        self.lesson_editor: LessonEditor | None = None
        self.overview: Overview | None = None
        self.manual: Manual | None = None
        self._look: object = None
        self._lay_out()
        self.ending = LessonEnd(self.slide, session, self.navigator, self.documents, self.slide_show, self.show_gallery)
        session.said.connect(self.toast.say)
        # The plots' bitmaps are outdated by then, and the cache has room for every thumbnail that was ever painted.
        session.navigated.connect(QPixmapCache.clear)
        session.rearranged.connect(lambda: QTimer.singleShot(0, self, lambda: chain_tab_order(self.centralWidget())))
        self.stage.manual_wanted.connect(self.show_manual)
        self.faults.happened.connect(self._report_fault)
        self.banners.posted.connect(self._repeat_on_slide)

    def start(self, *, present: bool = False) -> None:
        """Show the window, with its first picture complete."""
        if not self.restoreGeometry(self.preferences.geometry):
            room = self.screen().availableGeometry()
            self.resize(min(USUAL_SIZE[0], room.width()), min(USUAL_SIZE[1], room.height()))
            self.move(room.center() - self.rect().center())
            if room.height() < USUAL_SIZE[1] + TITLE_BAR:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.engine.draw_first()
        self.slide_show.start() if present else self.show()
        self.engine.draw_first()
        self.focus_slide()
        self.documents.offer_recovery()
        QTimer.singleShot(50, self, self.session.touch)

    def _lay_out(self) -> None:
        self.slide = holder(column(self.banners, self.lesson_bar, self.slide_body, self.slide_foot, spacing=0))
        self.slide.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        for part in (self.stage, self.slide_body):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        middle = row(self.data_panel, self.slide, self.model_panel, spacing=8)
        self._foot = holder(row(self.hint, self.notices))
        self._foot.setFixedHeight(FOOT)
        self._body = column(self.targets, middle, self._foot, spacing=4)
        self.setCentralWidget(holder(column(self.top_bar, self._body, spacing=0)))
        self.setMinimumSize(800, 480)

    def _parts(self) -> list[RefreshTask]:
        if self.session.focus.is_presenting:
            panels = self.slide_foot.parts
        else:
            data = RefreshTask(self.data_panel.refresh, follows_pointer=self.data_panel.underMouse())
            panels = [RefreshTask(self.top_bar.refresh), *self.model_panel.parts, data]
            panels.append(RefreshTask(self._leak_warning.refresh))
        if self.table and self.table.isVisible():
            panels.append(RefreshTask(self.table.refresh))
        if self.lesson_editor and self.lesson_editor.isVisible():  # a plot's zoom is an edit to it
            panels.append(RefreshTask(self.lesson_editor.refresh, follows_pointer=True))
        if self.overview and self.overview.isVisible():
            panels.append(RefreshTask(self.overview.refresh, LARGE_VIEW_SECONDS))
        frame = [RefreshTask(self._refresh), RefreshTask(self.targets.refresh), RefreshTask(self.lesson_bar.refresh)]
        return [*frame, *self.stage.parts_around(panels), RefreshTask(self._refresh_hint)]

    def _refresh_hint(self, context: Context) -> None:
        self.hint.show_hints(self.session.focus.tool, self.stage.canvases[0].plot, self.session.work.step)

    def _refresh(self, context: Context) -> None:
        focus, zoom = self.session.focus, self.slide_show.zoom
        self.documents.refresh()
        for shown in (self.slide_show.speaker, self.slide_show.overlay, self.ending):
            shown.refresh()
        self.page.refresh(self.slide_show.text_scale)
        self._show_plots(self.session.work.step.plots, focus.is_presenting)
        if self.lesson_editor:
            set_shown(self.lesson_editor, focus.is_editing and not focus.is_presenting)
        if self._look == (focus.is_presenting, zoom, self.session.theme):
            return
        self._look, is_slide = (focus.is_presenting, zoom, self.session.theme), focus.is_presenting
        for widget in (self.menuBar(), self.top_bar, self._foot):
            set_shown(widget, not is_slide)
        if self.table and is_slide:
            self.table.hide()
        self.toast.setParent(self.slide if is_slide else self.centralWidget())
        set_shown(self.banners, not is_slide)
        self._body.setContentsMargins(*((0, 0, 0, 0) if is_slide else (8, 8, 8, 3)))
        self.slide.setObjectName("presenting" if is_slide else "")
        self.slide.setStyleSheet(self.session.theme.style_sheet(zoom) if is_slide else "")
        for part in (self.lesson_bar, self.stage, self.slide_foot):
            part.set_zoom(zoom)

    def _show_plots(self, has_plots: bool, is_slide: bool) -> None:
        """A page that is alone takes the panels' room, but Next stays under the pointer."""
        if self.stage.isHidden() == has_plots:
            self.stage.setVisible(has_plots)
            if not self.session.focus.is_editing:
                self.focus_slide()
        set_shown(self.slide_foot, has_plots and is_slide)
        for panel in (self.data_panel, self.model_panel):
            set_shown(panel, has_plots and not is_slide)
        self.lesson_bar.setContentsMargins(0, 0, 0 if has_plots or is_slide else self.model_panel.width() + 8, 0)

    def focus_slide(self) -> None:
        (self.page if self.stage.isHidden() else self.stage.canvases[0]).setFocus()

    def set_theme(self, theme: Theme) -> None:
        self.session.theme = self.preferences.theme = theme
        self._apply_theme()
        self.session.touch()

    def _apply_theme(self) -> None:
        QApplication.setPalette(self.session.theme.palette())
        self.setStyleSheet(self.session.theme.style_sheet())

    def escape(self) -> None:
        if self.slide_show.overlay.is_in_use:
            self.slide_show.overlay.lift()
        elif self.annotator.isVisible():
            self.annotator.toggle()
        elif self.session.focus.has_ended and not self.session.focus.is_presenting:
            self.navigator.back()
        elif self.session.focus.is_presenting:
            self.slide_show.stop()
        else:
            self.session.set_focus(selection=frozenset(), handle=None, step=None, is_playing=False)
        self.focus_slide()

    def select_all(self) -> None:
        table = self.session.scene.data.table
        ids = table.ids.values[in_sight(self.session.scene, table.sets.values)]
        self.session.set_focus(selection=frozenset(ids.astype(int).tolist()))

    def paste(self) -> None:
        if content := QGuiApplication.clipboard().mimeData():
            self._take(content)

    def _take(self, content: QMimeData) -> None:
        if not (self.lesson_editor and self.lesson_editor.isVisible() and self.lesson_editor.take_image(content)):
            self.importer.take(content)

    def toggle_table(self) -> None:
        if self.table is None:
            self.table = DataTable(self.session)
            self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.table)
            self.resizeDocks([self.table], [self.height() // 4], Qt.Orientation.Vertical)
            self.table.visibilityChanged.connect(self._table_toggled)
            self.table.show()
        else:
            self.table.setVisible(not self.table.isVisible())
        if self.table.isVisible():
            self.session.set_focus(is_choosing_target=False)  # between the two, the plots would have no room
        self.session.touch()

    def _table_toggled(self, is_visible: bool) -> None:
        if not is_visible:
            self.focus_slide()  # or it would fall to a button, which Space would then press

    def add_step(self) -> None:
        self.show_lesson_editor().add_step()

    def show_lesson_editor(self) -> LessonEditor:
        if self.lesson_editor is None:
            self.lesson_editor = LessonEditor(
                self.session, self.navigator, self.annotator, self.preferences, self.documents.save, self.show_overview
            )
            self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.lesson_editor)
            self.resizeDocks([self.lesson_editor], [max(HEIGHT, 3 * self.height() // 10)], Qt.Orientation.Vertical)
        set_shown(self.lesson_editor, not self.session.focus.is_presenting)
        self.session.set_focus(is_editing=True, is_choosing_target=False)
        return self.lesson_editor

    def show_overview(self) -> None:
        if self.overview is None:
            self.overview = Overview(self, self.session, self.navigator, self.documents.loader, self.preferences)
        self.overview.present()

    def show_gallery(self) -> None:
        Gallery(self, self.documents.open_lesson, self.documents.open_example).open()

    def show_manual(self, link: str = "") -> None:
        self.manual = self.manual or Manual(self)
        self.manual.turn_to(link)

    def show_about(self) -> None:
        from importlib.metadata import version  # slow enough to be felt at the start

        QMessageBox.about(self, "About linviz", f"linviz {version('linviz')}\n\n{ABOUT}")

    def _report_fault(self, summary: str, details: str) -> None:
        text = f"Something went wrong inside linviz ({summary}). Your points are safe."
        self.banners.post("fault", text, [("Copy details", lambda: QGuiApplication.clipboard().setText(details))])

    def _repeat_on_slide(self, text: str) -> None:
        """Show a banner's text as a toast while presenting, since slides have no banners."""
        if text and self.session.focus.is_presenting:
            self.toast.say(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        spare = min(max(self.width() - 1024, 0), 600)
        self.data_panel.setFixedWidth(196 + spare // 13)
        self.model_panel.setFixedWidth(244 + spare // 8)
        self.slide_show.overlay.setGeometry(self.rect())
        self.session.touch()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.accept() if self._unfinished.may_close() and self.documents.may_close() else event.ignore()
        if event.isAccepted():
            self.shut_down()

    def shut_down(self) -> None:
        is_slide = self.session.focus.is_presenting
        self.preferences.geometry = self.slide_show.normal_geometry if is_slide else self.saveGeometry()
        self._glider.stop()
        self.engine.stop()
        self.documents.close()
        self.faults.stop()
