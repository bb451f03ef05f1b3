"""Exports figures, tables, scripts and the equation."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QEventLoop, QObject
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from linviz.analysis.fitting.fit import fit
from linviz.analysis.reports.provenance import with_provenance
from linviz.base.notices import Refusal
from linviz.controls.actions import sweep_across, sweepable
from linviz.controls.control import main_knob
from linviz.files.atomic import check_not_a_source, write_atomically
from linviz.files.export.latex import equation_latex
from linviz.files.export.listings import TABLE_FORMATS, TableFormat
from linviz.files.export.script import script_for
from linviz.files.export.sheets import (
    blanks_text,
    coefficients_csv,
    path_csv,
    predictions_csv,
    rows_as_text,
    save_sheet,
)
from linviz.files.opening import Origin
from linviz.files.scenes import SUFFIX, save_lesson
from linviz.gui.dialogs.figure_options import FigureOptions
from linviz.gui.documents.documents import Documents
from linviz.gui.engine import Engine
from linviz.gui.preferences import Preferences
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.printing.animation import animation_frames, save_animation
from linviz.gui.printing.figures import figure_image, save_figure
from linviz.gui.printing.gradual import Gradual
from linviz.gui.printing.handout import save_handout
from linviz.gui.printing.page import Figure, Page, lesson_pages
from linviz.gui.printing.report import save_report
from linviz.gui.printing.web_page import save_web_page
from linviz.gui.session import Session
from linviz.gui.stage.stage import Stage
from linviz.scene.exercises import for_students
from linviz.scene.pins import compared_models, make_current
from linviz.scene.scene import Action, Lesson, LessonStep
from linviz.scene.tables.table import Table
from linviz.views.parts.rows import in_sight
from linviz.views.registry import shown_views, suited_views
from linviz.views.view import View
from linviz.worker.scheduler import Pending
from linviz.worker.text_job import text_from

SLIDE = Figure(1280, 720)
MOST_CELLS_AT_ONCE = 20_000
"""A larger selection is converted to text by the worker."""


def _save_text(text: str, path: Path, suffix: str) -> None:
    if suffix == ".csv":
        save_sheet(text, path)
    else:
        write_atomically(path, text.encode())


def _default_action(step: LessonStep) -> Action:
    if step.action and step.action.kind in ("sweep", "solve", "resample"):
        return step.action
    knob = main_knob(step.scene)
    return sweep_across(step.scene, knob) if knob in dict(sweepable(step.scene)) else Action("solve")


class _LoopWithoutKeys(QEventLoop):
    """Keys pressed while it runs were meant for the dialog that follows, so they are dropped."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        event.accept()  # which keeps a shortcut from firing
        return True


