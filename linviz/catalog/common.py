"""The settings that several models share. A model that needs another default uses `dataclasses.replace`."""

from dataclasses import replace

from linviz.catalog.parameters import Parameter, Value

LAMBDA: Parameter[float] = Parameter(
    "lambda",
    "Penalty λ",
    "log",
    1.0,
    "The strength of the penalty. More λ gives a simpler fit that follows the training points less.",
    high=1e100,
    symbol="λ",
    tunable=True,
    yields_to="keep",
)
OPTIONAL_LAMBDA = replace(LAMBDA, default=0.0)
PENALTY: Parameter[str] = Parameter(
    "penalty",
    "Penalty",
    "choice",
    "l2",
    "The squared penalty shrinks every weight a little; l1 sets some to exactly zero.",
    choices=(("l2", "Squared (l2)"), ("l1", "Absolute (l1)")),
)

BASIS: Parameter[str] = Parameter(
    "basis",
    "Basis",
    "choice",
    "polynomial",
    "The functions of the inputs that the model weights and adds up.",
    choices=(
        ("polynomial", "Polynomial"),
        ("legendre", "Legendre"),
        ("fourier", "Fourier"),
        ("gaussian", "Gaussian bumps"),
        ("spline", "Cubic splines"),
    ),
)
DEGREE: Parameter[int] = Parameter(
    "degree",
    "Degree",
    "integer",
    1,
    "The highest power of a polynomial (up to 20), or the number of functions of another basis (up to 200). "
    "More lets the fit bend more.",
    high=200,
    tunable=True,
    loosens=True,
)
STANDARDIZE: Parameter[bool] = Parameter(
    "standardize",
    "Standardize",
    "switch",
    True,
    "Give every column mean 0 and SD 1 on the training rows, so that its units do not matter.",
)
OPTIONAL_STANDARDIZE = replace(
    STANDARDIZE,
    default=False,
    help=f"{STANDARDIZE.help} It starts on if one feature's SD is over ten times another's.",
)
"""For models whose distances should match the picture. `scene/standardizing.py` turns it on."""
INTERCEPT: Parameter[str] = Parameter(
    "intercept",
    "Intercept",
    "choice",
    "free",
    "Free: fitted but not penalized. Penalized: a column of ones like any other. None: the fit passes through 0.",
    choices=(("free", "Free"), ("penalized", "Penalized"), ("none", "None")),
)
FEATURES: tuple[Parameter[Value], ...] = (BASIS, DEGREE, STANDARDIZE, INTERCEPT)

SOLVER: Parameter[str] = Parameter(
    "solver",
    "Solver",
    "choice",
    "auto",
    "How the minimum is found. Auto is the fastest exact method; the others are there to be watched.",
    choices=(
        ("auto", "Auto"),
        ("newton", "Newton"),
        ("irls", "IRLS"),
        ("gd", "Gradient descent"),
        ("sgd", "Minibatch SGD"),
    ),
)
DESCENT_SOLVERS = ("gd", "sgd")
STEP_SIZE: Parameter[float | None] = Parameter(
    "step-size",
    "Step size",
    "log",
    None,
    "How far each step moves against the gradient. Too small crawls; too large overshoots and diverges.",
    above_low=True,
    slider=(1e-5, 10.0),
    applies=lambda values: values[SOLVER] in DESCENT_SOLVERS,
)
BATCH_SIZE: Parameter[int] = Parameter(
    "batch-size",
    "Batch size",
    "integer",
    8,
    "How many rows each step looks at. Fewer rows make cheaper, noisier steps.",
    low=1,
    slider=(1, 64),
    applies=lambda values: values[SOLVER] == "sgd",
)
SEED: Parameter[int] = Parameter(
    "seed", "Seed", "integer", 0, "Fixes the random choices, so that a run can be repeated.", 0, 2**32, slider=(0, 20)
)
DESCENT: tuple[Parameter[Value], ...] = (
    STEP_SIZE,
    BATCH_SIZE,
    replace(SEED, applies=lambda values: values[SOLVER] == "sgd"),
)


def solvers(*names: str) -> Parameter[str]:
    """The solver setting of a model that offers `auto` and these."""
    return replace(SOLVER, choices=tuple(choice for choice in SOLVER.choices if choice[0] in ("auto", *names)))
