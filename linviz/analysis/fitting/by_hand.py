"""A line or boundary placed by hand, as a solution like any other."""

import numpy as np
from msgspec.structs import replace

from linviz.analysis.fitting.fit import solution_of, training_for
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.steps import Step
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Placed


@analysis
def first_placement(request: FitRequest) -> Placed:
    """Where the handles wait: on a level line through the middle of the training rows."""
    trained = training_for(request)
    checkpoint(5.0 * trained.inputs.size)
    if not trained.inputs.size:
        return ()
    low, high = float(trained.inputs[:, 0].min()), float(trained.inputs[:, 0].max())
    reach = 0.35 * (high - low) or 0.25
    height = float((trained.inputs[:, -1] if trained.problem.classes else trained.problem.target).mean())
    return ((low + high) / 2 - reach, height), ((low + high) / 2 + reach, height)


@analysis
def placed_solution(request: FitRequest, placed: Placed) -> Solution | None:
    """None where two points cannot stand for this model's weights."""
    trained, model = training_for(request), request.model
    weights = trained.weights_through(np.array(placed or first_placement(request)), request.settings)
    if weights is None or not model.linear:
        return None
    basis, problem = trained.posed(request.settings)
    settings = model.complete(problem, request.settings)
    step = Step(weights, model.objective(problem, settings, weights))
    predictor = model.predictor(problem, settings, weights)
    return Solution(
        settings, trained.features, basis, step, predictor, trained.label_indices, problem.classes, trained.filling
    )


def attempt_of(request: FitRequest, placed: Placed) -> Solution:
    """The placed solution or, where there can be none, the fit."""
    return placed_solution(replace(request, start=()), placed) or solution_of(request)