class Exporter:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        engine: Engine,
        stage: Stage,
        documents: Documents,
        preferences: Preferences,
        navigator: LessonNavigator,
    ) -> None:
        self._window, self._session, self._engine, self._stage = window, session, engine, stage
        self._documents, self._preferences, self._navigator = documents, preferences, navigator
        self._figure, self._animation = Figure(scale=2.0), Figure(960, 600)
        stage.table_copy_wanted.connect(self.copy_table)
        stage.table_file_wanted.connect(self.table)

    def figure(self) -> None:
        dialog = FigureOptions(self._window, [canvas.content.heading for canvas in self._stage.canvases], self._figure)
        if dialog.exec() and (path := self._ask(f"figure{dialog.suffix}", dialog.figure.check)):
            figure, page = dialog.figure, self._page(dialog.place)
            self._figure = figure
            self._write(path, lambda: save_figure([page], figure, path))
        dialog.deleteLater()

    @property
    def _lesson_name(self) -> str:
        return self._documents.path.stem if self._documents.path else "lesson"

    @property
    def _stored(self) -> Lesson:
        """The steps as they are stored, since the scene on screen may hold an exercise's solution."""
        return self._session.work.lesson or self._session.as_saved

    def slides(self) -> None:
        if not self._navigator.may_leave():
            return
        pages = lesson_pages(self._steps())
        if path := self._ask(f"{self._lesson_name}.pdf", pages):
            self._write(path, lambda: save_figure(pages(), SLIDE, path))

    def handout(self, *, answers: bool = True) -> None:
        if not self._navigator.may_leave():
            return
        pages = lesson_pages(self._steps() if answers else self._stored.steps, answers=answers)
        title = self._stored.title
        if path := self._ask(f"{self._lesson_name}-handout.pdf", pages):
            self._write(path, lambda: save_handout(pages(), title, path))

    def web_page(self) -> None:
        if not self._navigator.may_leave():
            return
        if path := self._ask(f"{self._lesson_name}.html", lesson_pages(self._stored.steps, every_start=True)):
            self._write_gradually(path, save_web_page(self._stored, path))

    def report(self, suffix: str) -> None:
        work, documents = self._session.work, self._documents
        if not work.step.plots:
            return self._session.said.emit("This step has no fit to report on.")
        tables = [(str(path), how) for path, how in documents.data_files.items() if path.name == work.scene.data.title]
        scene_file = str(documents.path) if documents.path else None
        origin = Origin(scene_file, step=work.index + 1, lesson=work.as_saved.title)
        if path := self._ask(f"report{suffix}", partial(fit, self._session.context.request)):
            page = self._page(None)
            page = page._replace(context=page.context._replace(step=None, hidden=frozenset(), start=None))
            self._write_gradually(path, save_report(page, Origin(*tables[-1]) if tables else origin, path))

    def students_copy(self, *, answers: bool = True) -> None:
        if self._navigator.may_leave() and (path := self._ask(f"{self._lesson_name}-students{SUFFIX}")):
            lesson = for_students(self._stored, notes=False, answers=answers)
            self._write(path, lambda: save_lesson(lesson, path))

    def animation(self) -> None:
        step, canvases = self._steps()[self._session.work.index], self._stage.canvases
        titles, played = [canvas.content.heading for canvas in canvases], (step.scene, _default_action(step))
        dialog = FigureOptions(self._window, titles, self._animation, played)
        if dialog.exec():
            self._animation = dialog.figure
            view = None if dialog.place is None else canvases[dialog.place].content.view.name
            step = LessonStep(step.scene, action=dialog.action.chosen, ghost=step.ghost)
            figure = dialog.figure._replace(view=view)
            if path := self._ask("animation.gif", lambda: Page.showing(animation_frames(step, figure)[-1], view)):
                self._write_gradually(path, save_animation(step, figure, path))
        dialog.deleteLater()

    def _steps(self) -> list[LessonStep]:
        """The lesson's steps, with the current one as it looks on screen but with its action undone."""
        work = self._session.work
        steps = list(work.as_saved.steps)
        steps[work.index] = replace(work.step, scene=self._navigator.scene_to_store())
        return steps

    def copy_figure(self, place: int | None = None) -> None:
        page, shown = self._page(place), self._stage if place is None else self._stage.canvases[place]
        figure = Figure(shown.width(), shown.height(), 2.0, theme=self._session.theme.name)

        def copy() -> None:
            QGuiApplication.clipboard().setImage(figure_image(page, figure))
            self._session.said.emit("The picture is on the clipboard.")

        self._engine.export(None, copy)

    def copy(self) -> None:
        """Copy the selected rows or, if there are none, the active plot."""
        scene, selection = self._session.scene, self._session.focus.selection
        if not selection:
            return self.copy_figure(self._stage.canvases.index(self._stage.active_canvas))
        table = scene.data.table
        rows = selection.difference(table.ids.values[~in_sight(scene, table.sets.values)].astype(int).tolist())
        is_large = len(rows) * len(table.columns) > MOST_CELLS_AT_ONCE
        hidden = ", but for the hidden test rows" if len(rows) < len(selection) else ""
        self._copy_text(
            lambda: text_from(rows_as_text, table, rows) if is_large else rows_as_text(table, rows),
            f"The selected rows are on the clipboard{hidden}.",
        )

    def copy_latex(self) -> None:
        self._copy_text(partial(equation_latex, self._session.scene), "The equation is on the clipboard, as LaTeX.")

    def offer_tables(self, use: Callable[[View, TableFormat], None], menu: QMenu) -> None:
        """Fill a menu with the table of every view that applies, those on show first."""
        scene = self._session.scene
        views = {view.listing: view for view in (*shown_views(scene), *suited_views(scene).values()) if view.listing}
        for view in views.values():
            menu.addMenu(formats := QMenu(view.listing_title or view.title, menu))
            for kind in TABLE_FORMATS:
                formats.addAction(kind.name, partial(use, view, kind))

    def copy_table(self, view: View, kind: TableFormat) -> None:
        self._copy_text(self._table_text(view, kind), f"The table is on the clipboard, as {kind.name}.")

    def _copy_text(self, text: Callable[[], str], message: str) -> None:
        def copy() -> None:
            QGuiApplication.clipboard().setText(text())
            self._session.said.emit(message)

        self._engine.export(None, copy)

    def table(self, view: View, kind: TableFormat) -> None:
        text = cache(self._table_text(view, kind))
        if path := self._ask(f"{view.name}{kind.suffix}", text):
            self._write(path, lambda: _save_text(text(), path, kind.suffix))

    def _table_text(self, view: View, kind: TableFormat) -> Callable[[], str]:
        context, listing = self._session.context, view.listing
        assert listing is not None
        models = compared_models(context.scene) if view.name == "comparison" else ()
        scenes = [make_current(context.scene, one) for one in models] or [context.scene]
        return lambda: kind.write(with_provenance(listing(context), scenes))

    def predictions(self) -> None:
        self._export_text("predictions.csv", predictions_csv, remark=blanks_text)

    def predictions_for(self, source: Path, rows: Table) -> bool:
        return self._export_text("predictions.csv", predictions_csv, rows, source=source, remark=blanks_text)

    def coefficients(self) -> None:
        self._export_text("coefficients.csv", coefficients_csv)

    def path(self) -> None:
        self._export_text("path.csv", path_csv)

    def script(self) -> None:
        self._export_text("repeat_fit.py", script_for)

    def _page(self, place: int | None) -> Page:
        if not self._session.work.step.plots:
            return Page.showing(self._session.slide)
        canvases = self._stage.canvases if place is None else [self._stage.canvases[place]]
        contents = [plot.content.copy() for canvas in canvases for plot in canvas.plots]
        return Page(self._session.context._replace(hover=None, handle=None), contents)

    def has_fit(self) -> bool:
        return self._is_possible("predictions.csv", partial(fit, self._session.context.request))

    def _is_possible(self, name: str, check: Callable[[], object]) -> bool:
        """Wait for `check`, which may refuse with the reason. The window stays alive, and a banner offers Cancel."""
        passed, loop = [], _LoopWithoutKeys()

        def attempt() -> None:
            try:
                passed.append(check())
            except Refusal as refusal:
                self._documents.show_error(str(refusal))

        self._engine.export(Path(name), attempt)
        self._engine.exports_changed.connect(loop.quit)
        self._window.windowHandle().installEventFilter(loop)
        while Path(name) in self._engine.export_destinations and loop.exec() == 0:
            pass
        self._window.windowHandle().removeEventFilter(loop)
        return bool(passed)

    def _ask(self, name: str, check: Callable[[], object] | None = None, source: Path | None = None) -> Path | None:
        """Ask where to export, if `check` passes. Neither the data's files nor `source` may be overwritten."""
        if check and not self._is_possible(name, check):
            return None
        suffix = Path(name).suffix
        kinds = f"{suffix[1:].upper()} files (*{suffix})"
        try:
            if path := self._preferences.ask_where_to_save(self._window, "Export", name, kinds):
                check_not_a_source(path, (source, *self._documents.data_files, self._documents.path))
        except Refusal as refusal:
            self._documents.show_error(str(refusal))
            return None
        return path

    def _export_text(
        self,
        name: str,
        make: Callable[..., str],
        *more: Hashable,
        source: Path | None = None,
        remark: Callable[..., str] | None = None,
    ) -> bool:
        """Export text. `remark` takes the same arguments as `make`, and returns a message about the file."""
        text = cache(partial(text_from, make, self._session.scene, *more))
        said = partial(text_from, remark, self._session.scene, *more) if remark else None
        # A remark refuses whenever the text would, and is far quicker for a large table.
        if path := self._ask(name, said or text, source):
            self._write(path, lambda: _save_text(text(), path, Path(name).suffix), said or str)
        return path is not None

    def _write_gradually(self, path: Path, work: Gradual[None]) -> None:
        def write() -> None:
            for can_go_on in work:
                if can_go_on:
                    self._engine.redraw()
                raise Pending

        self._write(path, write)

    def _write(self, path: Path, write: Callable[[], None], remark: Callable[[], str] = str) -> None:
        def task() -> None:
            try:
                said = f"Saved {path.name}. {remark()}".strip()  # first, since it may have to wait for the worker
                write()
                self._session.said.emit(said)
            except Refusal as refusal:
                self._session.said.emit(f"{path.name} was not written.")
                self._documents.show_error(str(refusal))

        self._session.said.emit(f"Writing {path.name}…")
        self._engine.export(path, task)
