"""New, open and save, and the work that was never saved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from linviz.core.text import displayed
from linviz.files.autosave import Abandoned, Autosave, abandoned
from linviz.files.library import bundled_lesson, example_scene
from linviz.files.scenes import SUFFIX, load_lesson, save_lesson
from linviz.gui.documents.loading import Loader
from linviz.gui.documents.writing import Done, Refused, Writer
from linviz.gui.messages import Answer, Banners, Offer, question
from linviz.gui.preferences import Preferences, data_folder
from linviz.gui.presenting.settling import settled
from linviz.gui.session import Session
from linviz.scene.history import Work, tables_of
from linviz.scene.lessons import add_step
from linviz.scene.scene import Lesson, Scene
from linviz.scene.sources import open_example, open_table, opening_scene
from linviz.views.checks import check_views

AUTOSAVE_AFTER_MS = 700
QUICK_CELLS = 200_000
"""A scene with no more is written in a few milliseconds, so the window waits for it."""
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
        self.data_file: Path | None = None
        """The table that was last opened, which no export may replace."""
        self.loader = Loader(banners)
        self._window, self._session, self._banners, self._preferences = window, session, banners, preferences
        self._as_shown = as_shown
        self._saved: Lesson | None = session.work.as_saved
        self._autosaved: Lesson | None = None
        self._saving: tuple[Lesson, Path] | None = None
        """The latest save, until it has ended. Only then does the work count as saved."""
        self._autosave, self._writer = Autosave(data_folder() / "autosave"), Writer()
        self._clock = QTimer(self, singleShot=True, interval=AUTOSAVE_AFTER_MS)
        self._clock.timeout.connect(self._keep)

    @property
    def is_modified(self) -> bool:
        return self._session.work.as_saved != self._saved

    @property
    def _unsettled(self) -> Scene | None:
        """The scene on screen, if the editor is open and has yet to be told what becomes of it."""
        work = self._session.work
        if not (work.lesson and self._session.focus.is_editing):
            return None
        scene = self._session.unplayed(self._as_shown())
        return None if scene == work.lesson.steps[work.index].scene else scene

    @property
    def _unsaved(self) -> Lesson | None:
        """What the autosave holds. An unsettled scene may be meant for the next step, so it replaces none."""
        if scene := self._unsettled:
            return add_step(self._session.work, scene).lesson
        return self._session.work.as_saved if self.is_modified else None

    def refresh(self) -> None:
        work = self._session.work
        name = self.path.name if self.path else (work.lesson and work.lesson.title) or work.scene.data.title
        title = displayed(f"{name} • – linviz" if self.is_modified else f"{name} – linviz")
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
        # Not restarted, so that steady work is kept too.
        if not self._clock.isActive() and self._unsaved != self._autosaved:
            self._clock.start()

    def complain(self, text: str) -> None:
        self._banners.post("file", text)

    def new(self) -> None:
        if self.may_replace():
            self.show(Work(opening_scene(self._session.scene.task)).as_saved)

    def open_lesson(self, name: str) -> None:
        if self.may_replace():
            self.show(bundled_lesson(name))

    def open_example(self, name: str) -> None:
        self._show_data(open_example(self._session.scene, example_scene(name)))

    def open_scene(self, path: Path) -> None:
        def take(lesson: Lesson) -> None:
            if self.may_replace():
                self.show(lesson, path)
                self._preferences.remember_file(path)

        self.loader.load(path.name, lambda: check_views(load_lesson(path), path.name), take, self.complain)

    def show(self, lesson: Lesson, path: Path | None = None) -> None:
        self._finish_saving()
        self.path, self._saved = path, lesson
        self._banners.withdraw("file")
        self._session.start_over(Work.of(lesson))

    def show_table(self, opened: Scene, *, is_target_guessed: bool = True) -> bool:
        """False if the user would rather keep what is open."""
        is_shown = self._show_data(open_table(self._session.scene, opened))
        if is_shown:
            self._session.set_focus(is_choosing_target=is_target_guessed)
        return is_shown

    def _show_data(self, scene: Scene) -> bool:
        """The drawn points stay, and undo leads back. The table is no longer the scene file's, so Save asks anew."""
        data = self._session.scene.data
        if not self._finish_saving() or (not data.recipe and data.original is not None and not self.may_replace()):
            return False
        work, was_modified = self._session.work, self.is_modified
        self._banners.withdraw("file")
        self._session.revise(replace(work, scene=scene))
        self._session.set_focus(tool="select")
        if work.lesson is None:
            self.path, self._saved = None, self._saved if was_modified else self._session.work.as_saved
        return True

    def save(self) -> bool:
        """Whether it has begun."""
        path = self._saving[1] if self._saving else self.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        name = self.path.stem if self.path else "lesson" if self._session.work.lesson else "scene"
        path = self._preferences.ask_where_to_save(self._window, "Save", name + SUFFIX, SCENE_FILTER)
        return path is not None and self._save_to(path)

    def may_replace(self) -> bool:
        """A turned knob alone is not worth a question."""
        if not self._finish_saving():
            return False
        work = self._session.work
        drawn = (data for one in (work.scene, *work.scene.parked) for data in (one.data, one.drawn) if data)
        is_rewritten = work.lesson is not None and work.lesson != self._saved
        is_annotated = work.lesson is None and work.scene.display.annotations
        is_own = self.path or is_rewritten or is_annotated or self._unsettled or self._saved is None
        is_scribble = work.lesson is not None and not is_own
        return is_scribble or not (is_own or any(data.original is not None for data in drawn)) or self.may_close()

    def may_close(self) -> bool:
        if not self._finish_saving():
            return False
        if not (self.is_modified or self._unsettled):
            return True
        text = f"Save your changes to {self.path.name} first?" if self.path else "Save your changes first?"
        with question(self._window, text, Answer.Save | Answer.Discard | Answer.Cancel) as box:
            answer = box.exec()
        if answer == Answer.Save:
            return self.save() and self._finish_saving() and not self.is_modified
        return answer == Answer.Discard

    def close(self) -> None:
        self.loader.cancel()
        self._clock.stop()
        self._writer.close()
        self._autosave.discard()

    def offer_recovery(self) -> None:
        for work in abandoned(data_folder() / "autosave")[:1]:
            name = f" ({work.path.name})" if work.path else ""
            text = f"linviz ended with unsaved work{name}, last kept on {work.saved_at:%Y-%m-%d at %H:%M}."
            offers: list[Offer] = [("Restore it", partial(self._recover, work)), ("Discard it", work.discard)]
            self._banners.post("recovery", text, offers)

    def _recover(self, work: Abandoned) -> None:
        def adopt(lesson: Lesson) -> None:
            self._autosave.save(lesson, work.path)
            work.discard()

        def take(lesson: Lesson) -> None:
            if self.may_replace():
                self.show(lesson, work.path)
                self._saved = None
                self._write(lesson, partial(adopt, lesson), self.offer_recovery, self.complain)
            else:
                QTimer.singleShot(0, self, self.offer_recovery)

        self.loader.load("the autosaved work", work.load, take, self.complain)

    def _save_to(self, path: Path) -> bool:
        scene = self._session.unplayed(self._as_shown())
        if (work := settled(self._window, self._session.work, scene, "What should be saved?")) is None:
            return False
        lesson = work.as_saved
        saving = self._saving = lesson, path
        self._session.revise(Work.of(lesson, work.index))
        self._session.set_focus(clicked_on=None, played_to=None)

        def end() -> None:
            self._saving = None if self._saving is saving else self._saving
            self.refresh()

        def done() -> None:
            self.path, self._saved = path, lesson
            self._preferences.remember_file(path)
            self._banners.withdraw("file")
            end()

        def refused(text: str) -> None:
            self.complain(f"{text} Nothing was saved, and an older file there is unchanged.")
            end()

        self._write(lesson, partial(save_lesson, lesson, path), done, refused)
        if self._saving:
            self._session.said.emit(f"Saving {path.name}…")
        return True

    def _write(self, lesson: Lesson, write: Callable[[], None], done: Done, refused: Refused) -> None:
        self._writer.write(write, done, refused)
        tables = {table for step in lesson.steps for table in tables_of(step.scene)}
        self._writer.report(wait=sum(len(table) * len(table.columns) for table in tables) <= QUICK_CELLS)

    def _finish_saving(self) -> bool:
        """Before the work is replaced or closed. False if a save was under way and has failed."""
        if (saving := self._saving) is None:
            return True
        self._writer.report(wait=True)
        return (self._saved, self.path) == saving

    def _keep(self) -> None:
        lesson, path = self._unsaved, self.path
        self._autosaved = lesson

        def write() -> None:
            if lesson is self._autosaved:  # else a newer one is waiting behind this
                self._autosave.discard() if lesson is None else self._autosave.save(lesson, path)

        self._writer.write(write, lambda: None, partial(self._banners.post, "autosave"))
