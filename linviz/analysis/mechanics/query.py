"""How a model computes its prediction for one query point."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice, input_means, inputs_on
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.analysis.weights.equation import design_names
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.linear import IDENTITY
from linviz.catalog.abilities.neighbors import Neighborhood, Voters
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest, Sample
from linviz.scene.tables.table import TRAIN


class Query(NamedTuple):
    """A row by its id, or else a position on a slice."""

    row: int | None = None
    at: Slice | None = None
    x: float = 0.0
    y: float = 0.0


class Products(NamedTuple):
    """A linear model's scores are `terms @ coefficients`. A column of ones, if there is one, comes first."""

    names: tuple[str, ...]
    terms: Vector
    coefficients: Matrix
    """One column per weight vector."""


class NeighborVote(NamedTuple):
    voters: Voters
    inputs: Matrix
    targets: Vector
    ids: Vector
    reach: Vector
    """The ball's radius along each input, in that input's units."""


class QueryAnswer(NamedTuple):
    inputs: Vector
    outputs: Array
    """The prediction, or a score per class."""
    winner: int
    """For a classifier, the place of its answer among the scores."""
    products: Products | None
    vote: NeighborVote | None


@analysis
def default_query(sample: Sample) -> Vector:
    """A query point that does not depend on the fit: between two classes, or a little off the mean."""
    rows = usable_rows(sample)
    checkpoint(6.0 * rows.inputs.size)
    inputs, target = rows.inputs[rows.sets == TRAIN], rows.target[rows.sets == TRAIN]
    if not len(inputs):
        raise Refusal("There are no rows to train on. Add some points.")
    if not rows.labels:
        return np.asarray(input_means(sample) + 0.6 * inputs.std(axis=0))
    present = np.unique(target)
    second, last = (inputs[target == label].mean(axis=0) for label in present[-2:][[0, -1]])
    return np.asarray(0.46 * last + 0.34 * second + 0.2 * input_means(sample))


@analysis
def default_query_row(sample: Sample) -> int:
    """The id of the training row that is nearest to the default query point."""
    rows, query = usable_rows(sample), default_query(sample)
    checkpoint(6.0 * rows.inputs.size)
    train = rows.of_set(TRAIN)
    return int(rows.ids[train[((rows.inputs[train] - query) ** 2).sum(axis=1).argmin()]])


@analysis
def answer_query(source: Job, request: FitRequest, query: Query) -> QueryAnswer:
    solution: Solution = source.result()
    rows = usable_rows(request.sample)
    if query.at is not None:
        inputs = inputs_on(query.at, np.array([query.x]), np.array([query.y]))
    elif not len(inputs := rows.inputs[rows.ids == query.row]):
        raise Refusal("This row is skipped, so the model has no answer for it.")
    outputs = solution.outputs(inputs)[0]
    if np.isnan(solution.features.terms.expand(inputs)).any():
        raise Refusal("A term is undefined here, so the model has no answer.")
    if request.model.linear and not np.isfinite(outputs).all():
        raise Refusal("The fit is too large to compute with here.")
    return QueryAnswer(
        inputs[0],
        outputs,
        int(np.argmax(solution.deciding(outputs))),
        _products(solution, request, inputs) if request.model.linear and request.model.link is IDENTITY else None,
        _neighbor_vote(request.model.neighbors, request, inputs) if request.model.neighbors else None,
    )


def _products(solution: Solution, request: FitRequest, inputs: Matrix) -> Products:
    features = solution.features
    first = int(not features.expansion.has_ones)
    coefficients = features.term_coefficients(solution.weights)
    terms = np.append(1.0, features.terms.expand(inputs))
    names = design_names(request.sample, features.expansion)
    return Products(names, terms[first:], coefficients.reshape(len(terms), -1)[first:])


def _neighbor_vote(neighbors: Neighborhood, request: FitRequest, inputs: Matrix) -> NeighborVote:
    trained, rows = training_for(request), usable_rows(request.sample)
    voters = neighbors.voters(trained.problem, fit(request).solution.settings, trained.features.design(inputs)[0])
    chosen = rows.of_set(TRAIN)[voters.rows]
    reach = voters.radius * trained.features.term_scaling.scale
    if tuple(trained.features.names()) != rows.encoding.names:
        reach = np.full(inputs.shape[1], np.nan)  # a ball among other columns is no ball among the inputs
    return NeighborVote(voters, rows.inputs[chosen], rows.target[chosen], rows.ids[chosen], reach)
