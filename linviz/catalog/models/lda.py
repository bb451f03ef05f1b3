"""Linear discriminant analysis."""

from collections.abc import Iterator

from linviz.catalog.abilities.linear import LINEAR
from linviz.catalog.abilities.probabilities import SOFTMAX
from linviz.catalog.abilities.thresholds import ON_PROBABILITY, THRESHOLD
from linviz.catalog.common import BASIS, DEGREE, STANDARDIZE
from linviz.catalog.families.gaussian_classes import SCRIPT, gaussians, singular_check
from linviz.catalog.families.scripting import block
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.steps import Step

SCORES = """\
W = whitening(Z - means[y], len(y) - len(classes))
slopes = sphering @ W @ W.T @ means.T
weights = np.vstack([log_priors - np.sum((means @ W) ** 2, axis=1) / 2 - center @ slopes, slopes])"""


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    yield Step(gaussians(problem, pooled=True).linear_weights(), 0.0, "converged")


MODEL = Model(
    name="lda",
    title="Linear discriminant",
    task="classification",
    order=14,
    summary="Fits a Gaussian to each class, all of one shape, and picks the likeliest class. Boundaries are straight.",
    parameters=(THRESHOLD, BASIS, DEGREE, STANDARDIZE),
    knob=None,
    latex=lambda settings, classes: r"P(k \mid x) \propto \pi_k \, N(x;\, \mu_k, \Sigma)",
    linear=LINEAR,
    probabilities=SOFTMAX,
    threshold=ON_PROBABILITY,
    covariance="pooled",
    solver=steps,
    checks=(singular_check(pooled=True),),
    script=lambda problem, settings: block(
        SCRIPT.format(columns="design[:, 1:]") + SCORES, ON_PROBABILITY.script(problem, settings)
    ),
)
