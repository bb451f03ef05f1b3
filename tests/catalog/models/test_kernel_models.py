"""The kernel models against the textbook's linear system and scikit-learn's SVC."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from linviz.analysis.fitting.fit import fit, training_for
from linviz.catalog.common import LAMBDA
from linviz.catalog.families.kernels import GAMMA
from linviz.catalog.models.kernel_svm import shared_memo
from linviz.catalog.problem import Problem
from linviz.jobs.requests import FitRequest
from linviz.views.marks import Line
from linviz.views.registry import suited_views
from linviz.views.view import Hover
from tests.files.export.test_script import assert_repeats
from tests.scenes import scene_with
from tests.views.drawn import draw, words_of

GRID = np.reshape(np.meshgrid(np.linspace(-3, 3, 7), np.linspace(-2, 2, 5)), (2, -1)).T


def moons(rows, model, **settings):
    """Standardized already, and with classes of unequal size."""
    x, labels = make_moons((rows // 3, rows - rows // 3), noise=0.25, random_state=0)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = labels if model == "kernel-svm" else 5 + labels + x[:, 0]
    cells = {"u": x[:, 0], "v": x[:, 1], "y": ["ab"[one] for one in y] if model == "kernel-svm" else y}
    return scene_with(cells, model, **settings), x, y


def ridge_system(x, y, lam, gamma):
    """K, the intercept and α."""
    kernel, ones = rbf_kernel(x, gamma=gamma), np.ones((len(y), 1))
    solved = np.linalg.solve(np.block([[0, ones.T], [ones, kernel + lam * np.eye(len(y))]]), np.append(0, y))
    return kernel, solved[0], solved[1:]


@pytest.mark.parametrize(("lam", "gamma"), [(1.0, None), (1e-4, 0.05), (0.01, 30.0), (1.0, 1e5)])
def test_ridge_solves_the_system_with_a_free_intercept(lam, gamma):
    scene, x, y = moons(90, "kernel-ridge", lam=lam, gamma=gamma)
    request, (kernel, intercept, alpha) = FitRequest.of(scene), ridge_system(x, y, lam, gamma or 1 / 2)
    for rows in GRID, x, x[:9] + 0.001:
        expected = rbf_kernel(rows, x, gamma=gamma) @ alpha + intercept
        assert_allclose(fit(request).solution.outputs(rows), expected, atol=1e-7)
        assert_allclose(training_for(request).sweep(request.settings, LAMBDA, (lam, 5), rows)[0], expected, atol=1e-6)
    assert fit(request).penalty == pytest.approx(lam / 2 * alpha @ kernel @ alpha)


@pytest.mark.parametrize("lam", [1e-4, 1.0])
def test_ridge_on_a_kernel_of_low_rank_solves_the_same_system(lam):
    scene, x, y = moons(400, "kernel-ridge", lam=lam, gamma=0.01)
    request, (_, intercept, alpha) = FitRequest.of(scene), ridge_system(x, y, lam, 0.01)
    for rows in GRID, GRID[:, ::-1], GRID[:-1], x:
        expected = rbf_kernel(rows, x, gamma=0.01) @ alpha + intercept
        assert_allclose(fit(request).solution.outputs(rows), expected, atol=1e-6)


@pytest.mark.parametrize(("classes", "lam"), [(2, 0.01), (3, 1.0), (3, 200.0)])
def test_a_fit_after_points_have_moved_is_the_fit_from_scratch(classes, lam, monkeypatch):
    request, random = FitRequest.of(moons(30, "kernel-svm", lam=lam, gamma=0.3)[0]), np.random.default_rng(0)
    labels = np.arange(420) % classes
    x = random.normal(size=(420, 2)) + labels[:, None]

    def scores(rows):
        problem = Problem(rows, labels.astype(float), classes=tuple("abc"[:classes]))
        settings = request.model.complete(problem, request.settings)
        (step,) = request.model.steps(problem, settings)
        assert step.status == "converged"
        return request.model.predictor(problem, settings, step.weights)(GRID)

    shared_memo.cache_clear()
    frames = [x, np.vstack([x[0] + 0.1, x[1:]]), np.vstack([x[0] + 3, x[1:]]), np.vstack([-x[:5], x[5:]])]
    warm = [scores(rows) for rows in frames]
    monkeypatch.setattr("linviz.core.kernel.ROUGH_ROWS", 1000)
    for rows, found in zip(frames, warm, strict=True):
        shared_memo.cache_clear()
        assert 0 < np.abs(found - scores(rows)).max() < 1e-3  # by another way, to the same fit


@pytest.mark.parametrize("weights", ["none", "balanced"])
def test_the_svm_is_svc_from_any_earlier_fit(weights):
    scene, x, y = moons(400, "kernel-svm", lam=0.25, margin=2.0, class_weights=weights)
    for gamma in 0.5, 0.7, 20.0, 0.1:  # each starts from the one before
        result = fit(FitRequest.of(scene).setting(GAMMA, gamma))
        peer = SVC(C=2, gamma=gamma, tol=1e-8, class_weight={"none": None}.get(weights, weights)).fit(x, y)
        assert_allclose(result.solution.outputs(GRID) @ [-1, 1], 2 * peer.decision_function(GRID), atol=2e-3)
        assert not result.notices


@pytest.mark.parametrize("classes", [2, 3])
def test_an_intercept_that_is_not_unique_does_not_depend_on_the_fit_before(classes):
    x, labels = np.random.default_rng(0).normal(size=(300, 2)), np.arange(300) % classes
    cells = {"u": x[:, 0], "v": x[:, 1], "y": ["abc"[one] for one in labels]}
    request = FitRequest.of(scene_with(cells, "kernel-svm", lam=200.0, standardize=False))
    first, second = (training_for(request).solve(request.settings).outputs(x) for _ in range(2))
    assert_allclose(first, second, atol=1e-6)
    if classes == 2:
        assert_allclose(first @ [-1, 1], SVC(C=1 / 200, gamma=0.5).fit(x, labels).decision_function(x), atol=1e-6)


@pytest.mark.parametrize("exact_rows", [1000, 100])
def test_the_svms_sweep_is_its_fits_from_scratch_down_to_a_hard_margin(exact_rows, monkeypatch):
    monkeypatch.setattr("linviz.core.kernel.EXACT_ROWS", exact_rows)
    monkeypatch.setattr("linviz.core.kernel.MOST_LANDMARKS", 100)
    x, labels = np.random.default_rng(0).normal(size=(120, 5)), np.arange(120) % 3
    cells = dict(zip("pqrst", x.T, strict=True)) | {"y": ["abc"[one] for one in labels]}
    request, lambdas = FitRequest.of(scene_with(cells, "kernel-svm")), (1e-6, 1e-4, 0.1, 0.2, 0.4, 100, 200)
    trained = training_for(request)
    trained.problem.memo.clear()  # the other case has left its landmarks
    for lam, scores in zip(lambdas, trained.sweep(request.settings, LAMBDA, lambdas, x / 2), strict=True):
        trained.problem.memo.clear()
        shared_memo.cache_clear()
        assert_allclose(scores, trained.solve(request.settings.set(LAMBDA, lam)).outputs(x / 2), atol=1e-3)


@pytest.mark.parametrize("model", ["kernel-ridge", "kernel-svm"])
def test_a_long_table_gets_landmarks_and_says_so(model):
    scene, x, y = moons(1100 if model == "kernel-ridge" else 3000, model, gamma=0.1)
    result = fit(FitRequest.of(scene))
    assert [notice.code for notice in result.notices] == ["landmarks"]
    assert len(result.solution.weights) == 1 + 500
    if model == "kernel-svm":
        peer = SVC(gamma=0.1, tol=1e-8).fit(x, y)
        assert_allclose(result.solution.outputs(x) @ [-1, 1], peer.decision_function(x), atol=1e-3)
    else:
        kernel, intercept, alpha = ridge_system(x, y, 1.0, 0.1)
        assert_allclose(result.solution.outputs(x), kernel @ alpha + intercept, atol=1e-6)
        assert_repeats(scene)


def test_the_hovered_points_bumps_add_up_to_the_curve():
    scene = scene_with({"x": [0.0, 1, 3], "y": [2.0, 5, 4]}, "kernel-ridge", lam=1.0)
    solution, bumps = fit(FitRequest.of(scene)).solution, []
    for row in range(3):
        marks = draw(scene, hover=Hover("data", 0, 0, row)).marks
        bumps += [mark for mark in marks if isinstance(mark, Line) and mark.label.startswith("its bump")]
    assert_allclose(sum(bump.y for bump in bumps) - 2 * solution.weights[0], solution.outputs(bumps[0].x[:, None]))


def test_only_support_vectors_have_a_bump_and_no_view_shows_coefficients():
    scene, x, y = moons(30, "kernel-svm", lam=0.1)
    support = SVC(C=10, gamma=0.5, tol=1e-8).fit(x, y).support_
    for row in support[0], np.setdiff1d(range(30), support)[0]:
        words = " ".join(words_of(draw(scene, hover=Hover("data", 0, 0, int(row)))))
        assert f"{len(support)} support vectors" in words
        assert ("its bump" if row in support else "no bump: not a support vector") in words
    assert not suited_views(scene).keys() & {"coefficients", "path", "weight-space", "bowl", "unit-balls"}
