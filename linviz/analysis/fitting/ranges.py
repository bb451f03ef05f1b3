"""The range over which each setting is worth turning."""

import math
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.catalog.common import BASIS, DEGREE
from linviz.catalog.parameters import Parameter, Value
from linviz.core.design.features import MAX_DESIGN_CELLS, MAX_POLYNOMIAL_DEGREE, Expansion
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, expansion_of, parameter_of
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN

FALLBACK = (1e-4, 1e4)
SLIDER_TERMS = 1000
CURVE_TERMS = 260
CURVE_CELLS = 1_500_000
"""Rows times terms. Each degree of a curve is fitted anew in each fold, so with many rows it stops sooner."""
ROUGH_VALUES = 9
OUTGROWN = 8
LOG_ROUNDING = 1e-9
"""In decades. A power of ten that rounding has nudged must not widen a range by a whole decade."""


@lru_cache(maxsize=4)
def knob_range(scene: Scene, parameter: Parameter[Value]) -> tuple[float, float]:
    """It holds still while points are edited, because it comes from the unedited table; and it holds the value."""
    request = FitRequest.of(scene).across(parameter)
    if len(scene.data.table) <= OUTGROWN * len(scene.data.unedited):
        request = replace(request, table=scene.data.unedited, start=())
    low, high = suited_range(request, parameter.name)
    value = scene.settings[parameter]
    if isinstance(value, int | float) and (value > 0 or parameter.kind != "log"):
        low, high = min(low, value), max(high, value)
    if parameter.kind == "log":
        return 10.0 ** math.floor(math.log10(low) + LOG_ROUNDING), 10.0 ** math.ceil(math.log10(high) - LOG_ROUNDING)
    return low, max(high, low + 1 if parameter.kind == "integer" else low)


@analysis
def suited_range(request: FitRequest, name: str) -> tuple[float, float]:
    parameter = parameter_of(request.model, name)
    assert parameter is not None
    try:
        if name == DEGREE.name:
            return 0, highest_degree(request, SLIDER_TERMS)
        problem = training_for(request).problem
        low, high = request.model.slider_range(problem, request.model.complete(problem, request.settings), parameter)
    except Refusal:
        low, high = math.inf, math.inf
    if math.isfinite(high) and low < high and (low > 0 or parameter.kind != "log"):
        return low, high
    return parameter.slider or (FALLBACK if parameter.kind == "log" else (parameter.low, min(parameter.high, 20)))


def highest_degree(request: FitRequest, most_terms: int) -> int:
    rows, basis = usable_rows(request.sample), request.settings[BASIS]
    count = max(len(rows.of_set(TRAIN)), 1)
    # Four times the rows reaches well past interpolation.
    top = MAX_POLYNOMIAL_DEGREE if basis == "polynomial" else min(int(DEGREE.high), max(60, 4 * count))
    most_terms = min(most_terms, MAX_DESIGN_CELLS // count)
    fitting = (d for d in range(top, 1, -1) if Expansion(basis, d).term_count(rows.encoding.is_plain) <= most_terms)
    return next(fitting, 1)


@lru_cache(maxsize=2)
def sweep_values(scene: Scene, parameter: Parameter[Value]) -> tuple[float, ...]:
    """Where a curve against this setting is computed."""
    request = FitRequest.of(scene)
    low, high = knob_range(scene, parameter)
    if parameter.name == DEGREE.name:
        rows = usable_rows(request.sample)
        # So that a refusal names the chosen degree, not the first on the way there that is too large.
        expansion_of(request.settings).check(len(rows.of_set(TRAIN)), rows.encoding.is_plain)
        high = max(_curve_degree(request.across(parameter)), scene.settings[DEGREE])
    # A setting that loosens the fit, such as γ, changes the design, so each of its values is a fit of its own.
    is_cheap = scene.task == "regression" and not (request.model.is_iterative(request.settings) or parameter.loosens)
    return sweep_grid(parameter.kind, low, high, 81 if is_cheap else 33)


def thinned(values: tuple[float, ...], most: int = ROUGH_VALUES) -> tuple[float, ...]:
    """Where a rough curve is computed: at both ends, and at a few values between."""
    return tuple(values[index] for index in np.unique(np.linspace(0, len(values) - 1, most).round().astype(int)))


@lru_cache(maxsize=32)
def sweep_grid(kind: str, low: float, high: float, count: int) -> tuple[float, ...]:
    if kind == "integer":
        dense = np.arange(low, min(high, 30) + 1)
        return tuple(np.union1d(dense, np.geomspace(min(high, 30), high, 16).round()).astype(int).tolist())
    # Three digits, so that a value taken from a curve is the very one that the panel shows.
    return tuple(float(f"{value:.3g}") for value in (np.geomspace if kind == "log" else np.linspace)(low, high, count))


@analysis
def _curve_degree(request: FitRequest) -> int:
    most_terms = CURVE_TERMS if request.model.task == "regression" else CURVE_TERMS // 4
    highest = highest_degree(request, min(most_terms, max(CURVE_CELLS // max(len(request.table), 1), 5)))
    if request.settings[BASIS] == "polynomial":  # far past interpolation, powers only squeeze the rest of the curve
        return min(highest, max(2 * (interpolating_degree(request) or highest), 6))
    return highest


@analysis
def interpolating_degree(request: FitRequest) -> int | None:
    """The first degree with as many parameters as training rows."""
    rows, expansion = usable_rows(request.sample), expansion_of(request.settings)
    wanted = len(rows.of_set(TRAIN)) - expansion.has_ones
    counts = (
        (d, Expansion(expansion.basis, d).term_count(rows.encoding.is_plain)) for d in range(int(DEGREE.high) + 1)
    )
    return next((degree for degree, count in counts if count >= wanted), None)
