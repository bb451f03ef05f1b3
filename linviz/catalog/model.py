"""What a model must say about itself, and what else it may offer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.margin_losses import MarginLoss
from linviz.core.notices import Notice, Refusal
from linviz.core.potentials import Potential, Square
from linviz.core.steps import Step, last

Task: TypeAlias = Literal["regression", "classification", "clustering", "projection"]
Result = TypeVar("Result")

Predictor: TypeAlias = Callable[[Matrix], Array]
"""From design rows to outputs. It crosses between processes, so it must pickle.

Regression gives one prediction a row. Classification and clustering give a score per class or cluster, whose first
arg max is the answer; a row of -inf means no answer. Projection gives the coordinates along the components.
"""


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows as a solver sees them: at least one row, all finite, possibly no column."""

    design: Matrix
    """Expanded and scaled, with a column of ones first if the model has an intercept."""
    target: Vector
    """For classification, each row's index into `classes`. Zeros where there is no target."""
    free_intercept: bool = False
    """Whether the first column is that of ones and escapes the penalty."""
    classes: tuple[str, ...] = ()
    """In order. There are at least two, and each has a row."""
    start: Array | None = None
    """Weights that the solver starts from, where the user has placed them."""
    memo: dict[Hashable, object] = field(default_factory=dict)

    @property
    def labels(self) -> Indices:
        return self.target.astype(np.intp)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Work that does not depend on the knob, such as an SVD, is done once for these rows."""
        if key not in self.memo:
            self.memo[key] = compute()
        return cast(Result, self.memo[key])


@dataclass(frozen=True, eq=False)
class LinearScores:
    """The predictor of a linear model. A classifier's has one column of weights per class."""

    weights: Array
    offsets: Array | float = 0.0

    def __call__(self, design: Matrix) -> Array:
        return design @ self.weights + self.offsets


class Knots(NamedTuple):
    """Where an exact path bends or jumps."""

    lambdas: Vector
    """Descending, down to 0."""
    events: tuple[tuple[float, int, str], ...]
    """λ, the design column, and `enters` or `leaves`."""
    jumps: bool = False
    """Whether the path is constant between knots, rather than linear."""


class Uncertainty(NamedTuple):
    """The sampling covariance of the weights, as a square root, so that it survives a change of basis."""

    root: Array
    """Shaped (columns, weight vectors, rank). Standard errors are σ times its norms along the last axis."""
    sigma: float | None
    """σ̂ for least squares, None if no residual degree of freedom is left, and 1 for a likelihood."""
    freedom: int | None
    """n − rank where t applies; None where the normal does."""
    null_space: Matrix
    """Columns along which the weights can move without changing the training fit."""


class Voters(NamedTuple):
    """The training rows that have a say at one query, nearest first."""

    rows: Indices
    votes: Vector
    """1 each, or less for rows that are tied for the last places."""
    radius: float
    power: float
    """The p of the norm that distance is measured in."""


