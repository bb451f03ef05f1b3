"""Principal component analysis."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from linviz.base.notices import Notice
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.losses import Loss
from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.families.scripting import block
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem, capped_k
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.linalg.row_space import column_means
from linviz.core.steps import Step
from linviz.core.unsupervised.pca import principal_components, project

MAX_ON_SLIDER = 100
COMPONENTS: Parameter[int] = Parameter(
    "k",
    "Components k",
    "integer",
    2,
    "How many directions are kept. More keep more of the variance.",
    low=1,
    slider=(1, MAX_ON_SLIDER),
    symbol="k",
)


def decomposition(problem: Problem) -> tuple[Matrix, Vector]:
    """Every component, kept or not, and the variance along each."""
    return problem.remember("components", lambda: principal_components(problem.design))


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    (components, variances), k = decomposition(problem), settings[COMPONENTS]
    yield Step(components[:k], len(problem.design) * float(variances[k:].sum()), "converged")


def reconstruction_error(problem: Problem, settings: Settings, weights: Array) -> float:
    checkpoint(problem.design.size * (4 + len(weights)))
    centered = problem.design - column_means(problem.design)
    return float(np.square(centered - centered @ weights.T @ weights).sum())


def cap_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    limit = "features" if len(final.weights) == problem.design.shape[1] else "training rows"
    return capped_k(settings[COMPONENTS], len(final.weights), limit)


def script(problem: Problem, settings: Settings) -> str:
    return block(
        "from sklearn.decomposition import PCA",
        f'model = PCA(n_components={min(settings[COMPONENTS], *problem.design.shape)}, svd_solver="full").fit(X)',
        "weights, variance_ratio = model.components_, model.explained_variance_ratio_",
        "# Each component's largest entry is positive; of two that tie, the first.",
        "for component in weights:",
        "    component *= np.sign(component[np.argmax(np.abs(component) >= np.abs(component).max() - 1e-9)])",
    )


MODEL = Model(
    name="pca",
    title="Principal components",
    task="projection",
    order=31,
    summary="Finds the k perpendicular directions along which the points spread most, and keeps only those.",
    parameters=(COMPONENTS, OPTIONAL_STANDARDIZE),
    knob=COMPONENTS,
    latex=lambda settings, classes: r"\sum_i \|(x_i - \bar{x}) - V^\top V (x_i - \bar{x})\|^2",
    loss=Loss(reconstruction_error),
    predict=lambda problem, _, components: partial(project, column_means(problem.design), components),
    solver=steps,
    ranges={COMPONENTS.name: lambda problem, _: (1, max(2, min(MAX_ON_SLIDER, *problem.design.shape)))},
    checks=(cap_check,),
    equivalent=lambda problem, settings: f"PCA(n_components={min(settings[COMPONENTS], *problem.design.shape)})",
    script=script,
)
