"""Moves through a lesson. Page Down plays a step's action before it moves on, so a clicker alone runs the show."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from linviz.base.notices import Refusal
from linviz.controls.actions import RESAMPLES, acted, with_hand_placed_start
from linviz.controls.slides import has_click, opening
from linviz.gui.engine import Engine
from linviz.gui.presenting.changed_scene import ask_about_changes
from linviz.gui.session import Session
from linviz.gui.stage.stage import Stage
from linviz.scene.lessons import add_step, go_to
from linviz.scene.scene import Action, Scene

FRAMES = {"sweep": (100, 40), "resample": (RESAMPLES, 550)}
"""Each animated action's number of frames, and the milliseconds between them."""


class LessonNavigator(QObject):
    def __init__(self, session: Session, engine: Engine, stage: Stage) -> None:
        super().__init__()
        self._session, self._engine, self._stage = session, engine, stage
        self._running: tuple[Scene, Action] | None = None
        self._frame, self._shown = 0, session.scene
        self._clock = QTimer(self, singleShot=True)
        self._clock.timeout.connect(lambda: engine.when_ready(self._advance))
        session.navigated.connect(self._reset)
        self._reset()

    @property
    def has_click_ahead(self) -> bool:
        session = self._session
        return session.has_lines_ahead or (session.focus.clicked_on is None and has_click(session.work.step))

    @property
    def is_drawn(self) -> bool:
        return all(plot.content.is_complete for canvas in self._stage.canvases for plot in canvas.plots)

    def forward(self) -> None:
        """While an action plays, this skips to its end."""
        session, work = self._session, self._session.work
        if self._running:
            self._frame = 10**6
            self._clock.stop()
            self._engine.when_ready(self._advance)
        elif session.focus.is_playing:
            session.set_focus(is_playing=False, step=None)
        elif session.has_lines_ahead:
            session.set_focus(page_clicks=session.focus.page_clicks + 1)
        elif self.has_click_ahead:
            session.set_focus(clicked_on=work.scene)
            if work.step.action:
                self._play(work.step.action)
        elif work.lesson and work.index + 1 < len(work.lesson.steps):
            self.turn_to(work.index + 1)
        elif work.lesson:
            session.set_focus(has_ended=True)
        else:
            session.said.emit("This scene is not part of a lesson.")

    def back(self) -> None:
        """In the middle of a page, this takes back a line."""
        focus = self._session.focus
        if focus.has_ended:
            self._session.set_focus(has_ended=False)
        elif focus.page_clicks and focus.clicked_on is None:
            self._session.set_focus(page_clicks=focus.page_clicks - 1)
        else:
            self.turn_to(self._session.work.index - 1)

    def restore(self) -> None:
        self.go_to(self._session.work.index)

    def rewind(self) -> None:
        """Undo the step's action, but keep the user's other changes."""
        self._stop()
        self._session.edit(self._session.unplayed)
        self._reset()

    def scene_to_store(self) -> Scene:
        """The scene with the plots' zooms, and with the step's action undone."""
        return self._session.unplayed(self._stage.scene_as_shown())

    def add_step(self) -> None:
        self._session.revise(add_step(self._session.work, self._stage.scene_as_shown()))
        self.rewind()

    def may_leave(self) -> bool:
        """In the editor, ask what to do with unstored changes to the step. False if the user cancels."""
        work = self._session.work
        if not (self._session.focus.is_editing and work.lesson) or self._session.focus.is_presenting:
            return True
        self._stop()
        if (kept := ask_about_changes(self._stage, work, self.scene_to_store(), "What should be kept?")) is not None:
            self._session.revise(kept)
            self.restore()
        self._session.touch()
        return kept is not None

    def turn_to(self, index: int) -> None:
        left, count = self._session.work.index, len(self._session.work.as_saved.steps)
        if self.may_leave():
            added = len(self._session.work.as_saved.steps) - count
            self.go_to(index + added if index > left else index)

    def go_to(self, index: int) -> None:
        self._reset()
        self._session.revise(go_to(self._session.work, index))
        self._session.set_focus(step=None, is_playing=False, selection=frozenset(), handle=None)
        self._session.navigated.emit()
        self._session.touch()

    def _play(self, action: Action) -> None:
        if action.kind == "solve":
            self._session.set_focus(step=None)
            self._engine.when_ready(partial(self._prepare_solver, action))
            self._stage.player.toggle()
        else:
            self._session.begin_gesture()
            self._running, self._frame, self._shown = (self._session.scene, action), 0, self._session.scene
            self._engine.when_ready(self._advance)
        self._session.touch()

    def _prepare_solver(self, action: Action) -> None:
        ready = with_hand_placed_start(acted(self._session.scene, action))
        self._session.edit(lambda _: ready)
        self._session.set_focus(played_to=ready)

    def _advance(self) -> None:
        if self._running is None or self._session.scene is not self._shown:  # the user has taken over
            return self._stop()
        scene, action = self._running
        count, pause = FRAMES.get(action.kind, (1, 0))
        try:
            next_scene = acted(scene, action, min((self._frame + 1) / count, 1))
        except Refusal:
            self._stop()
            raise
        self._session.edit(lambda _: next_scene)
        self._session.set_focus(played_to=next_scene)
        self._frame, self._shown = self._frame + 1, self._session.scene
        self._clock.start(pause) if self._frame < count else self._stop()

    def _stop(self) -> None:
        if self._running:
            self._running = None
            self._clock.stop()
            self._session.end_gesture()

    def _reset(self) -> None:
        self._stop()
        work = self._session.work
        self._session.set_focus(has_ended=False)
        self._session.set_focus(
            clicked_on=None, page_clicks=0, played_to=None, is_playing=False, step=opening(work.step, work.scene).step
        )
