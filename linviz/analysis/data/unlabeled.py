"""Clusters and components in the data's own units, and the columns' loadings on the components."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import counted
from linviz.catalog.models.pca import decomposition
from linviz.core.arrays import Matrix, Vector
from linviz.core.unsupervised.kmeans import assign
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

ROUGH_ROWS = 600


class Components(NamedTuple):
    directions: Matrix
    """One row per component, on the design."""
    variances: Vector
    """The variance of every component, kept or not."""

    @property
    def ratios(self) -> Vector:
        return self.variances / (self.variances.sum() or 1)


def centers(solution: Solution) -> Matrix:
    return solution.features.term_scaling.undo(solution.weights)


@analysis
def elbow(request: FitRequest, counts: tuple[int, ...], rough: bool = False) -> Vector:
    """The objective for each number of clusters. If `rough`, the centers are fitted to a few of the rows."""
    trained, knob = training_for(request), request.model.knob
    assert knob is not None
    design = trained.problem.design
    if rough:
        some = np.random.default_rng(0).permutation(len(design))[:ROUGH_ROWS]
        trained = replace(trained, problem=replace(trained.problem, design=design[some], memo={}))
    steps = (trained.solve(request.settings.set(knob, count)).step for count in counted(counts))
    return np.array([assign(design, step.weights)[1] if rough else step.objective for step in steps])


@analysis
def components(request: FitRequest) -> Components:
    return Components(fit(request).solution.weights, decomposition(training_for(request).problem)[1])


class Loadings(NamedTuple):
    """The loadings, the longest first."""

    names: tuple[str, ...]
    arrows: Matrix
    """A row for each column: its entries in the two components."""


@analysis
def loadings(request: FitRequest) -> Loadings:
    trained = training_for(request)
    components, variances = decomposition(trained.problem)
    if len(variances) < 2 or not variances[0]:
        raise Refusal("A biplot needs two components, and so at least two features and two different rows.")
    arrows, names = components[:2].T, trained.features.design_names()
    order = np.argsort(-np.linalg.norm(arrows, axis=1), kind="stable")
    return Loadings(tuple(names[at] for at in order), arrows[order])
