"""What the kernel models have in common. Their weights are an intercept and the height of each landmark's bump."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import cast

from linviz.base.notices import Notice
from linviz.catalog.common import LAMBDA
from linviz.catalog.families.scripting import block, listed
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem, Result
from linviz.core.arrays import Array, Indices
from linviz.core.kernel import ROUNDING, Bumps, KernelFeatures, landmarks
from linviz.core.steps import Step

GAMMA: Parameter[float | None] = Parameter(
    "gamma",
    "Kernel γ",
    "log",
    None,
    "How narrow each point's bump exp(−γ‖x − x′‖²) is. More γ lets the fit bend around single points. "
    "Auto is 1/features.",
    high=1e100,
    above_low=True,
    symbol="γ",
    tunable=True,
    loosens=True,
)
KERNEL_LAMBDA = replace(LAMBDA, low=1e-8)
"""The heights grow like 1/λ and cancel, so a smaller λ would leave few digits."""
FEATURES_SCRIPT = f"""\
from sklearn.metrics.pairwise import rbf_kernel
# The kernel as features, whose dot products are K. On them the model is linear.
values, vectors = np.linalg.eigh(rbf_kernel(centers, gamma=gamma))
to_features = vectors[:, values > {ROUNDING}] / np.sqrt(values[values > {ROUNDING}])
design = np.column_stack([np.ones(len(design)), rbf_kernel(design, centers, gamma=gamma) @ to_features])
X = design[train]"""


def gamma_of(settings: Settings) -> float:
    return cast(float, settings[GAMMA])


def landmark_rows(problem: Problem) -> Indices:
    return problem.remember(landmarks, lambda: landmarks(problem.design, max(len(problem.classes) - 1, 1)))


def is_exact(problem: Problem) -> bool:
    return len(landmark_rows(problem)) == len(problem.design)


def _latest(problem: Problem, name: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """Like `Problem.remember`, but only for the last key: a drag passes through too many to keep."""
    known: dict[Hashable, Result] = problem.remember(name, dict)
    if key not in known:
        known.clear()
        known[key] = compute()
    return known[key]


def kernel_features(problem: Problem, settings: Settings) -> KernelFeatures:
    rows, gamma = problem.design, gamma_of(settings)
    return _latest(problem, "kernel", gamma, lambda: KernelFeatures(rows, rows[landmark_rows(problem)], gamma))


def bumps(problem: Problem, settings: Settings, weights: Array) -> Bumps:
    """Remembered, so that the loss, the penalty and the scores share one evaluation at the training rows."""
    fitted = Bumps(problem.design[landmark_rows(problem)], gamma_of(settings), weights)
    return _latest(problem, "bumps", (fitted.gamma, weights.tobytes()), lambda: fitted)


def fitted_bumps(problem: Problem, settings: Settings, weights: Array) -> Bumps:
    """`bumps` for a solver, which has the kernel matrix at hand."""
    fitted = bumps(problem, settings, weights)
    fitted.reuse(kernel_features(problem, settings).kernel)
    return fitted


def squared_norm(problem: Problem, settings: Settings, weights: Array) -> float:
    return bumps(problem, settings, weights).squared_norm


def on_features(problem: Problem, settings: Settings, linear_script: Callable[[Problem, Settings], str]) -> str:
    """A script that builds the features, and then runs a linear model's script on them."""
    centers = "centers = X" if is_exact(problem) else listed(landmark_rows(problem).tolist(), "centers = X[", "]")
    linear = Problem(kernel_features(problem, settings).design, problem.target, True, problem.classes)
    return block(f"gamma = {gamma_of(settings)!r}", centers, FEATURES_SCRIPT, linear_script(linear, settings))


def _gamma_range(problem: Problem, settings: Settings) -> tuple[float, float]:
    """From bumps far wider than the rows' spread to ones as narrow as their spacing, which grows with the columns."""
    spread = float(problem.design.var(axis=0).sum()) or 1.0
    return 0.03 / spread, (800 if problem.design.shape[1] <= 2 else 200) / spread


def _landmark_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    count, rows = len(landmark_rows(problem)), len(problem.design)
    message = f"An approximation (Nyström): all {rows:,} rows are fitted by bumps on {count} seeded landmark rows."
    return [] if is_exact(problem) else [Notice("landmarks", message)]


kernel_model = partial(
    Model,
    knob=KERNEL_LAMBDA,
    predict=bumps,
    landmarks=landmark_rows,
    data_defaults={GAMMA.name: lambda problem: 1 / max(problem.design.shape[1], 1)},
    ranges={LAMBDA.name: lambda problem, _: (1e-4, max(100, len(problem.design) / 2)), GAMMA.name: _gamma_range},
    checks=(_landmark_check,),
)
