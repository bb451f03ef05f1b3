"""The right panel: the model, how good it is, its settings, and the numbers of its fit."""

from msgspec.structs import replace
from PySide6.QtCore import Qt

from linviz.analysis.evaluation.validation import tunable_with
from linviz.catalog import all_models
from linviz.catalog.common import INTERCEPT
from linviz.controls.actions import take_best
from linviz.controls.control import model_controls
from linviz.controls.folding import changes, is_in_sight
from linviz.gui.engine import SPARE_SECONDS, Engine, RefreshTask
from linviz.gui.panels.card import PADDING, Card
from linviz.gui.panels.controls import ControlList
from linviz.gui.panels.fading import Fader
from linviz.gui.panels.fold import Fold
from linviz.gui.panels.model.equation import FoldedEquation
from linviz.gui.panels.model.errors import ErrorBars, VerdictLine, held_out_seconds
from linviz.gui.panels.model.named_models import NamedModels
from linviz.gui.panels.model.readouts import Readouts
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Label, button, check_box, column, heading, holder, set_shown, tip
from linviz.scene.edits import choose_model, is_textbook, set_textbook
from linviz.views.parts.tuning import swept
from linviz.views.view import Context

LOW_PANEL = 500
"""A panel shorter than this many pixels hides its heading."""


class ModelPanel(Card):
    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__(session)
        self.model, self.summary = Choice("Model"), Label(role="muted", wraps=True)
        self.model.picked.connect(lambda name: session.edit(lambda scene: choose_model(scene, name)))
        self.knob, self.in_sight, self.settings = (ControlList(session) for _ in range(3))
        self.best = button("", lambda: engine.when_ready(lambda: session.jump(take_best)))
        self.best.setToolTip(tip("Take the value with the lowest held-out error. The test rows have no say."))
        self.unplace = button(
            "Back to the automatic start",
            lambda: session.edit(lambda scene: replace(scene, start=())),
            "Forget where you have placed the line or the centers.",
            "link",
        )
        help = "Raw columns and a penalized intercept, as in lectures."
        self.textbook = check_box("Textbook form", lambda on: session.edit(lambda scene: set_textbook(scene, on)), help)
        self.textbook.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.verdict, self.errors, self.named = VerdictLine(session), ErrorBars(session), NamedModels(session)
        self.readouts, self.equation = Readouts(session), FoldedEquation(session)
        texts = self.readouts
        self._fader = Fader(self, texts.objective, self.equation.text, texts.prediction, texts.facts)
        folded = column(self.settings, self.textbook, texts.predictor, texts.scaling, texts.facts, spacing=7)
        self.more = Fold(
            session, "More about the model", "Further settings, and a prediction for typed inputs.", folded
        )
        self._title = heading("Model")
        head = column(self._title, self.model, self.verdict, self.errors, spacing=5, margins=(PADDING, 4, PADDING, 0))
        # Whatever changes its size with the fit comes after the controls, so that it never moves them.
        controls = self.knob, self.best, self.in_sight, self.unplace, self.more
        self.fill(
            column(*controls, self.equation, texts.minimized, self.summary, spacing=6),
            folded=self.more.body,
            spare=(texts.minimized, self.summary),
            head=holder(head),
            foot=holder(column(self.named)),
        )

    @property
    def parts(self) -> list[RefreshTask]:
        return [
            RefreshTask(self._refresh_controls),
            RefreshTask(self._refresh_numbers),
            *(RefreshTask(one.refresh, held_out_seconds(self._session)) for one in (self.errors, self.verdict)),
            RefreshTask(self.named.refresh, SPARE_SECONDS),
            RefreshTask(self.readouts.formula.refresh),
        ]

    def _refresh_controls(self, context: Context) -> None:
        scene, model = context.scene, context.model
        self.model.offer([(one.name, one.title) for one in all_models().values() if one.task == model.task], model.name)
        set_shown(self._title, self.height() >= LOW_PANEL)
        self.summary.setText(model.summary)
        self.model.setToolTip(tip(model.summary))
        controls = model_controls(scene)
        knob = [one for one in controls if model.knob and one.parameter.name == model.knob.name]
        in_sight = [one for one in controls if is_in_sight(scene, one) and one not in knob]
        folded = [one for one in controls if not is_in_sight(scene, one)]
        for widgets, own in ((self.knob, knob), (self.in_sight, in_sight), (self.settings, folded)):
            widgets.show_controls(own, context)
            set_shown(widgets, own)
        self.more.show_changes(changes(folded))
        set_shown(self.textbook, any(one.parameter.name == INTERCEPT.name for one in folded))
        self.textbook.setChecked(is_textbook(scene))
        if tunable_with(model, scene.columns):
            self.best.setText(f"★ Best {swept(scene).short}")
        set_shown(self.best, tunable_with(model, scene.columns))
        set_shown(self.unplace, scene.start)

    def _refresh_numbers(self, context: Context) -> None:
        with self._fader.refreshing():
            # With room for a scroll bar, so that the text is the same with one and without.
            bar = self.scroller.verticalScrollBar().sizeHint().width()
            self.equation.refresh(context, self.width() - 2 * (PADDING + 1) - bar)
            self.readouts.refresh(context)
