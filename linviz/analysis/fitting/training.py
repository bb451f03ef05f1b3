"""Trains a model on some rows. The displayed fit, the folds and the resamples all come through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linviz.analysis.fitting.filling import Filling
from linviz.analysis.fitting.line_weights import line_weights
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog import model_named
from linviz.catalog.common import DESCENT_SOLVERS, LAMBDA, OPTIONAL_LAMBDA, SOLVER
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.problem import Predictor, Problem
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.design.features import Expansion, Features
from linviz.core.steps import Step, last
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.scene import Placed
from linviz.scene.tables.table import TRAIN


@dataclass(frozen=True, eq=False)
class Solution:
    """A fitted model, which predicts from inputs."""

    settings: Settings
    """With the defaults that depend on the data filled in."""
    features: Features
    basis: Features
    """What the solver worked in: `features`, or their well-conditioned form."""
    step: Step
    predictor: Predictor
    label_indices: Indices
    """Where each of the model's classes stands among the labels of all rows."""
    classes: tuple[str, ...]
    filling: Filling

    @property
    def model(self) -> Model:
        return model_named(self.settings.model)

    @property
    def weights(self) -> Array:
        """On the design that the user chose: what the penalty acts on."""
        weights = self.step.weights
        return weights if self.basis is self.features else self.features.weights_like(self.basis, weights)

    @property
    def coefficients(self) -> Array:
        """A linear model's intercept, then its coefficients in the data's own units."""
        return self.basis.coefficients(self.step.weights)

    def outputs(self, inputs: Matrix) -> Array:
        checkpoint(6.0 * len(inputs) * (len(self.features.term_scaling.scale) + 1))
        design = self.basis.design(self.filling(inputs))
        if np.isfinite(design).all():
            return self.predictor(design)
        # A plot reaches beyond where a term such as log(x) is defined. There is no answer there.
        defined = np.isfinite(design).all(axis=1)
        outputs = self.predictor(np.where(np.expand_dims(defined, 1), design, 0))
        return np.where(defined, outputs.T, np.nan if self.model.task in ("regression", "projection") else -np.inf).T

    def deciding(self, outputs: Array) -> Array:
        return self.model.deciding(self.settings, outputs, self.classes)

    @property
    def positive(self) -> int:
        """Which of two classes is the positive one."""
        return self.model.positive(self.settings, self.classes)

    def positive_last(self, outputs: Array) -> Array:
        """Two classes' scores as a threshold takes them."""
        return outputs if self.positive else outputs[..., ::-1]

    def answers(self, outputs: Array) -> Vector:
        """Values for regression; otherwise label or cluster indices, with −1 for no answer."""
        return outputs if self.model.task == "regression" else winners(self.deciding(outputs), self.label_indices)

    def predict(self, inputs: Matrix) -> Vector:
        return self.answers(self.outputs(inputs))


def winners(scores: Array, label_indices: Indices) -> Vector:
    best = scores.argmax(axis=-1)
    answered = scores.max(axis=-1) > -np.inf
    return np.where(answered, label_indices[best] if len(label_indices) else best, -1.0)


@dataclass(frozen=True, eq=False)
class Training:
    """Some rows, with the features that are learned from them and the problem that a solver gets."""

    inputs: Matrix
    features: Features
    problem: Problem
    label_indices: Indices
    filling: Filling

    @staticmethod
    def on(rows: Rows, inputs: Matrix, target: Vector, expansion: Expansion) -> "Training":
        """From any inputs and targets that are encoded like `rows`, and not yet filled."""
        label_indices = np.unique(target).astype(np.intp) if rows.labels else np.arange(0)
        classes = tuple(rows.labels[index] for index in label_indices)
        if len(classes) == 1:
            raise OneClass(f"The training rows hold only one class, “{classes[0]}”. Add points of a second class.")
        filling = rows.encoding.filling(inputs)
        inputs = filling(inputs)
        features, design = rows.encoding.features(inputs, expansion)
        target = np.searchsorted(label_indices, target).astype(float) if classes else target
        problem = Problem(design, target, expansion.intercept == "free", classes)
        return Training(inputs, features, problem, label_indices, filling)

    @cached_property
    def _conditioned(self) -> tuple[Features, Problem] | None:
        found = self.features.well_conditioned(self.inputs)
        return (found[0], replace(self.problem, design=found[1], memo={})) if found else None

    def posed(self, settings: Settings, start: Placed = ()) -> tuple[Features, Problem]:
        """An unpenalized fit is the same in any basis, so it gets the best one. Descent depends on the basis."""
        if start:
            basis, problem = self.posed(settings)
            return basis, replace(problem, start=self.weights_through(np.array(start), settings))
        is_free_of_basis = settings[OPTIONAL_LAMBDA] == 0 and settings[SOLVER] not in DESCENT_SOLVERS
        model = model_named(settings.model)
        if model.linear and is_free_of_basis and not model.is_constrained(settings) and self._conditioned:
            return self._conditioned
        return self.features, self.problem

    def weights_through(self, placed: Matrix, settings: Settings) -> Array | None:
        """The weights that hand-placed points stand for: cluster centers, or a line or boundary through two."""
        model = model_named(settings.model)
        if model.task == "clustering" and placed.shape[-1] == self.problem.design.shape[1]:
            return self.features.design_of_terms(placed)
        return line_weights(model, self.posed(settings)[1], settings, self.inputs, placed) if model.linear else None

    def solve(self, settings: Settings, start: Placed = (), watch: Callable[[Iterator[Step]], Step] = last) -> Solution:
        """`watch` runs the solver's steps and returns the one to keep."""
        model = model_named(settings.model)
        basis, problem = self.posed(settings, start)
        settings = model.complete(problem, settings)
        step = watch(model.steps(problem, settings))
        predictor = model.predictor(problem, settings, step.weights)
        return Solution(
            settings, self.features, basis, step, predictor, self.label_indices, problem.classes, self.filling
        )

    def sweep(self, settings: Settings, parameter: Parameter[Value], values: Sequence[float], inputs: Matrix) -> Array:
        """The outputs at `inputs` for each value of a setting that leaves the design alone."""
        model = model_named(settings.model)
        completed = model.complete(self.problem, settings.set(parameter, values[0]))
        outputs = model.sweep(self.problem, completed, parameter, values, self.features.design(self.filling(inputs)))
        if parameter.name == LAMBDA.name and 0 in values:
            # Like the other values, it gets the optimum rather than the end of a descent.
            outputs[np.array(values) == 0] = self.solve(settings.set(LAMBDA, 0.0).without(SOLVER.name)).outputs(inputs)
        return outputs


class OneClass(Refusal):
    """A resample or a fold may hold a single class, which is then its answer everywhere."""


@analysis
def training(sample: Sample, expansion: Expansion) -> Training:
    rows = usable_rows(sample)
    chosen = rows.of_set(TRAIN)
    if not len(sample.table):
        raise Refusal("There are no points yet. Click the data plot to add some.")
    if not len(chosen):
        why = rows.notices[0].message if not len(rows.ids) else "Every row is held out; move some to the training set."
        raise Refusal(f"There are no rows to train on. {why}")
    if not rows.encoding.names and sample.columns.target is None:
        raise Refusal("There are no numeric features. Choose at least one.")
    checkpoint(5.0 * rows.inputs.size)
    inputs = rows.unfilled if len(chosen) == len(rows.ids) else rows.unfilled[chosen]
    return Training.on(rows, inputs, rows.target[chosen], expansion)
