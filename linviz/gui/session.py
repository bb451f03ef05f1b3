"""The current scene with its undo, and what stays outside both: tool, selection, hover and playback."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from msgspec.structs import replace as replace_part
from PySide6.QtCore import QObject, Signal

from linviz.analysis.fitting.fit import fit
from linviz.analysis.text.markdown import click_count
from linviz.base.notices import Refusal
from linviz.catalog import resolve
from linviz.catalog.model import Task
from linviz.catalog.parameters import Value
from linviz.controls.slides import Slide, staged
from linviz.gui.theme import Theme
from linviz.jobs.job import CACHE, Job, Outcome
from linviz.jobs.requests import FitRequest
from linviz.scene.history import History, Work
from linviz.scene.lessons import before_action
from linviz.scene.scene import Lesson, Scene
from linviz.scene.sources import switch_task
from linviz.scene.tables.table import TRAIN
from linviz.views.view import Context, Hover, subject_of

Tool: TypeAlias = Literal["add", "brush", "select", "erase"]
Edit: TypeAlias = Callable[[Scene], Scene]


@dataclass(frozen=True)
class Focus:
    """The interaction state, which is neither saved nor undone."""

    tool: Tool = "add"
    class_slot: int = 0
    row_set: int = TRAIN
    selection: frozenset[int] = frozenset()
    handle: int | None = None
    """The index of the data plot's handle that the keys move."""
    step: int | None = None
    is_playing: bool = False
    is_presenting: bool = False
    is_choosing_target: bool = False
    clicked_on: Scene | None = None
    """The scene as it was at the click that plays a lesson's step, or None before that."""
    page_clicks: int = 0
    """How many clicks of the step's page have been made."""
    played_to: Scene | None = None
    """The scene that the step's action has produced so far."""
    has_ended: bool = False
    """Whether the card after a lesson's last step shows."""
    is_editing: bool = False
    """Whether the lesson editor is open."""
    jumped_from: Scene | None = None
    """The scene before a jump, for as long as its ghost shows."""
    gliding: Scene | None = None
    """The intermediate scene that is drawn while a jump is animated."""


