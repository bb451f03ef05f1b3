"""The objective with its value, further facts of the fit, and the prediction for typed inputs."""

import re

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.statistics.inference import Intervals, groups_caveat, intervals_for
from linviz.base.notices import Refusal
from linviz.base.numbers import interval, number
from linviz.base.text import displayed
from linviz.catalog.common import STANDARDIZE
from linviz.gui.panels.model.formula import Formula
from linviz.gui.session import Session
from linviz.gui.widgets import Label, Remark, column, heading, holder, row, set_shown, text_field, tip
from linviz.reading import parse_cell
from linviz.scene.formulas.columns import target_name
from linviz.scene.tables.table import Table
from linviz.views.registry import shown_views
from linviz.views.staging import KEPT_BACK
from linviz.views.view import Context

MOST_LINES = 4


class Readouts:
    """The panel places `minimized`, `predictor`, `scaling` and `facts`."""

    def __init__(self, session: Session) -> None:
        self.formula, self.objective = Formula(session), Remark("muted")
        self.objective.setAlignment(Qt.AlignmentFlag.AlignCenter)
        inset = QFrame()
        inset.setObjectName("inset")
        inset.setLayout(column(self.formula, self.objective, spacing=0, margins=(6, 4, 6, 6)))
        self.facts = Remark("muted")
        self.facts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.facts.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.inputs, self.prediction = text_field("Inputs to predict for"), Remark("strong")
        self.inputs.textChanged.connect(session.touch)
        self.predictor = holder(column(row(Label("Predict"), self.inputs, spacing=10), self.prediction))
        self.scaling = Label("Bars and paths differ: they show each coefficient × its term's SD.", "muted", wraps=True)
        self.minimized = holder(column(heading("Objective"), inset, spacing=4))

    def refresh(self, context: Context) -> None:
        features = context.scene.columns.features
        self.inputs.setPlaceholderText(displayed("Type " + "; ".join(features[:6]) + ("; …" if features[6:] else "")))
        self.inputs.setToolTip(tip("A value for each feature, separated by semicolons or spaces."))
        try:
            if context.hides_numbers:
                raise Refusal(KEPT_BACK)
            of_the_fit = (self._facts(context), self._prediction(context)) if context.shows_the_fit else ("", "")
            texts = self._objective(context), *of_the_fit
        except Refusal:  # the verdict's line and the plot say why
            texts = "", "", ""
        for widget, text in zip((self.objective, self.facts, self.prediction), texts, strict=True):
            widget.setText(text)
        shows_weights = any(view.name in ("coefficients", "path") for view in shown_views(context.scene))
        set_shown(self.scaling, shows_weights and context.request.settings[STANDARDIZE] and self.objective.text())

    def _objective(self, context: Context) -> str:
        result = fit(context.request)
        if result.loss is None:
            return ""
        if not context.shows_the_fit:
            return f"now {number(context.source.result().step.objective)}"
        is_exact = context.scene.task == "regression" and not result.scores["train"].error
        loss = 0 if is_exact else result.loss
        return f"loss {number(loss)}" + (f" + penalty {number(result.penalty)}" if context.model.penalty else "")

    def _facts(self, context: Context) -> str:
        result = fit(context.request)
        facts = [f"{name.replace('_', ' ')}: {number(value)}" for name, value in result.facts.items()]
        dates = [name for name in context.scene.columns.features if context.scene.data.table[name].kind == "date"]
        facts += [f"{name}: days since 1970-01-01" for name in dates[:MOST_LINES]]
        return "\n".join([*facts, *([f"scikit-learn: {result.equivalent}"] if result.equivalent else [])])

    def _prediction(self, context: Context) -> str:
        text, scene = self.inputs.text().strip(), context.scene
        if not text:
            return ""
        columns = [context.request.table[name] for name in scene.columns.features]
        cells = [text] if len(columns) == 1 else re.split(r"\s*;\s*" if ";" in text else r"[,\s]+", text)
        if len(cells) != len(columns):
            return f"Give {len(columns):,} values, not {len(cells):,}."
        try:
            typed = [one.holding(np.array([parse_cell(one, cell)])) for one, cell in zip(columns, cells, strict=True)]
            table = Table.of(typed)
            answer, intervals = predict_table(context.request, table), intervals_for(context.request, table)
        except Refusal as refusal:
            return str(refusal)
        if not answer.answered[0]:
            return displayed(f"No prediction. {answer.reasons.text(answer.reasons.values[0])}")
        if answer.labels:
            label, chance = answer.labels[int(answer.values[0])], ""
            if answer.probabilities is not None:
                chance = f", probability {answer.probabilities[0, fit(context.request).classes.index(label)]:.2f}"
            return f"{target_name(scene.columns) if scene.columns.target else 'cluster'} = {label}{chance}"
        name = plotted_name(scene.columns, scene.columns.target) if scene.columns.target else "coordinates"
        lines = [f"{name} = " + ", ".join(number(float(value), 4) for value in np.ravel(answer.values[0]))]
        return "\n".join([*lines, *(_interval_lines(intervals, groups_caveat(context.request)) if intervals else [])])


def _interval_lines(intervals: Intervals, caveat: str) -> list[str]:
    if intervals.reason:
        return [intervals.reason]
    kinds = ("confidence", intervals.confidence[0]), ("prediction", intervals.prediction[0])
    lines = [f"95% {kind}: " + interval(*ends).replace(" ", "\xa0") for kind, ends in kinds]
    return [*lines, caveat] if caveat else lines
