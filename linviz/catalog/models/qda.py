"""Quadratic discriminant analysis."""

from linviz.catalog.abilities.probabilities import SOFTMAX
from linviz.catalog.abilities.thresholds import ON_PROBABILITY, THRESHOLD
from linviz.catalog.common import STANDARDIZE
from linviz.catalog.families.gaussian_classes import SCRIPT, gaussians, singular_check
from linviz.catalog.families.scripting import block
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem, no_weights

SCORES = """\
scores = np.empty((len(design), len(classes)))
for k, mean in enumerate(means):
    W = whitening(Z[y == k] - mean, np.sum(y == k) - 1)
    distances = np.sum((((inputs - center) @ sphering - mean) @ W) ** 2, axis=1)
    scores[:, k] = log_priors[k] + np.linalg.slogdet(W)[1] - distances / 2"""


def script(problem: Problem, settings: Settings) -> str:
    answer = "scores.argmax(axis=1)"
    if len(problem.classes) == 2 and ON_PROBABILITY.is_moved(settings):
        answer = f"(np.exp(scores[:, 1] - np.logaddexp(*scores.T)) > {settings[THRESHOLD]!r}).astype(int)"
    return block(SCRIPT.format(columns="design") + SCORES, f"predicted = {answer}")


MODEL = Model(
    name="qda",
    title="Quadratic discriminant",
    task="classification",
    order=14,
    summary="Fits a Gaussian of its own shape to each class, and picks the likeliest class. Boundaries can bend.",
    parameters=(THRESHOLD, STANDARDIZE),
    knob=None,
    latex=lambda settings, classes: r"P(k \mid x) \propto \pi_k \, N(x;\, \mu_k, \Sigma_k)",
    predict=lambda problem, settings, weights: gaussians(problem, pooled=False),
    probabilities=SOFTMAX,
    threshold=ON_PROBABILITY,
    covariance="separate",
    solver=no_weights,
    checks=(singular_check(pooled=False),),
    script=script,
)