class Session(QObject):
    changed = Signal()
    said = Signal(str)
    """A sentence for the user, such as why an edit was refused."""
    navigated = Signal()
    """Another step or file is shown, so the plots should reset their ranges."""
    rearranged = Signal()
    """Controls were added or removed."""
    jumped = Signal(object)
    """A click has changed a setting abruptly. The argument is the scene before."""
    visited = Signal(object, object)
    """The user has switched tasks: `as_saved` before and after."""

    def __init__(self, work: Work, theme: Theme) -> None:
        super().__init__()
        self.history = History()
        self.work = work
        self.focus = Focus(tool=_first_tool(work.scene))
        self.hover: Hover | None = None
        self.theme = theme
        self.touches = 0
        self._gesture_from: Work | None = None
        self.is_moving_points = False
        self._topic: object = None
        self._first_fit = FitRequest.of(work.scene)
        self._held: dict[str, Value] = {}

    @property
    def scene(self) -> Scene:
        return self.work.scene

    @property
    def is_in_gesture(self) -> bool:
        return self._gesture_from is not None or self.focus.gliding is not None

    @property
    def context(self) -> Context:
        focus = self.focus
        scene = focus.gliding or self.scene
        request = FitRequest.of(scene)
        if self._held:
            request = replace_part(request, settings=resolve(request.settings.updated(self._held)))
        context = Context(scene, request, self.hover, focus.selection, focus.step, in_gesture=self.is_in_gesture)
        began = self._gesture_from.scene if self._gesture_from else focus.gliding and focus.jumped_from
        context = context._replace(before_gesture=FitRequest.of(began) if began else None, first_fit=self._first_fit)
        context = context._replace(handle=None if focus.selection else focus.handle)
        context = staged(self.work.step, context, focus.clicked_on)
        if focus.jumped_from and context.start is None and not context.hidden:
            return context._replace(start=Context.of(focus.jumped_from))
        return context

    @property
    def slide(self) -> Slide:
        return Slide(self.work.step, self.context)

    @property
    def has_lines_ahead(self) -> bool:
        """Whether a part of the step's page still waits for a click."""
        return self.focus.page_clicks < click_count(self.work.step.page)

    def unplayed(self, scene: Scene) -> Scene:
        """The scene with the step's action undone."""
        start, end = self.focus.clicked_on, self.focus.played_to
        return before_action(scene, start, end) if start and end else scene

    @property
    def as_saved(self) -> Lesson:
        """The lesson as it would be saved, which excludes the effect of playing a step's action."""
        return replace(self.work, scene=self.unplayed(self.scene)).as_saved

    def visit(self, task: Task) -> None:
        before = self.as_saved
        self.edit(lambda scene: switch_task(scene, task))
        self.visited.emit(before, self.as_saved)

    def edit(self, edit: Edit, topic: object = None) -> None:
        if not self.work.step.plots:  # a key must not change a scene that is out of sight
            return
        try:
            self.revise(replace(self.work, scene=edit(self.scene)), topic)
        except Refusal as refusal:
            self.said.emit(str(refusal))
            self.touch()  # the control that asked for it must show the scene again

    def edit_selection(self, edit: Callable[[Scene, frozenset[int]], Scene]) -> None:
        self.edit(lambda scene: edit(scene, self.focus.selection))

    def jump(self, edit: Edit) -> None:
        """Apply an edit, and animate the transition to its result."""
        before = self.scene
        self.edit(edit)
        if self.scene is not before:
            self.jumped.emit(before)

    def revise(self, work: Work, topic: object = None) -> None:
        """Successive revisions on one topic, such as the letters of a title, make one step of undo."""
        if work != self.work:
            if work.index != self.work.index or subject_of(work.scene) != subject_of(self.scene):
                self.end_gesture()  # what was being dragged is gone
            if self._gesture_from is None and (topic is None or topic != self._topic):
                self.history.record(self.work, work)
            self._show(work)
            self._topic = topic

    def start_over(self, work: Work, *, can_be_undone: bool = False) -> None:
        self.end_gesture()
        if not can_be_undone:
            self.history = History()
        elif work != self.work:
            self.history.record(self.work, work)
        self.focus = Focus(_first_tool(work.scene), is_presenting=self.focus.is_presenting)
        self._show(work)
        self._first_fit = FitRequest.of(work.scene)
        self.navigated.emit()

    def begin_gesture(self, *, moves_points: bool = False) -> None:
        """Group all edits into one undo step until `end_gesture`. Moving points freezes an automatic setting."""
        self.end_gesture()
        self._gesture_from, self.is_moving_points, request = self.work, moves_points, self.context.request
        knob, known = request.model.knob, CACHE.get(Job(fit, (request,)))
        if moves_points and knob and request.settings[knob] is None and isinstance(known, Outcome) and known.result:
            self._held = {knob.name: fit(request).solution.settings[knob]}

    def end_gesture(self) -> None:
        before, self._gesture_from, self._held, self.is_moving_points = self._gesture_from, None, {}, False
        if before is not None:
            if before != self.work:
                self.history.record(before, self.work)
            self.touch()

    def undo(self) -> None:
        self.end_gesture()
        self._show(self.history.undo(self.work))

    def redo(self) -> None:
        self.end_gesture()
        self._show(self.history.redo(self.work))

    def touch(self) -> None:
        """Request a refresh although the scene has not changed."""
        self.touches += 1
        self.changed.emit()

    def set_focus(self, **changes: Any) -> None:
        focus = replace(self.focus, **changes)
        if focus != self.focus:
            self.focus = focus
            self.changed.emit()

    def set_hover(self, hover: Hover | None) -> None:
        if hover != self.hover:
            self.hover = hover
            self.changed.emit()

    def _show(self, work: Work) -> None:
        if self.focus.jumped_from or self.focus.has_ended:
            self.focus = replace(self.focus, jumped_from=None, gliding=None, has_ended=False)
        is_same_step = work.index == self.work.index
        if not is_same_step:
            self.focus = replace(self.focus, clicked_on=None, played_to=None, page_clicks=0)
        before, scene, self.work, self._topic = self.scene, work.scene, work, None
        if not is_same_step or (subject_of(scene), scene.settings.model) != (subject_of(before), before.settings.model):
            self._first_fit = FitRequest.of(scene)
        if subject_of(scene) != subject_of(before) or scene.data.recipe != before.data.recipe:
            self.focus, self.hover = replace(self.focus, selection=frozenset()), None
        if scene.display.test_revealed != before.display.test_revealed:
            self.hover = None  # it may be on a row that is now hidden
        if (scene.data.title, scene.data.recipe is None) != (before.data.title, before.data.recipe is None):
            tool = self.focus.tool if scene.data.recipe and before.data.recipe else _first_tool(scene)
            self.focus = replace(self.focus, tool=tool, class_slot=0, row_set=TRAIN)
        if scene.settings.model != before.settings.model or subject_of(scene) != subject_of(before):
            self.focus = replace(self.focus, step=None, is_playing=False)
        if self.focus.selection and scene.data.table.ids is not before.data.table.ids:
            ids = scene.data.table.ids.values[scene.data.table.rows_with(self.focus.selection)]
            self.focus = replace(self.focus, selection=frozenset(ids.astype(int).tolist()))
        self.changed.emit()


def _first_tool(scene: Scene) -> Tool:
    """An opened table starts with Select, so that a stray click cannot add a row."""
    return "add" if scene.data.recipe else "select"
