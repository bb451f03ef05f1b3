"""Plays the solver's steps."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy

from linviz.analysis.fitting.playback import step_caption, step_count
from linviz.base.notices import Refusal
from linviz.controls.actions import with_hand_placed_start, with_steps
from linviz.gui.engine import Engine
from linviz.gui.panels.data.targets import is_gallery_open
from linviz.gui.session import Session
from linviz.gui.widgets import Label, Slider, icon_button, row, set_shown
from linviz.views.registry import shown_views
from linviz.views.view import Context

RUN_MS = 7000
"""Playback lasts about this long, with each step's duration kept within `STEP_MS`."""
STEP_MS = (20, 700)


class SolverPlayer(QFrame):
    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._engine = session, engine
        self._clock = QTimer(self, singleShot=True)
        self._clock.timeout.connect(lambda: engine.when_ready(self._advance))
        self.play = icon_button("▶", "Play or pause", self.toggle, "Play or pause the solver. Key: Space")
        self.back = icon_button("◁", "Step back", lambda: self.step(-1), "One step back. Key: Shift+N")
        self.on = icon_button("▷", "Step on", lambda: self.step(1), "One step on. Key: N")
        self.slider, self.caption = Slider("Solver step"), Label(wraps=True)
        self.slider.valueChanged.connect(lambda step: self._go_to(step, self.slider.maximum() + 1, play=False))
        self.slider.sliderReleased.connect(session.touch)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        box = row(Label("Solver", "strong"), self.play, self.back, self.on, self.slider, self.caption, spacing=6)
        box.setContentsMargins(11, 3, 11, 3)
        box.setStretchFactor(self.slider, 1)
        box.setStretchFactor(self.caption, 3)
        self.setLayout(box)

    def toggle(self) -> None:
        if self._session.focus.is_playing:
            self._session.set_focus(is_playing=False)
        else:
            self._move(lambda step, _: step or 0, play=True)

    def step(self, by: int) -> None:
        """Move by `by` steps. Stepping forward from the finished fit wraps to the start."""
        self._move(lambda step, count: (0 if by > 0 else count - 2) if step is None else step + by, play=False)

    def refresh(self, context: Context) -> None:
        focus, is_iterative = self._session.focus, context.model.is_iterative(context.request.settings)
        is_watched = self.slider.isSliderDown() or any(view.name == "solver" for view in shown_views(context.scene))
        has_room = not (focus.is_presenting or is_gallery_open(self._session))
        action = self._session.work.step.action
        is_played = action and action.kind == "solve"  # it stays for the whole step, or the plots would move
        set_shown(self, is_watched or is_played or (is_iterative and has_room) or focus.step is not None)
        self.play.setText("❚❚" if focus.is_playing else "▶")
        if focus.step is None and not is_watched:
            # Recording every run, though nobody watches it, would double the cost of each fit.
            self.slider.setEnabled(False)
            self.slider.show_position(0, 1, 1)
            self.caption.setText("Press Space to watch it work")
            return
        try:
            last = step_count(context.request) - 1
        except Refusal:
            self.caption.setText("")
            return
        step = last if focus.step is None else min(focus.step, last)
        self.slider.setEnabled(True)
        self.slider.show_position(0, last, step)
        self.caption.setText("" if context.hides_numbers else step_caption(context.request, step))
        if focus.is_playing and not self._clock.isActive():
            self._clock.start(min(max(RUN_MS // max(last, 1), STEP_MS[0]), STEP_MS[1]))

    def _move(self, to: Callable[[int | None, int], int], *, play: bool) -> None:
        def move() -> None:
            steppable = with_steps(self._session.scene)
            if steppable is not self._session.scene:
                self._session.edit(lambda _: steppable)
                self._session.said.emit("The exact solver takes one step, so the solver is now gradient descent.")
            self._session.edit(with_hand_placed_start)
            count = step_count(self._session.context.request)
            self._go_to(to(self._session.focus.step, count), count, play=play)

        self._engine.when_ready(move)

    def _advance(self) -> None:
        focus = self._session.focus
        if focus.is_playing:
            self._go_to((focus.step or 0) + 1, step_count(self._session.context.request), play=True)

    def _go_to(self, step: int, count: int, *, play: bool) -> None:
        """Show a step. Reaching the last one ends playback."""
        is_over = step >= count - 1
        self._session.set_focus(step=None if is_over else max(step, 0), is_playing=play and not is_over)
