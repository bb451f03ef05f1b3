"""The objective of a robust fit along each step of IRLS, and the majorant that the step minimizes."""

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.playback import recording
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.losses import residuals
from linviz.core.arrays import Matrix
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

MOST_STEPS = 5
ALONG = np.linspace(0, 1.5, 25)
"""Places on the line through a step, which starts at 0 and ends at 1."""


@analysis
def along_steps(request: FitRequest) -> tuple[Matrix, Matrix]:
    """The objective and its majorant at the places `ALONG`, with a column for each of the first steps."""
    run, loss = recording(request), request.model.residual_loss
    assert loss is not None
    assert loss.potential is not None
    problem, settings = training_for(request).posed(request.settings)[1], run.final.settings
    potential, weights = loss.potential(settings), [step.weights for step in run.steps[: MOST_STEPS + 1]]
    objective, gap = np.zeros((2, len(ALONG), len(weights) - 1))
    for place, step in np.ndindex(objective.shape):
        checkpoint(3.0 * problem.design.size + 100.0 * len(problem.target))
        moved = weights[step] + ALONG[place] * (weights[step + 1] - weights[step])
        touching, now = residuals(problem, weights[step]), residuals(problem, moved)
        objective[place, step] = request.model.objective(problem, settings, moved)
        gap[place, step] = np.sum(potential.majorant(now, touching) - potential.value(now))
    return objective, objective + gap
