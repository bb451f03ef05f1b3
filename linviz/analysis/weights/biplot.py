"""The columns' loadings on the first two principal components."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.base.notices import Refusal
from linviz.catalog.models.pca import decomposition
from linviz.core.arrays import Matrix
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest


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
