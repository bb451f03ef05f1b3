"""Logistic regression against a reference class."""

from collections.abc import Sequence

import numpy as np

from linviz.base.notices import Notice, Refusal
from linviz.catalog.abilities.class_weights import (
    BALANCED_SCRIPT,
    CLASS_WEIGHTS,
    is_balanced,
    loss_weights,
    weighted_sum,
)
from linviz.catalog.abilities.inference import Deviances, GeneralizedLinear, Inference, Uncertainty
from linviz.catalog.abilities.linear import Linear, LinearScores
from linviz.catalog.abilities.thresholds import ON_PROBABILITY, THRESHOLD
from linviz.catalog.common import DESCENT, FEATURES, OPTIONAL_LAMBDA, PENALTY, solvers
from linviz.catalog.families.likelihood import Likelihood, scikit_learn_call, scores_script
from linviz.catalog.families.linear_classifier import row_space
from linviz.catalog.families.regression import has_ones, spectrum
from linviz.catalog.families.scripting import block
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices, Matrix
from linviz.core.likelihood.logistic import covariance_root, reference_coding, usual_reference
from linviz.core.steps import Step

REFERENCE: Parameter[str | None] = Parameter(
    "reference",
    "Reference class",
    "class",
    None,
    "The class that the others' log-odds are measured against. By default the first of two, or the last of more. "
    "Of two classes, the other one is positive.",
)


def chosen_index(settings: Settings, classes: Sequence[str]) -> int | None:
    """The place of the class that the user named. Its other spellings, such as Cat for cat, were merged into it."""
    chosen = settings[REFERENCE]
    if chosen is None or chosen in classes:
        return None if chosen is None else classes.index(chosen)
    alike = [index for index, name in enumerate(classes) if name.casefold() == chosen.casefold()]
    return alike[0] if len(alike) == 1 else None


def positive_index(settings: Settings, classes: Sequence[str]) -> int:
    return 0 if chosen_index(settings, classes) == 1 else 1


AGAINST_REFERENCE = ON_PROBABILITY._replace(positive=positive_index)


def reference_index(problem: Problem, settings: Settings) -> int:
    """A fold or an edit can lose the chosen class, and then the default is used."""
    chosen = chosen_index(settings, problem.classes)
    return usual_reference(len(problem.classes)) if chosen is None else chosen


def formula(settings: Settings, classes: int) -> str:
    loss = r"\log(1 + e^{-y_i \beta^\top x_i})" if classes == 2 else r"(-\log P(y_i \mid x_i))"
    norm = r"\|\beta\|_1" if settings[PENALTY] == "l1" else r"\|\beta\|^2"
    return weighted_sum(settings) + loss + r" + \lambda " + norm


def coding(problem: Problem, settings: Settings) -> Matrix:
    return reference_coding(len(problem.classes), reference_index(problem, settings))


def vector_names(problem: Problem, settings: Settings) -> tuple[str, ...]:
    reference = reference_index(problem, settings)
    return problem.classes[:reference] + problem.classes[reference + 1 :]


def reference_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    chosen, used = settings[REFERENCE], problem.classes[reference_index(problem, settings)]
    message = f"No training row has the class “{chosen}”, so “{used}” is the reference."
    is_missing = chosen is not None and chosen_index(settings, problem.classes) is None
    return [Notice("reference-missing", message)] if is_missing else []


def _root(problem: Problem, settings: Settings, weights: Array, groups: Indices | None = None) -> Array:
    row_weights = loss_weights(problem, settings) if is_balanced(settings) else None
    return covariance_root(row_space(problem), problem.labels, coding(problem, settings), weights, row_weights, groups)


def uncertainty(problem: Problem, settings: Settings, weights: Array) -> Uncertainty:
    if LIKELIHOOD.is_separable(problem, settings):
        raise Refusal("No standard errors: some classes are separable, so the weights have no finite estimate.")
    return Uncertainty(_root(problem, settings, weights), 1.0, None, spectrum(problem).null_space())


def deviances(problem: Problem, settings: Settings, weights: Array) -> Deviances:
    loss, totals = (
        MODEL.objective(problem, settings, weights),
        np.bincount(problem.labels, loss_weights(problem, settings)),
    )
    shares = totals / totals.sum() if has_ones(problem, settings) else np.full(len(totals), 1 / len(totals))
    return Deviances(2 * loss, float(-2 * totals @ np.log(shares)), -loss)


def equivalent(problem: Problem, settings: Settings) -> str:
    # With more classes scikit-learn penalizes K vectors, which is softmax and another problem.
    has_one = len(problem.classes) == 2 or settings[OPTIONAL_LAMBDA] == 0
    return scikit_learn_call(problem, settings, squared_factor=2) if has_one else ""


def script(problem: Problem, settings: Settings) -> str:
    return block(
        f"reference = {reference_index(problem, settings)}  # the class that the log-odds are measured against",
        scores_script(problem, settings, 2 if equivalent(problem, settings) else None, "w[:, reference] == 0"),
        AGAINST_REFERENCE.script(problem, settings),
        "weights = np.delete(weights - weights[:, [reference]], reference, axis=1)",
    )


def derivatives_script(settings: Settings) -> str:
    weighting = "slopes, curvatures = row_weights[:, None] * slopes, row_weights[:, None, None] * curvatures"
    return block(
        "from scipy.special import softmax",
        "chances = softmax(np.column_stack([np.zeros(len(y)), X @ weights]), axis=1)[:, 1:]",
        "slopes = chances - (y[:, None] == np.delete(np.arange(len(classes)), reference))",
        "curvatures = chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])",
        *([BALANCED_SCRIPT, weighting] if is_balanced(settings) else []),
    )


LIKELIHOOD = Likelihood(coding)
MODEL: Model = LIKELIHOOD.classifier(
    name="logistic",
    title="Logistic regression",
    order=12,
    summary="Makes each class's log-odds against a reference class linear, and the true classes likely.",
    parameters=(
        OPTIONAL_LAMBDA,
        PENALTY,
        THRESHOLD,
        CLASS_WEIGHTS,
        REFERENCE,
        solvers("newton", "irls", "gd", "sgd"),
        *DESCENT,
        *FEATURES,
    ),
    knob=OPTIONAL_LAMBDA,
    latex=formula,
    threshold=AGAINST_REFERENCE,
    linear=Linear(vector_names, fixed_score="ref."),
    predict=lambda problem, settings, weights: LinearScores(weights @ coding(problem, settings)),
    inference=Inference(
        uncertainty,
        _root,
        holds=lambda settings: settings[OPTIONAL_LAMBDA] == 0,
        script=derivatives_script,
        glm=GeneralizedLinear("odds", deviances),
    ),
    data_defaults={REFERENCE.name: lambda problem: problem.classes[usual_reference(len(problem.classes))]},
    checks=(*LIKELIHOOD.checks, reference_check),
    equivalent=equivalent,
    script=script,
)
