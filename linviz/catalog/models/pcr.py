"""Principal components regression."""

from collections.abc import Iterator, Sequence

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.common import FEATURES
from linviz.catalog.families.regression import has_ones, linear_regression
from linviz.catalog.families.scripting import block
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Matrix
from linviz.core.regression.pcr import pcr_path
from linviz.core.steps import Step

COMPONENTS: Parameter[int] = Parameter(
    "k",
    "Components k",
    "integer",
    2,
    "How many principal components the fit may use. With all of them it is least squares.",
    symbol="k",
    tunable=True,
    loosens=True,
)


def path(problem: Problem, settings: Settings) -> Matrix:
    ones = has_ones(problem, settings)
    return problem.remember((pcr_path, ones), lambda: pcr_path(problem.design, problem.target, ones))


def available(problem: Problem, settings: Settings) -> int:
    """The components along which the training rows vary."""
    return len(path(problem, settings)) - 1


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    weights = path(problem, settings)[min(settings[COMPONENTS], available(problem, settings))]
    yield Step(weights, SQUARED.value(problem, settings, weights), "converged")


def sweep(problem: Problem, settings: Settings, counts: Sequence[float], design: Matrix) -> Matrix:
    return np.asarray(
        path(problem, settings)[np.minimum(counts, available(problem, settings)).astype(np.intp)] @ design.T
    )


def cap_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    k, used = settings[COMPONENTS], available(problem, settings)
    message = f"k = {k} is more than the number of components, so k = {used} is used. That is least squares."
    return [Notice("k-capped", message)] if used < k else []


def script(problem: Problem, settings: Settings) -> str:
    free = has_ones(problem, settings)
    return block(
        f"k = {min(settings[COMPONENTS], available(problem, settings))}",
        "columns = X[:, 1:] - X[:, 1:].mean(axis=0)" if free else "columns = X",
        "components = np.linalg.svd(columns, full_matrices=False)[2][:k].T",
        "# Least squares on the components' scores, turned back into weights of the columns.",
        "weights = components @ np.linalg.lstsq(columns @ components, y, rcond=None)[0]",
        "weights = np.append(y.mean() - X[:, 1:].mean(axis=0) @ weights, weights)" if free else "",
    )


def equivalent(problem: Problem, settings: Settings) -> str:
    k = min(settings[COMPONENTS], available(problem, settings))
    return f"make_pipeline(PCA({k}), LinearRegression())" if k and has_ones(problem, settings) else ""


MODEL = linear_regression(
    name="pcr",
    title="Principal components (PCR)",
    order=5,
    summary="Least squares on only the k directions along which the columns vary most.",
    parameters=(COMPONENTS, *FEATURES),
    knob=COMPONENTS,
    latex=lambda settings, classes: SQUARED.latex + r",\;\; \beta = V_k \theta",
    loss=SQUARED,
    is_constrained=lambda settings: True,
    solver=steps,
    ranges={COMPONENTS.name: lambda problem, settings: (0, max(available(problem, settings), 1))},
    sweeps={COMPONENTS.name: sweep},
    checks=(cap_check,),
    equivalent=equivalent,
    script=script,
)
