"""The objective with its value, the fitted equation, and the prediction for typed inputs."""

import re
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.statistics.intervals import Intervals, intervals_for
from linviz.analysis.text.numbers import interval, number
from linviz.analysis.weights.equation import equation
from linviz.catalog.common import STANDARDIZE
from linviz.core.notices import Refusal
from linviz.core.text import displayed
from linviz.files.reading import parse_cell
from linviz.gui.panels.card import PADDING
from linviz.gui.panels.formula import Formula
from linviz.gui.session import Session
from linviz.gui.widgets import column, heading, holder, label, row, set_shown, tip
from linviz.scene.formulas.columns import target_name
from linviz.scene.sources import is_supervised
from linviz.scene.table import Table
from linviz.views.registry import shown_views
from linviz.views.staging import KEPT_BACK
from linviz.views.view import Context

MOST_TERMS = 12
MOST_LINES = 4
REST_OF_PANEL, LEAST_HEIGHT = 350, 64
"""In pixels: what the controls and the errors usually take, and what the equation gets in any case."""


class Readouts(QWidget):
    """It shows the equation itself. The panel places `minimized`, `predictor`, `scaling` and `facts`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.formula, self.objective = Formula(session), label(role="muted", wraps=True)
        self.objective.setAlignment(Qt.AlignmentFlag.AlignCenter)
        inset, inside = QFrame(), column(self.formula, self.objective, spacing=0)
        inset.setObjectName("inset")
        inside.setContentsMargins(6, 4, 6, 6)
        inset.setLayout(inside)
        self.fit_title, self.equation, self.facts = heading("Fit"), label(wraps=True), label(role="muted", wraps=True)
        for text in (self.equation, self.facts):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.inputs, self.prediction = QLineEdit(), label(role="strong", wraps=True)
        self.inputs.setAccessibleName("Inputs to predict for")
        self.inputs.textChanged.connect(session.touch)
        self.predictor = holder(column(row(label("Predict"), self.inputs, spacing=10), self.prediction))
        self.scaling = label("Bars and paths differ: they show each coefficient × its term's SD.", "muted", wraps=True)
        self.minimized = holder(column(heading("Objective"), inset, spacing=4))
        written = column(self.fit_title, self.equation, spacing=4)
        written.setContentsMargins(PADDING, 0, PADDING, 6)
        self.setLayout(written)

    def refresh(self, context: Context) -> None:
        features = context.scene.columns.features
        self.inputs.setPlaceholderText(displayed("Type " + "; ".join(features[:6]) + ("; …" if features[6:] else "")))
        self.inputs.setToolTip(tip("A value for each feature, separated by semicolons or spaces."))
        try:
            if context.hides_numbers:
                raise Refusal(KEPT_BACK)
            of_the_fit = (self._facts(context), self._prediction(context)) if context.shows_the_fit else ("", "")
            texts = self._objective(context), *self._equation(context), *of_the_fit
        except Refusal as refusal:
            texts = "", "Fit", str(refusal), "", ""
        shown = (self.objective, self.fit_title, self.equation, self.facts, self.prediction)
        for widget, text in zip(shown, texts, strict=True):
            widget.setText(text.upper() if widget is self.fit_title else text)
            set_shown(widget, text)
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

    def _equation(self, context: Context) -> tuple[str, str]:
        if not (context.model.linear and is_supervised(context.scene.task)):
            return "", ""
        written = equation(context.request, context.source)
        total = len(written.terms)
        title = "Fit" if context.shows_the_fit else "By hand" if context.shows_attempt else "At this step"
        title += f" · {written.terms_used:,} of {total:,} terms" if written.terms_used < total else ""
        definitions, longest = (
            _first(list(written.definitions), "definitions"),
            MOST_TERMS // min(len(written.sides), 2),
        )
        shorter = ("\n".join([*_first(written.lines(most), "scores"), *definitions]) for most in range(longest, 0, -1))
        return title, self._fitting(shorter)

    def _fitting(self, texts: Iterable[str]) -> str:
        """The first that fits, or else the lowest. In a low window an equation gives up terms, not the controls."""
        panel, heights = (self.parentWidget() or self).size(), {}
        room = QRect(0, 0, panel.width() - 2 * PADDING - 2, max(panel.height() - REST_OF_PANEL, LEAST_HEIGHT))
        for text in texts:
            heights[text] = self.equation.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
            if heights[text] <= room.height():
                return text
        return min(heights, key=heights.__getitem__)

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
        columns = [scene.data.table[name] for name in scene.columns.features]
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
        return "\n".join([*lines, *(_interval_lines(intervals) if intervals else [])])


def _interval_lines(intervals: Intervals) -> list[str]:
    if intervals.reason:
        return [intervals.reason]
    kinds = ("confidence", intervals.confidence[0]), ("prediction", intervals.prediction[0])
    return [f"95% {kind}: " + interval(*ends).replace(" ", "\xa0") for kind, ends in kinds]


def _first(lines: list[str], noun: str) -> list[str]:
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[: MOST_LINES - 1], f"and {len(lines) - MOST_LINES + 1:,} more {noun}"]