class Model(ABC):
    """One entry of the catalog. The settings that its methods receive are checked and hold every default."""

    name: ClassVar[str]
    title: ClassVar[str]
    task: ClassVar[Task]
    order: ClassVar[int]
    """Its place in the task's menu."""
    summary: ClassVar[str]
    """One plain sentence on what it does."""
    parameters: ClassVar[tuple[Parameter[Value], ...]]
    knob: ClassVar[Parameter[Value] | None] = None
    """The main hyperparameter, which the bracket keys turn."""
    is_linear: ClassVar[bool] = True
    """Whether its weights are coefficients of the design's columns."""
    gives_probabilities: ClassVar[bool] = False
    answers_everywhere: ClassVar[bool] = True
    """Whether it has an answer away from its training rows."""
    reweights_rows: ClassVar[bool] = False
    """Whether its `row_weights` are part of the fit's picture."""
    has_hat_matrix: ClassVar[bool] = False
    """Whether it is a regression that solves (XᵀX + λI)β = Xᵀy, so that its fitted values are linear in y."""
    asks_neighbors: ClassVar[bool] = False

    @abstractmethod
    def formula(self, settings: Settings, classes: int) -> str:
        """The objective, or else the rule, in LaTeX."""

    @abstractmethod
    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        """The solver's steps; a closed form yields just one."""

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return LinearScores(weights)

    def loss(self, problem: Problem, settings: Settings, weights: Array) -> float | None:
        """The objective without its penalty, at any weights. None if the model minimizes nothing."""
        return None

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return 0.0

    def complete(self, problem: Problem, settings: Settings) -> Settings:
        """Fill in the settings whose default depends on the data. `steps` and the rest get the result."""
        return settings

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        """What is particular to this model. The final step's status is reported for all models alike."""
        return []

    def facts(self, problem: Problem, settings: Settings, weights: Array) -> dict[str, float]:
        """Further numbers to report, by their JSON key."""
        return {}

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        """The same fit in scikit-learn's terms, if it has one."""
        return ""

    def script(self, problem: Problem, settings: Settings) -> str:
        """Python that repeats the fit without linviz. Imports at the margin are moved to the top of the script.

        It finds `np`, `classes`, the `design` of all rows, and `X` and `y` for the training rows. It defines `weights`
        and, unless it is a linear regression, `predicted` for all rows or a projection's `variance_ratio`.
        `problem.start` is where an iterative solver started.
        """
        raise Refusal(f"{self.title} has no script.")

    def is_iterative(self, settings: Settings) -> bool:
        """Whether there are steps to watch."""
        return False

    def takes_start(self, settings: Settings) -> bool:
        """Whether its solver sets out from `Problem.start`."""
        return self.is_iterative(settings)

    def potential(self, problem: Problem, settings: Settings) -> Potential:
        """What a residual costs a linear regression."""
        return Square()

    def margin_loss(self, settings: Settings) -> MarginLoss:
        """What a margin costs a linear classifier."""
        raise NotImplementedError

    def margins(self, problem: Problem, settings: Settings, weights: Array) -> Matrix:
        """A linear classifier's margins: for each training row, one for each term of its loss."""
        raise NotImplementedError

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        """The range of a setting over which the fit to these rows visibly changes."""
        return parameter.slider or (parameter.low, parameter.high)

    @property
    def has_path(self) -> bool:
        return self.is_linear and any(parameter.name == LAMBDA.name for parameter in self.parameters)

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        """The weights at each λ, in the order given, stacked along a new first axis."""
        problem = replace(problem, start=None)
        return np.array([last(self.steps(problem, settings.set(LAMBDA, float(lam)))).weights for lam in lambdas])

    def knots(self, problem: Problem, settings: Settings) -> Knots | None:
        return None

    def sweep(
        self, problem: Problem, settings: Settings, parameter: Parameter[Value], values: Sequence[float], design: Matrix
    ) -> Array:
        """The outputs at `design` for each value of one hyperparameter, stacked along a new first axis."""
        each = [settings.set(parameter, value) for value in values]
        if parameter.name == LAMBDA.name:
            solutions = list(self.path(problem, settings, np.array(values, dtype=float)))
        else:
            solutions = [last(self.steps(problem, one)).weights for one in each]
        return np.array([self.predictor(problem, one, w)(design) for one, w in zip(each, solutions, strict=True)])

    def probabilities(self, scores: Matrix) -> Matrix:
        """Each class's probability, for a model that `gives_probabilities`."""
        raise NotImplementedError

    def voters(self, problem: Problem, settings: Settings, query: Vector) -> Voters:
        """At one design row, for a model that `asks_neighbors`."""
        raise NotImplementedError

    def vector_names(self, problem: Problem, settings: Settings) -> tuple[str, ...]:
        """The class that each of a classifier's weight vectors belongs to."""
        return problem.classes

    def has_inference(self, settings: Settings) -> bool:
        return False

    def uncertainty(self, problem: Problem, settings: Settings, weights: Array) -> Uncertainty:
        """For a model that `has_inference`. It may refuse, with the reason."""
        raise NotImplementedError

    def row_weights(self, problem: Problem, settings: Settings, weights: Array) -> Vector | None:
        """How much each training row counts in a reweighting solver at these weights, from 0 to 1."""
        return None

    def penalty_power(self, settings: Settings) -> float | None:
        """The q of a penalty that is a multiple of Σ|β|^q."""
        return None
