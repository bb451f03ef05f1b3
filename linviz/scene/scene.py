"""Everything that the user has set up. Hover, selection and playback are not part of it."""

from typing import Literal, TypeAlias

import msgspec

from linviz.catalog import model_named
from linviz.catalog.model import Task
from linviz.catalog.parameters import Parameter, Settings, Value, Values
from linviz.scene.tables.generators import Limits
from linviz.scene.tables.table import Table

Transform: TypeAlias = Literal["log", "sqrt"]
Term: TypeAlias = tuple[str, ...]
"""A product of factors, each written as in a formula."""
Placed: TypeAlias = tuple[tuple[float, ...], ...]
Place: TypeAlias = tuple[float, float]
Stroke: TypeAlias = tuple[Place, ...]
"""A line of ink, in fractions of the width and height of the slide's body, which is between caption and foot."""
Secret: TypeAlias = Literal["fit", "best", "numbers"]
"""What a lesson's question can hide until its answer."""
Measure: TypeAlias = Literal[
    "train-error", "held-out-error", "excess-loss", "terms", "steps", "misses", "false-alarms", "changed-rows"
]
"""What an exercise's goal can bound."""
TASKS: tuple[Task, ...] = ("regression", "classification", "clustering", "projection")

SIZE: Parameter[int] = Parameter("points", "Points", "integer", 30, "How many points the generator draws.", 1, 200_000)
NOISE: Parameter[float] = Parameter(
    "noise", "Noise", "linear", 0.25, "The standard deviation of the noise around the truth.", 0, 100, slider=(0, 1.5)
)
VALIDATION_SHARE: Parameter[float] = Parameter(
    "validation", "Validation share", "linear", 0.0, "The share of rows held out to choose hyperparameters.", 0, 1
)
TEST_SHARE: Parameter[float] = Parameter(
    "test", "Test share", "linear", 0.0, "The share of rows held out, unseen, for the final score.", 0, 1
)
BY_HAND: Parameter[bool] = Parameter(
    "by-hand",
    "Fit it yourself",
    "switch",
    False,
    "Drag a line by its two handles and see its loss against the optimum. A solver with steps starts from there.",
)
HIDE_OPTIMUM: Parameter[bool] = Parameter(
    "hide-optimum", "Hide the optimum", "switch", False, "Show your line instead of the fit, until you play."
)


