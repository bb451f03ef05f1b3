"""Ridge regression with a Gaussian kernel."""

from collections.abc import Iterator, Sequence

import numpy as np

from linviz.catalog.abilities.losses import Loss
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.catalog.families.kernels import (
    GAMMA,
    KERNEL_LAMBDA,
    bumps,
    fitted_bumps,
    kernel_features,
    kernel_model,
    on_features,
    squared_norm,
)
from linviz.catalog.families.scripting import ridge_estimator
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Matrix, Vector
from linviz.core.steps import Step


def loss(problem: Problem, settings: Settings, weights: Vector) -> float:
    return float(np.square(problem.target - bumps(problem, settings, weights)(problem.design)).sum()) / 2


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    weights = kernel_features(problem, settings).ridge(problem.target, np.array([settings[LAMBDA]]))[0]
    fitted_bumps(problem, settings, weights)
    yield Step(weights, MODEL.objective(problem, settings, weights), "converged")


def sweep(problem: Problem, settings: Settings, lambdas: Sequence[float], design: Matrix) -> Matrix:
    fits = kernel_features(problem, settings).ridge(problem.target, np.array(lambdas, dtype=float))
    return bumps(problem, settings, fits.T)(design).T


def linear_script(problem: Problem, settings: Settings) -> str:
    return f"{ridge_estimator(problem, settings[LAMBDA])}\npredicted = design @ weights"


MODEL = kernel_model(
    name="kernel-ridge",
    title="Kernel ridge",
    task="regression",
    order=7,
    summary="Adds up a Gaussian bump on each training point, with a ridge penalty on the sum.",
    parameters=(KERNEL_LAMBDA, GAMMA, STANDARDIZE),
    loss=Loss(loss, latex=r"\frac{1}{2}\|y - K\alpha - b\|^2"),
    penalty=HALF_SQUARED._replace(latex=r"\frac{\lambda}{2}\alpha^T K \alpha", squared_norm=squared_norm),
    solver=steps,
    sweeps={LAMBDA.name: sweep},
    script=lambda problem, settings: on_features(problem, settings, linear_script),
)
