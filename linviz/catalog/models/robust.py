"""Robust regression."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from linviz.catalog.abilities.iteration import ITERATIVE
from linviz.catalog.abilities.losses import on_residuals, residuals
from linviz.catalog.abilities.paths import Path
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import FEATURES, LAMBDA, OPTIONAL_LAMBDA, solvers
from linviz.catalog.families.regression import linear_regression, rank_check, spectrum
from linviz.catalog.families.scripting import block, listed, ridge_estimator
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.robust.irls import MAX_STEPS, irls
from linviz.core.robust.potentials import POTENTIALS, Potential
from linviz.core.robust.sweep import robust_fits
from linviz.core.robust.trimmed_squares import least_trimmed_squares, residual_scale
from linviz.core.steps import Step, last

POTENTIAL: Parameter[str] = Parameter(
    "potential",
    "Potential ρ",
    "choice",
    "huber",
    "The loss of a residual. The first four are convex; the others can ignore an outlier, but have local minima.",
    choices=tuple((name, kind.title) for name, kind in POTENTIALS.items()),
    symbol="ρ",
)
DELTA: Parameter[float | None] = Parameter(
    "delta",
    "Scale δ",
    "log",
    None,
    "Residuals much larger than δ, in the target's units, count as outliers. By default it is estimated from the data.",
    low=1e-100,
    high=1e100,
    symbol="δ",
    tunable=True,
    sides=("ignores more points", "outliers pull"),
    caveat="Held-out outliers count too. So the squared error can favor a fit that outliers pull.",
)
KAPPA: Parameter[float] = Parameter(
    "kappa",
    "Power κ",
    "linear",
    1.0,
    "How fast the loss of a large residual grows: like its size at 1, like its square at 2.",
    low=1.0,
    high=2.0,
    symbol="κ",
    applies=lambda values: values[POTENTIAL] == "charbonnier",
)
START: Parameter[str] = Parameter(
    "start",
    "Start from",
    "choice",
    "auto",
    "The first fit of IRLS. Auto is least squares for a convex potential, and the trimmed fit for the others.",
    choices=(("auto", "Auto"), ("trimmed", "Least trimmed squares"), ("least-squares", "Least squares")),
)
SCRIPTED_WEIGHTS = {
    "fair": "1 / (delta * (1 + u))",
    "huber": "2 * np.minimum(1, 1 / u)",
    "log-cosh": "np.tanh(u) / (u * delta**2)",
    "charbonnier": "kappa / delta**2 * (1 + u**2) ** (kappa / 2 - 1)",
    "welsch": "np.exp(-(u**2) / 2) / delta**2",
    "geman-mcclure": "4 / (delta * (2 + u**2)) ** 2",
    "tukey": "np.maximum(1 - u**2 / 6, 0) ** 2 / delta**2",
    "tanh": "(1 - np.tanh(u**2 / 2) ** 2) / delta**2",
    "cauchy": "2 / (delta**2 * (1 + u**2))",
}
"""Each potential's ω as Python, in u = |r|/δ."""


def trimmed_fit(problem: Problem) -> Vector:
    return problem.remember(
        least_trimmed_squares,
        lambda: least_trimmed_squares(problem.design, problem.target, free_intercept=problem.free_intercept),
    )


def chosen_start(problem: Problem, settings: Settings) -> Vector:
    if settings[START] == "trimmed" or (settings[START] == "auto" and not POTENTIALS[settings[POTENTIAL]].convex):
        return trimmed_fit(problem)
    return spectrum(problem).weights(0.0)


def default_delta(problem: Problem) -> float:
    return problem.remember(
        residual_scale, lambda: max(DELTA.low, residual_scale(problem.target, residuals(problem, trimmed_fit(problem))))
    )


def potential_of(settings: Settings) -> Potential:
    delta = settings[DELTA]
    assert delta is not None, "the settings are complete"
    return POTENTIALS[settings[POTENTIAL]](delta, settings[KAPPA])