class Frozen(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    """The base of all scene parts: immutable, hashable and saved field by field."""


class Recipe(Frozen, frozen=True):
    generator: str
    size: int
    noise: float
    seed: int


class Split(Frozen, frozen=True):
    """How the rows are split into sets: by a column and a rule, and the rest by shares."""

    validation: float = 0.0
    test: float = 0.0
    seed: int = 0
    column: str | None = None
    test_where: str = ""


class Dealing(Frozen, frozen=True):
    """How rows are dealt into sets and folds: by the groups of a column, in the order of one, or else at random."""

    groups: str | None = None
    order: str | None = None
    copies: bool = False
    """Whether exact copies of a row stay together. Not in generated data, nor in scenes saved before format 3."""


class Dataset(Frozen, frozen=True):
    title: str
    table: Table
    original: Table | None = None
    """The table before the user's edits, if there are any."""
    recipe: Recipe | None = None
    """Generated data keeps its recipe. Data without one was opened."""
    split: Split = Split()
    credit: str = ""
    image: tuple[int, int] | None = None
    """Height and width, where each row is a picture."""
    where: str = ""
    """A rule such as `age > 30`; rows that fail it are excluded."""
    left_out: tuple[int, ...] = ()
    """The ids of the rows that were left out by hand."""
    dealing: Dealing = Dealing()

    @property
    def unedited(self) -> Table:
        return self.table if self.original is None else self.original


class Columns(Frozen, frozen=True):
    target: str | None
    features: tuple[str, ...]
    transforms: tuple[tuple[str, Transform], ...] = ()
    label: str | None = None
    """A column that names the points."""
    terms: tuple[Term, ...] | None = None
    """A formula's terms, which replace the basis and the degree. `features` then lists the columns that they read."""
    response: str | None = None
    """A computed target, such as I(wage > 250). `target` is then a column that it reads."""
    fill: bool = False
    """Whether rows with missing features are filled in rather than skipped."""


class Pin(Frozen, frozen=True):
    """A named model, kept for comparison."""

    table: Table
    """The rows that it was pinned on, which its ghost stays fitted to. A comparison refits it on today's rows."""
    columns: Columns
    settings: Settings
    start: Placed = ()
    name: str = ""
    """If empty, the model is named by how it differs from the others."""
    color: int = 0


class Repeat(Frozen, frozen=True):
    """Small multiples of the large view."""

    over: str
    """`pins` for the named models; else `groups` with a column, `model`, or a setting's name, with its `values`."""
    values: tuple[Value, ...] = ()


class Zoom(Frozen, frozen=True):
    """The axis limits that the user chose for a view."""

    view: str
    limits: Limits
    axes: tuple[str, str] | None = None
    """The keys of the axes that it was made on, if it is meant for those alone."""


class Annotation(Frozen, frozen=True):
    """A note at a place in the axes' units, an arrow from there, or both."""

    at: Place
    to: Place | None = None
    text: str = ""
    view: str = "data"
    panel: int = 1
    """The number of the panel, if the view is repeated as small multiples."""
    when: Literal["always", "before", "after"] = "always"
    """Whether it shows before the step's click, after it, or always."""
    axes: tuple[str, str] | None = None
    """The axes that it was made on, as in `Zoom`."""


class Display(Frozen, frozen=True):
    views: tuple[str, ...] = ("data", "path", "error")
    """The names of the views shown, the large one first."""
    options: Values = Values()
    pins: tuple[Pin, ...] = ()
    test_revealed: bool = False
    limits: Limits | None = None
    """The data plot's axis limits, or None to fit the points."""
    repeat: Repeat | None = None
    zooms: tuple[Zoom, ...] = ()
    annotations: tuple[Annotation, ...] = ()


class Scene(Frozen, frozen=True):
    data: Dataset
    columns: Columns
    settings: Settings
    display: Display = Display()
    start: Placed = ()
    """Points placed by hand for the solver to start from: cluster centers, or two points on a line or boundary."""
    drawn: Dataset | None = None
    """This task's own points, set aside while a table is open."""
    drawn_settings: Settings | None = None
    parked: tuple["Scene", ...] = ()
    """The other tasks, as the user left them."""

    @property
    def task(self) -> Task:
        return model_named(self.settings.model).task


class Action(Frozen, frozen=True):
    """What Page Down plays before it moves on. A sweep turns `knob` to `to`."""

    kind: Literal["reveal", "solve", "sweep", "resample", "best"]
    knob: str = ""
    to: float = 0.0


class Image(Frozen, frozen=True):
    """An image file, which a page shows as `![description](name)`."""

    name: str
    content: bytes


class Choice(Frozen, frozen=True):
    text: str
    correct: bool = False
    hint: str = ""
    """Replaces the exercise's hint when this choice is checked and is wrong."""


class Goal(Frozen, frozen=True):
    """Inclusive bounds on a number of the live scene."""

    measure: Measure
    min: float | None = None
    max: float | None = None


class Exercise(Frozen, frozen=True):
    """What *Check* judges. The step's caption is the question, and its `answer` the explanation.

    In a copy without answers, no choice is correct and `value` is None.
    """

    kind: Literal["choice", "number", "goal"]
    choices: tuple[Choice, ...] = ()
    value: float | None = None
    tolerance: float = 0.0
    """The largest absolute difference from `value` that is still correct."""
    goals: tuple[Goal, ...] = ()
    locked: bool = False
    """Whether the goals must be met with the step's knobs alone."""
    hint: str = ""


class LessonStep(Frozen, frozen=True):
    scene: Scene
    title: str = ""
    caption: str = ""
    knobs: tuple[str, ...] | None = None
    """The settings shown while presenting; None for the model's main knob."""
    action: Action | None = None
    hide: tuple[Secret, ...] = ()
    """What stays hidden until the step's click, which also plays its action."""
    answer: str = ""
    """The caption that is shown after the click."""
    ghost: bool = True
    """Whether the action leaves a ghost of its start."""
    objective: bool = True
    """Whether the slide's footer shows the objective."""
    errors: bool = True
    """Whether the slide's footer shows the errors."""
    verdict: bool = True
    """Whether the verdict shows, and on the slide the cross-validated error that it rests on."""
    notes: str = ""
    """The speaker's notes, which the audience does not see."""
    exercise: Exercise | None = None
    page: str = ""
    """Markdown, shown beside the plots. Its clicks come before the step's own."""
    plots: bool = True
    """Without plots the page is alone and the scene is unused. With no page either, the step is a blank board."""
    images: tuple[Image, ...] = ()
    ink: tuple[Stroke, ...] = ()

    @property
    def is_board(self) -> bool:
        return not (self.plots or self.page)


class Lesson(Frozen, frozen=True):
    """What a file holds. A plain scene is a lesson of one step."""

    steps: tuple[LessonStep, ...]
    title: str = ""
