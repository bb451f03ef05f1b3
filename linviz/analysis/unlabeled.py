"""Clusters and components, in the data's own units."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fit import fit, training_for
from linviz.analysis.jobs import analysis
from linviz.analysis.requests import FitRequest
from linviz.analysis.training import Solution
from linviz.core.arrays import Matrix, Vector
from linviz.core.pacing import checkpoint, counted


class Components(NamedTuple):
    directions: Matrix
    """One row per component, on the design."""
    mean: Vector
    """Of the design."""
    variances: Vector
    """Of every component, kept or not."""

    @property
    def ratios(self) -> Vector:
        return self.variances / (self.variances.sum() or 1)


def centers(solution: Solution) -> Matrix:
    return solution.features.term_scaling.undo(solution.weights)


@analysis
def elbow(request: FitRequest, counts: tuple[int, ...]) -> Vector:
    """The objective for each number of clusters."""
    trained, knob = training_for(request), request.model.knob
    assert knob is not None
    return np.array([trained.solve(request.settings.set(knob, count)).step.objective for count in counted(counts)])


@analysis
def _variances(request: FitRequest) -> Vector:
    design = training_for(request).problem.design
    checkpoint(4.0 * design.size * min(design.shape))
    return np.asarray(np.linalg.svd(design - design.mean(axis=0), compute_uv=False) ** 2 / len(design))


@analysis
def components(request: FitRequest) -> Components:
    assert request.model.knob is not None
    mean = training_for(request).problem.design.mean(axis=0)
    return Components(fit(request).solution.weights, mean, _variances(request.across(request.model.knob)))


def reconstruction(request: FitRequest, inputs: Matrix) -> Matrix:
    """Where the kept components put each row."""
    solution, found = fit(request).solution, components(request)
    return solution.features.term_scaling.undo(solution.outputs(inputs) @ found.directions + found.mean)
