"""New, open and save, and the work that was never saved.

One rule guards unsaved work: whatever replaces it asks first, or is a step of undo.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.files.atomic import Stamp, check_not_a_source, is_same_file, stamp_of
from linviz.files.autosave import Abandoned, abandoned
from linviz.files.library import bundled_lesson, example_scene
from linviz.files.opening import is_scene_file
from linviz.files.scenes import SUFFIX, load_lesson, save_lesson
from linviz.gui.documents.autosaving import Autosaver, Unsaved
from linviz.gui.documents.loading import Loader
from linviz.gui.documents.writing import Done, Refused, Writer
from linviz.gui.messages import Answer, Banners, question
from linviz.gui.notice_line import Offer
from linviz.gui.preferences import Preferences, data_folder
from linviz.gui.presenting.changed_scene import ask_about_changes
from linviz.gui.session import Session
from linviz.reading import ReadOptions
from linviz.scene.changes import SavedState
from linviz.scene.edits import set_display
from linviz.scene.history import Work, tables_of
from linviz.scene.lessons import add_step
from linviz.scene.scene import Lesson, Scene
from linviz.scene.sources import draw_your_own, open_example, open_table, opening_scene
from linviz.views.registry import check_views

QUICK_CELLS = 200_000
"""A scene with at most this many cells is saved in a few milliseconds, so the window waits for it."""
SCENE_FILTER = f"linviz scenes and lessons (*{SUFFIX})"


class Documents(QObject):
    def __init__(
        self,
        window: QWidget,
        session: Session,
        banners: Banners,
        preferences: Preferences,
        as_shown: Callable[[], Scene],
    ) -> None:
        super().__init__()
        self.path: Path | None = None
        self.data_files: dict[Path, ReadOptions] = {}
        """The tables that were opened, and how, the latest last. Nothing may replace them: Undo can bring any back."""
        self.loader = Loader(banners)
        self._window, self._session, self._banners, self._preferences = window, session, banners, preferences
        self._as_shown = as_shown
        self._saved = SavedState(session.as_saved)
        self._stamp: Stamp | None = None
        """The stamp of the file at `path` when this window last read or wrote it."""
        self._saving: tuple[Lesson, Path] | None = None
        """The save in progress. The work counts as saved only once it has finished."""
        self._replaceable: set[Stamp | None] = {None}
        """The stamps of files that this window has written, or that the user has agreed to overwrite."""
        self._writer = Writer()
        self._autosaver = Autosaver(self._writer, banners, self._unsaved)
        session.visited.connect(lambda before, after: self._saved.note_visit(before, after))

    @property
    def is_modified(self) -> bool:
        return self._saved.differs_from(self._session.as_saved)

    @property
    def _unstored_scene(self) -> Scene | None:
        """The scene on screen, if the lesson editor is open and the scene differs from its step."""
        work = self._session.work
        if not (work.lesson and self._session.focus.is_editing):
            return None
        scene = self._session.unplayed(self._as_shown())
        return None if scene == work.lesson.steps[work.index].scene else scene

    def _unsaved(self) -> Unsaved | None:
        """The state to autosave. A scene that differs from its step is added as a new step."""
        if scene := self._unstored_scene:
            return Unsaved(add_step(self._session.work, scene).as_saved, self.path, self._stamp)
        return Unsaved(self._session.as_saved, self.path, self._stamp) if self.is_modified else None

    def refresh(self) -> None:
        work = self._session.work
        name = self.path.name if self.path else (work.lesson and work.lesson.title) or work.scene.data.title
        title = displayed(f"{name} • – linviz" if self.is_modified else f"{name} – linviz")
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
        self._autosaver.refresh()

    def show_error(self, text: str) -> None:
        self._banners.post("file", text)

    def new(self) -> None:
        self.start_from(draw_your_own(opening_scene(self._session.scene.task)))

    def start_from(self, scene: Scene) -> bool:
        """Show a scene that belongs to no lesson or file. False if the user would rather keep what is open."""
        if may_replace := self._may_replace_undoably():
            self._show(Work(scene).as_saved, can_be_undone=True)
        return may_replace

    def open_lesson(self, name: str) -> None:
        if self._may_replace_undoably():
            self._show(bundled_lesson(name), can_be_undone=True)

    def open_example(self, name: str) -> None:
        self._show_data(open_example(self._session.scene, example_scene(name)))

    def open_scene(self, path: Path) -> None:
        """This clears the undo history, or else Undo and Save could write the earlier work into this file."""
        stamp = stamp_of(path)

        def take(lesson: Lesson) -> None:
            if not self.may_close():
                return
            if stamp_of(path) != stamp:  # the answer was to save, into this very file
                return self.open_scene(path)
            self._show(lesson, path, stamp)
            self._preferences.remember_file(path)

        self.loader.load(path.name, lambda: check_views(load_lesson(path), path.name), take, self.show_error)

    def set_source_file(self, path: Path) -> None:
        self.path, self._stamp = path, stamp_of(path)

    def _show(
        self, lesson: Lesson, path: Path | None = None, stamp: Stamp | None = None, *, can_be_undone: bool = False
    ) -> None:
        self.path, self._stamp, self._saved = path, stamp, SavedState(lesson)
        self._banners.withdraw("file")
        self._session.start_over(Work.of(lesson), can_be_undone=can_be_undone)

    def show_table(self, opened: Scene, *, is_target_guessed: bool = True) -> bool:
        """False if the user would rather keep what is open."""
        is_shown = self._show_data(open_table(self._session.scene, opened))
        if is_shown:
            self._session.set_focus(is_choosing_target=is_target_guessed)
        return is_shown

    def _show_data(self, scene: Scene) -> bool:
        """Open other data as an undoable edit. It is not the scene file's data, so Save asks for a new name."""
        if self._session.work.lesson and not self._session.focus.is_editing:  # in the editor, it is for a new step
            return self.start_from(set_display(scene, annotations=()))
        data = self._session.scene.data
        has_edited_cells = not data.recipe and data.original is not None  # undo keeps only so many bytes
        if not (self.may_close() if has_edited_cells else self._finish_saving()):
            return False
        work, was_modified = self._session.work, self.is_modified
        self._banners.withdraw("file")
        self._session.revise(replace(work, scene=scene))
        self._session.set_focus(tool="select")
        if not work.step.plots:
            self._session.said.emit("This step shows no plots. “Add this scene” makes a step of the data.")
        if work.lesson is None:
            self.path, self._saved = None, self._saved if was_modified else SavedState(self._session.as_saved)
        return True

    @property
    def _own_file(self) -> Path | None:
        """The work's file or, during a save, the file being written."""
        return self._saving[1] if self._saving else self.path

    def save(self) -> bool:
        """True if saving has begun."""
        return self._save_unless_changed(self._own_file) if self._own_file else self.save_as()

    def save_as(self) -> bool:
        name = self.path.stem if self.path else "lesson" if self._session.work.lesson else "scene"
        path = self._preferences.ask_where_to_save(self._window, "Save", name + SUFFIX, SCENE_FILTER)
        if path is None:
            return False
        try:
            path = self._scene_path(path)
        except Refusal as refusal:
            self.show_error(f"{refusal} Nothing was saved.")
            return False
        is_own_file = self._own_file and is_same_file(path, self._own_file)
        return self._save_unless_changed(path) if is_own_file else self._save_to(path)

    def _scene_path(self, chosen: Path) -> Path:
        """Add the scene suffix if it is missing, so that saving can never overwrite a table."""
        check_not_a_source(chosen, self.data_files)
        if is_scene_file(chosen):
            return chosen
        if stamp_of(chosen):
            raise Refusal(f"{chosen.name} is not a scene, and would be lost. Choose a name that ends in {SUFFIX}.")
        path = chosen.with_name(chosen.name + SUFFIX)
        if stamp_of(path):  # the dialog has not asked about this name
            raise Refusal(f"{path.name} already exists. To replace it, choose it by its full name.")
        return path

    def _save_unless_changed(self, path: Path) -> bool:
        """Asks first if something else has written to the window's file."""
        if stamp_of(path) in {self._stamp, *self._replaceable}:
            return self._save_to(path)
        text = f"{path.name} has been changed by another window or program. Overwriting it loses those changes."
        with question(self._window, text, Answer.Cancel) as box:
            keep_both = box.addButton("Save under another name…", QMessageBox.ButtonRole.AcceptRole)
            overwrite = box.addButton("Overwrite", QMessageBox.ButtonRole.DestructiveRole)
            box.setDefaultButton(keep_both)
            box.exec()
            answer = box.clickedButton()
        return self._save_to(path) if answer is overwrite else answer is keep_both and self.save_as()

    def _may_replace_undoably(self) -> bool:
        """Ask before replacing a file's work or substantial edits. Undo is enough for a changed setting."""
        if not self._finish_saving():
            return False
        is_worth_asking = (
            self.path or self._unstored_scene or self._saved.differs_substantially_from(self._session.as_saved)
        )
        return not is_worth_asking or self.may_close()

    def may_close(self) -> bool:
        if not self._finish_saving():
            return False
        if not (self.is_modified or self._unstored_scene):
            return True
        text = f"Save your changes to {self.path.name} first?" if self.path else "Save your changes first?"
        with question(self._window, text, Answer.Save | Answer.Discard | Answer.Cancel) as box:
            answer = box.exec()
        if answer == Answer.Save:
            return self.save() and self._finish_saving() and not self.is_modified
        return answer == Answer.Discard

    def close(self) -> None:
        self.loader.cancel()
        self._autosaver.stop()
        self._writer.close()
        self._autosaver.autosave.discard()

    def offer_recovery(self) -> None:
        for work in abandoned(data_folder() / "autosave")[:1]:
            name = f" ({work.path.name})" if work.path else ""
            text = f"linviz ended with unsaved work{name}, last kept on {work.saved_at:%Y-%m-%d at %H:%M}."
            offers: list[Offer] = [("Restore it", partial(self._recover, work)), ("Discard it", work.discard)]
            self._banners.post("recovery", text, offers)

    def _recover(self, work: Abandoned) -> None:
        def adopt(lesson: Lesson) -> None:
            self._autosaver.autosave.save(lesson, work.path, work.record.stamp)
            work.discard()

        def take(lesson: Lesson) -> None:
            if self.may_close():
                self._show(lesson, work.path, work.record.stamp)
                self._saved = SavedState(None)
                self._write(lesson, partial(adopt, lesson), self.offer_recovery, self.show_error)
            else:
                QTimer.singleShot(0, self, self.offer_recovery)

        self.loader.load("the autosaved work", work.load, take, self.show_error)

    def _save_to(self, path: Path) -> bool:
        self._replaceable.add(stamp_of(path))
        scene = self._session.unplayed(self._as_shown())
        if (work := ask_about_changes(self._window, self._session.work, scene, "What should be saved?")) is None:
            return False
        lesson = work.as_saved
        written: list[Stamp | None] = []
        saving = self._saving = lesson, path
        self._session.revise(Work.of(lesson, work.index))
        self._session.set_focus(clicked_on=None, played_to=None)

        def end() -> None:
            self._saving = None if self._saving is saving else self._saving
            self.refresh()

        def write() -> None:
            if stamp_of(path) not in self._replaceable:  # while this save waited for its turn
                raise Refusal(f"{path.name} has just been changed by another window or program.")
            save_lesson(lesson, path)
            written.append(stamp_of(path))
            self._replaceable.update(written)

        def done() -> None:
            self.path, self._stamp, self._saved = path, written[0], SavedState(lesson)
            self._preferences.remember_file(path)
            self._banners.withdraw("file")
            end()

        def refused(text: str) -> None:
            self.show_error(f"{text} Nothing was saved, and an older file there is unchanged.")
            end()

        self._write(lesson, write, done, refused)
        if self._saving:
            self._session.said.emit(f"Saving {path.name}…")
        return True

    def _write(self, lesson: Lesson, write: Callable[[], None], done: Done, refused: Refused) -> None:
        self._writer.write(write, done, refused)
        tables = {table for step in lesson.steps for table in tables_of(step.scene)}
        self._writer.report(wait=sum(len(table) * len(table.columns) for table in tables) <= QUICK_CELLS)

    def _finish_saving(self) -> bool:
        """Wait for a save in progress. False if it has failed."""
        if (saving := self._saving) is None:
            return True
        self._writer.report(wait=True)
        lesson, path = saving
        return path == self.path and not self._saved.differs_from(lesson)
