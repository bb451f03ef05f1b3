"""Discriminant analysis against SciPy's normal densities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2, multivariate_normal

from linviz.analysis.fitting.fit import fit
from linviz.jobs.requests import FitRequest
from linviz.views.marks import Line
from tests.files.export.test_script import assert_repeats
from tests.scenes import scene_with
from tests.views.drawn import draw, vertices

RANDOM = np.random.default_rng(0)
LABELS = np.repeat([0, 1, 2], [30, 12, 18])
X = RANDOM.normal(size=(60, 2)) @ [[1, 0.6], [0, 2]] * (1 + LABELS[:, None] / 2) + np.eye(3, 2)[LABELS] * 2
BOTH = pytest.mark.parametrize("model", ["lda", "qda"])


def scene_of(model, x=X, labels=LABELS, **settings):
    cells = {f"x{at}": column for at, column in enumerate(x.T)}
    return scene_with(cells | {"y": np.array(list("abc"))[labels]}, model, **settings)


def normals(model, labels):
    parts = [X[labels == label] for label in np.unique(labels)]
    pooled = sum((len(part) - 1) * np.cov(part.T) for part in parts) / (len(X) - len(parts))
    return [multivariate_normal(part.mean(axis=0), pooled if model == "lda" else np.cov(part.T)) for part in parts]


def posteriors(model, labels=LABELS):
    joint = np.column_stack([normal.pdf(X) for normal in normals(model, labels)]) * np.bincount(labels)
    return joint / joint.sum(axis=1, keepdims=True)


def probabilities(scene, x):
    solution = fit(FitRequest.of(scene)).solution
    return solution.model.probabilities(solution.outputs(x))


@BOTH
def test_probabilities_follow_bayes_rule(model):
    assert_allclose(probabilities(scene_of(model), X), posteriors(model))
    assert not fit(FitRequest.of(scene_of(model))).notices


@BOTH
def test_the_threshold_moves_the_answers_and_the_script(model):
    scene = scene_of(model, labels=LABELS % 2, threshold=0.15)
    assert_array_equal(fit(FitRequest.of(scene)).solution.predict(X), posteriors(model, LABELS % 2)[:, 1] > 0.15)
    assert_repeats(scene)


@BOTH
def test_each_ellipse_holds_95_percent_of_its_class(model):
    drawn = draw(scene_of(model))
    for slot, normal in enumerate(normals(model, LABELS)):
        offsets = vertices(drawn.one(Line, color=slot)) - normal.mean
        assert_allclose(np.sum(offsets @ np.linalg.inv(normal.cov) * offsets, axis=1), chi2.ppf(0.95, 2))


@BOTH
def test_a_repeated_column_is_named_and_changes_nothing(model):
    x = np.column_stack([X, X @ [1, 2]])
    assert_allclose(probabilities(scene_of(model, x), x), posteriors(model))
    assert "combination of the others" in fit(FitRequest.of(scene_of(model, x))).notices[0].message


@pytest.mark.parametrize(
    ("model", "x", "labels", "cause"),
    [
        ("lda", np.column_stack([X, LABELS]), LABELS, "pooled covariance is singular: within every class"),
        ("qda", X * np.where(LABELS[:, None] == 1, [1, 0], 1), LABELS, "“b” is singular: within that class"),
        ("qda", X[:44], LABELS[:44], "“c” is singular: it needs at least 3 rows and has 2"),
    ],
)
def test_a_singular_covariance_is_named_with_its_cause(model, x, labels, cause):
    (notice,) = fit(FitRequest.of(scene_of(model, x, labels))).notices
    assert cause in notice.message
    assert_repeats(scene_of(model, x, labels))
