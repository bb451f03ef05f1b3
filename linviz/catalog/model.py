"""A model is a small core, plus the abilities that it has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from linviz.base.notices import Notice
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.inference import GeneralizedLinear, Inference
from linviz.catalog.abilities.iteration import Iteration
from linviz.catalog.abilities.linear import IDENTITY, Linear, LinearScores, Link, Margin
from linviz.catalog.abilities.losses import Deviance, Loss, MarginLoss, ResidualLoss
from linviz.catalog.abilities.neighbors import Neighborhood
from linviz.catalog.abilities.paths import Path
from linviz.catalog.abilities.penalties import Penalty
from linviz.catalog.abilities.probabilities import Probabilities
from linviz.catalog.abilities.thresholds import Threshold
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.problem import AtWeights, Check, OfProblem, Predictor, Problem, Solver, Sweep
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.steps import Step, last

Task: TypeAlias = Literal["regression", "classification", "clustering", "projection"]
SOLVER_TOLERANCE = 1e-9
"""Scores that tie at the optimum can differ by this much after an iterative solver."""
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """One entry of the catalog. Its functions get settings that are checked and hold every default."""

    name: str
    title: str
    task: Task
    order: int
    """Its place in the task's menu."""
    summary: str
    """One plain sentence on what it does."""
    parameters: tuple[Parameter[Value], ...]
    knob: Parameter[Value] | None
    """The main hyperparameter, which the bracket keys turn."""
    latex: Callable[[Settings, int], str] | None = None
    """The objective or the rule, for a number of classes. The default is loss + penalty."""
    solver: Solver | None = None
    """A closed form yields just one step. The default is the point of `path` at λ."""
    predict: AtWeights[Predictor] | None = None
    """The default is that of a linear model: the inverse link of Xβ."""
    script: OfProblem[str]
    """Python that repeats the fit without linviz. Imports at the margin are moved to the top of the script.

    It finds `np`, `classes`, the `design` of all rows, and `X` and `y` for the training rows. It defines `weights`
    and, unless it is a linear regression, `predicted` for all rows or a projection's `variance_ratio`.
    `problem.start` is where an iterative solver started.
    """

    # The abilities. Each is None, or empty, for a model that lacks it.
    loss: Loss | None = None
    penalty: Penalty | None = None
    is_constrained: Callable[[Settings], bool] = lambda settings: False
    """Whether only some weights are allowed, so that even without a penalty the fit depends on the basis."""
    covariance: Literal["pooled", "separate"] | None = None
    """Of a model that fits a Gaussian to each class."""
    path: Path | None = None
    linear: Linear | None = None
    iteration: Iteration | None = None
    inference: Inference | None = None
    neighbors: Neighborhood | None = None
    landmarks: Callable[[Problem], Indices] | None = None
    """The training rows that carry a kernel model's bumps. Its predictor is `Bumps`."""
    margin: Margin | None = None
    threshold: Threshold | None = None
    probabilities: Probabilities | None = None
    deviance: Deviance | None = None
    """A regression that has it is tuned by its mean, as its log loss."""
    row_weights: AtWeights[Vector] | None = None
    """How much each training row counts in a fit that reweights them, from 0 to 1."""
    normal_equations: Callable[[Settings], float] | None = None
    """The λ of a regression that solves (XᵀX + λI)β = Xᵀy, and so has a hat matrix."""
    abstention: str | None = None
    """Where it gives no answer, in a sentence."""
    equivalent: OfProblem[str] | None = None
    """The same fit in scikit-learn's terms; empty where these settings have none."""
    facts: OfProblem[dict[str, float]] | None = None
    """Further numbers to report, by their JSON key."""
    checks: tuple[Check, ...] = ()
    data_defaults: Mapping[str, Callable[[Problem], Value]] = field(default_factory=dict)
    """By name, the settings whose default is worked out from the rows."""
    ranges: Mapping[str, OfProblem[tuple[float, float]]] = field(default_factory=dict)
    """By name, the settings other than λ whose useful range depends on the rows."""
    sweeps: Mapping[str, Sweep] = field(default_factory=dict)
    """By name, the settings other than λ whose values can be tried faster than by a fit for each."""

    def formula(self, settings: Settings, classes: int) -> str:
        if self.latex:
            return self.latex(settings, classes)
        return " + ".join(part.latex for part in (self.loss, self.penalty) if part)

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        return (self.solver or self.point_on_path)(problem, settings)

    def point_on_path(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        assert self.path, "a model needs a solver or a path"
        weights = self.path.weights(problem, settings, np.array([settings[LAMBDA]]))[0]
        yield Step(weights, self.objective(problem, settings, weights), "converged")

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return self.predict(problem, settings, weights) if self.predict else LinearScores(weights, link=self.link)

    @property
    def link(self) -> Link:
        return self.linear.link if self.linear else IDENTITY

    @property
    def is_linear_regression(self) -> bool:
        """Whether ŷ = Xβ."""
        return self.task == "regression" and self.linear is not None and self.link is IDENTITY

    @property
    def residual_loss(self) -> ResidualLoss | None:
        return self.loss.residual if self.loss else None

    @property
    def margin_loss(self) -> MarginLoss | None:
        return self.loss.margin if self.loss else None

    def knob_in(self, settings: Settings) -> Parameter[Value] | None:
        """The main hyperparameter, or the setting that currently replaces it."""
        replacements = (one for one in self.parameters if self.knob and one.name == self.knob.yields_to)
        return next((one for one in replacements if settings[one] is not None), self.knob)

    def is_iterative(self, settings: Settings) -> bool:
        return self.iteration is not None and self.iteration.has_steps(settings)

    @property
    def glm(self) -> GeneralizedLinear | None:
        return self.inference.glm if self.inference else None

    @property
    def is_least_squares(self) -> bool:
        """Whether it has the classical theory: σ̂, t and F tests, leverage and studentized residuals."""
        return self.inference is not None and self.glm is None

    def residuals(self, target: Vector, predicted: Vector) -> Vector:
        """y − ŷ or, where the spread grows with ŷ, the deviance residuals."""
        errors = target - predicted
        return np.sign(errors) * np.sqrt(self.deviance(predicted, target)) if self.deviance else errors

    def has_inference(self, settings: Settings) -> bool:
        return self.inference is not None and self.inference.holds(settings)

    def objective(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return sum(part.value(problem, settings, weights) for part in (self.loss, self.penalty) if part)

    def vector_names(self, problem: Problem, settings: Settings) -> tuple[str, ...]:
        return self.linear.vectors(problem, settings) if self.linear else ()

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        return [notice for check in self.checks for notice in check(problem, settings, final)]

    def positive(self, settings: Settings, classes: Sequence[str]) -> int:
        """Which of two classes is the positive one."""
        return self.threshold.positive(settings, classes) if self.threshold and len(classes) == 2 else 1

    def needed_lead(self, settings: Settings, classes: Sequence[str]) -> float:
        """By how much the second class's score must beat the first's. 0 unless there are two, and a threshold."""
        if not self.threshold or len(classes) != 2:
            return 0.0
        lead = self.threshold.lead(settings[self.threshold.parameter])
        return lead if self.positive(settings, classes) else -lead

    @property
    def tied_scores(self) -> float:
        """Two scores tie if they differ by no more."""
        return (SOLVER_TOLERANCE if self.iteration else ROUNDING) if self.linear else 0.0

    def deciding(self, settings: Settings, scores: Array, classes: Sequence[str]) -> Array:
        """Scores whose first arg max is the answer, with the threshold counted in.

        A tie goes to the first class or, of two, to the negative one.
        """
        order = np.arange(len(classes))
        offsets = -self.tied_scores * (order if self.positive(settings, classes) else order[::-1])
        offsets[:1] += self.needed_lead(settings, classes)
        return scores + offsets if offsets.any() else scores

    def complete(self, problem: Problem, settings: Settings) -> Settings:
        """Fill in the defaults that depend on the data. `steps` and the rest get the result."""
        unset = (name for name, value in settings.pairs if value is None and name in self.data_defaults)
        return settings.updated({name: self.data_defaults[name](problem) for name in unset})

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        span = self.path.span if self.path and parameter.name == LAMBDA.name else self.ranges.get(parameter.name)
        return span(problem, settings) if span else parameter.slider or (parameter.low, parameter.high)

    def sweep(
        self, problem: Problem, settings: Settings, parameter: Parameter[Value], values: Sequence[float], design: Matrix
    ) -> Array:
        """The outputs at `design` for each value of one hyperparameter, stacked along a new first axis."""
        if shortcut := self.sweeps.get(parameter.name):
            return shortcut(problem, settings, values, design)
        if self.path and parameter.name == LAMBDA.name:
            fits = self.path.weights(problem, settings, np.array(values, dtype=float))
            if self.linear and self.task == "regression":
                checkpoint(len(values) * design.size)
                return self.link.inverse(fits @ design.T)
            return np.array([self.predictor(problem, settings, weights)(design) for weights in fits])
        each = (settings.set(parameter, value) for value in values)
        return np.array([self.predictor(problem, one, last(self.steps(problem, one)).weights)(design) for one in each])