def formula(settings: Settings, classes: int) -> str:
    penalty = r" + \frac{\lambda}{2}\|\beta\|^2" if settings[OPTIONAL_LAMBDA] else ""
    objective = r"\sum_i \rho(y_i - x_i^T\beta)" + penalty
    return rf"\begin{{array}}{{l}} {objective} \\ \rho(x) = {POTENTIALS[settings[POTENTIAL]].latex} \end{{array}}"


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    start = chosen_start(problem, settings) if problem.start is None else problem.start
    lam, potential = settings[OPTIONAL_LAMBDA], potential_of(settings)
    return irls(problem.design, problem.target, lam, potential, start, free_intercept=problem.free_intercept)


def _fits(problem: Problem, settings: Settings, fits: list[tuple[float, Potential]]) -> Matrix:
    return robust_fits(problem.design, problem.target, spectrum(problem), fits, chosen_start(problem, settings))


def path(problem: Problem, settings: Settings, lambdas: Vector) -> Array:
    potential = potential_of(settings)
    fits = _fits(problem, settings, [(float(lam), potential) for lam in lambdas])
    if not lambdas.all():
        # Without a penalty the solution may not be unique, and the path must end on the one that the fit shows.
        fits[lambdas == 0] = last(steps(replace(problem, start=None), settings.set(LAMBDA, 0.0))).weights
    return fits


def delta_sweep(problem: Problem, settings: Settings, deltas: Sequence[float], design: Matrix) -> Array:
    fits = [(settings[OPTIONAL_LAMBDA], potential_of(settings.set(DELTA, delta))) for delta in deltas]
    return _fits(problem, settings, fits) @ design.T


def delta_span(problem: Problem, settings: Settings) -> tuple[float, float]:
    # Well above the largest least-squares residual, every potential is a square.
    largest = float(np.abs(residuals(problem, spectrum(problem).weights(0.0))).max())
    delta = default_delta(problem)
    return delta / 30, float(np.clip(10 * largest, 30 * delta, 1e8 * delta))


def lambda_span(problem: Problem, settings: Settings) -> tuple[float, float]:
    # For small residuals this is ridge with the loss multiplied by ω(0).
    low, high = spectrum(problem).lambda_range()
    top = min(potential_of(settings).peak_weight * high, LAMBDA.high)
    return top * max(low / high / 100, 1e-10), top


def script(problem: Problem, settings: Settings) -> str:
    potential = potential_of(settings)
    start = "weights = np.linalg.lstsq(X, y, rcond=None)[0]"
    if not potential.convex and problem.start is not None:
        why = "# This potential has local minima, so the start matters. Here is the one that linviz took."
        start = block(why, listed(problem.start.tolist(), "weights = np.array(", ")"))
    heading, *refit = ridge_estimator(problem, settings[OPTIONAL_LAMBDA], "y", "omega").splitlines()
    return block(
        heading,
        f"delta, kappa = {potential.delta!r}, {potential.kappa!r}"
        if KAPPA.applies(settings)
        else f"delta = {potential.delta!r}",
        start,
        "# Iteratively reweighted least squares: each row counts with ω(r) = ρ′(r)/r.",
        f"for _ in range({MAX_STEPS}):",
        "    fitted = X @ weights",
        "    u = np.maximum(np.abs(y - fitted) / delta, 1e-100)",
        f"    omega = {SCRIPTED_WEIGHTS[potential.name]}",
        *(f"    {line}" for line in refit),
        "    if np.abs(X @ weights - fitted).max() <= 1e-10 * min(delta, np.abs(y - fitted).max()):",
        "        break",
    )


MODEL = linear_regression(
    name="robust",
    title="Robust regression",
    order=6,
    summary="Refits again and again, giving less weight to points far from the fit, so outliers pull on it less.",
    parameters=(POTENTIAL, DELTA, KAPPA, OPTIONAL_LAMBDA, START, solvers("irls"), *FEATURES),
    knob=DELTA,
    latex=formula,
    loss=on_residuals(lambda settings: potential_of(settings).value, potential_of),
    penalty=HALF_SQUARED,
    solver=steps,
    path=Path(path, lambda_span),
    iteration=ITERATIVE,
    row_weights=lambda problem, settings, weights: potential_of(settings).relative_weight(residuals(problem, weights)),
    data_defaults={DELTA.name: default_delta},
    ranges={DELTA.name: delta_span},
    sweeps={DELTA.name: delta_sweep},
    checks=(rank_check(lambda _: "the one that IRLS reached from its start"),),
    script=script,
)
