"""The fields of one step of a lesson."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from linviz.controls.actions import ACTION_TITLES
from linviz.controls.control import all_controls
from linviz.gui.presenting.action_field import ActionField
from linviz.gui.session import Session
from linviz.gui.widgets import add_checkable, button, check_box, column, heading, holder, row, text_field, tip
from linviz.scene.scene import Secret

TEXTS = {
    "caption": ("Caption", "Caption or question. $x^2$ is a formula"),
    "answer": ("Answer", "Second caption, from the click on"),
    "notes": ("Speaker notes", "Speaker notes, for a second screen"),
}
HIDEABLE: dict[Secret, tuple[str, str]] = {
    "fit": ("Fit", "Only the rows and the pinned fits show until the click."),
    "best": ("★ Best", "The star of the best value."),
    "numbers": ("Numbers", "The errors, and the numbers in the plots."),
}
SWITCHES = {
    "ghost": ("Ghost of the start", "What the action moves stays behind, faint."),
    "objective": ("Objective", "The formula at the foot of the slide, if there are at most two knobs."),
    "errors": ("Errors", "The error on each set, at the foot of the slide."),
    "verdict": (
        "Verdict",
        "Whether the fit overfits, and on the slide its cross-validated error. A question hides it.",
    ),
}


class StepForm:
    """The form has two columns, `words` and `staging`. It calls `change` with each edited field."""

    def __init__(self, session: Session, change: Callable[..., None]) -> None:
        self._session, self._change = session, change
        self.title = text_field("Step title", "The step's title")
        self.title.textEdited.connect(lambda text: change(title=text))
        self.texts = {field: self._text_box(field, *words) for field, words in TEXTS.items()}
        self.secrets = {secret: check_box(text, self._update_hidden, help) for secret, (text, help) in HIDEABLE.items()}
        self.switches = {
            field: check_box(text, partial(self._switch, field), help) for field, (text, help) in SWITCHES.items()
        }
        self.action = ActionField((None, *ACTION_TITLES))
        self.action.changed.connect(lambda action: change(action=action))
        self.knobs, self._menu = button("Knobs ▾", help="Those that stay on the slide."), QMenu()
        self.knobs.setMenu(self._menu)
        self._menu.aboutToShow.connect(self._list_knobs)
        self.words = holder(column(self.title, *self.texts.values(), spacing=4))
        hidden = heading("Hidden until the click"), row(*self.secrets.values(), None)
        played = heading("The click plays"), self.action, self.switches["ghost"]
        foot = row(self.knobs, *(self.switches[field] for field in ("objective", "errors", "verdict")))
        self.staging = holder(column(*hidden, *played, None, foot, spacing=4))

    def refresh(self) -> None:
        step = self._session.work.step
        if self.title.text() != step.title:
            self.title.setText(step.title)
        for field, box in self.texts.items():
            if box.toPlainText() != getattr(step, field):
                box.blockSignals(True)
                box.setPlainText(getattr(step, field))
                box.blockSignals(False)
        for secret, tick in self.secrets.items():
            tick.setChecked(secret in step.hide)
        for field, tick in self.switches.items():
            tick.setChecked(getattr(step, field))
        self.switches["ghost"].setEnabled(step.action is not None)
        self.action.show_action(step.scene, step.action)

    def _text_box(self, field: str, name: str, hint: str) -> QPlainTextEdit:
        box = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
        box.setAccessibleName(name)
        box.setToolTip(tip(hint))
        box.setMinimumHeight(44)
        # With two scroll bars that come as needed, Qt can show and hide them without end.
        box.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        box.document().setDocumentMargin(1)
        box.textChanged.connect(lambda: self._change(**{field: box.toPlainText()}))
        return box

    def _update_hidden(self, _: bool) -> None:
        self._change(hide=tuple(secret for secret, tick in self.secrets.items() if tick.isChecked()))

    def _switch(self, field: str, is_on: bool) -> None:
        self._change(**{field: is_on})

    def _list_knobs(self) -> None:
        slide = self._session.slide
        shown, controls = {knob.parameter.name for knob in slide.knobs}, all_controls(slide.context.scene)
        self._menu.clear()
        for name, control in controls.items():
            knobs = tuple(one for one in controls if one in shown ^ {name})
            add_checkable(self._menu, control.parameter.label, partial(self._change, knobs=knobs), name in shown)
