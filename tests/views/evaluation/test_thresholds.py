import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from linviz.analysis.reports.answers import fit_answer, strict
from linviz.analysis.statistics.coefficient_table import coefficient_table
from linviz.analysis.statistics.whole_fit import deviances
from linviz.base.notices import Refusal
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import toggle_test
from linviz.scene.scene import Split
from linviz.scene.tables.table import TEST, TRAIN
from linviz.views.marks import Boxes, Grip, Handle, Line, Rule
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, vertices, with_options

Y = (np.arange(200) % 8 == 0).astype(int)
X = np.random.default_rng(2).normal(size=(200, 2)) + np.outer(Y, [1.5, 0.6])
PEERS = {"logistic": LogisticRegression(C=np.inf, tol=1e-12), "knn": KNeighborsClassifier()}


def rare(model="logistic", **settings):
    return scene_with({"u": X[:, 0], "v": X[:, 1], "y": np.array(["no", "yes"])[Y]}, model, **settings)


def chances(model="logistic"):
    return PEERS[model].fit(X, Y).predict_proba(X)[:, 1]


@pytest.mark.parametrize("model", PEERS)
def test_the_roc_curve_and_its_area(model):
    drawn = draw(rare(model), "roc")
    wanted = np.column_stack(metrics.roc_curve(Y, chances(model), drop_intermediate=False)[:2])
    assert_allclose(vertices(drawn.one(Line, color="fit")), wanted)
    assert f"AUC {metrics.roc_auc_score(Y, chances(model)):.3f}" in drawn.frame.title


def test_precision_against_recall():
    drawn = draw(with_options(rare(), {"precision-recall": True}), "roc")
    precision, recall, _ = metrics.precision_recall_curve(Y, chances())
    wanted, shown = np.column_stack([recall, precision])[:-1], vertices(drawn.one(Line, color="fit"))
    apart = np.abs(shown[:, None] - wanted).max(axis=2)
    assert apart.min(axis=1).max() < 1e-12
    assert apart.min(axis=0).max() < 1 / 400


def test_an_svm_that_gives_up_on_the_rare_class_ranks_nothing():
    assert_allclose(vertices(draw(rare("svm"), "roc").one(Line, color="fit")), [[0, 0], [1, 1]])


def test_an_svm_whose_scores_are_all_small_ranks_as_its_larger_twin():
    """The margin times c and λ over c give the same fit, times c."""
    large, small = (
        vertices(draw(rare("svm", class_weights="balanced", margin=c, lam=100 / c), "roc").one(Line, color="fit"))
        for c in (1.0, 1e-6)
    )
    assert_allclose(small, large)


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm", "ls-classifier", "knn"])
def test_the_point_goes_where_it_is_dragged_and_the_confusion_matrix_follows(model):
    scene = rare(model, **({"class_weights": "balanced"} if model == "svm" else {}))
    drawn = draw(scene, "roc")
    curve = vertices(drawn.one(Line, color="fit"))
    x, y = curve[len(curve) // 2]
    moved = drawn.one(Handle).drag(scene, Grip(x - 1e-4, y + 1e-4))
    handle = draw(moved, "roc").one(Handle)
    assert (handle.x, handle.y) == pytest.approx((x, y))
    counts = [175 * (1 - x), 175 * x, 25 * (1 - y), 25 * y]
    assert draw(moved, "confusion").texts[:4] == [str(round(count)) for count in counts]


def test_the_histograms_and_their_threshold():
    scene = rare()
    moved = draw(scene, "scores").one(Rule, dashed=True).drag(scene, Grip(0.2012, 0))
    assert moved.settings[THRESHOLD] == 0.2
    drawn = draw(moved, "scores")
    for label in (0, 1):
        counts = np.histogram(chances()[label == Y], np.linspace(0, 1, 21))[0]
        bars = np.concatenate([mark.sides for mark in drawn.all(Boxes, color=label)])
        assert_allclose(bars[:, 0] // 0.05, np.flatnonzero(counts))
        heights = counts[counts > 0] / np.histogram(chances()[Y == 0], np.linspace(0, 1, 21))[0].max()
        assert_allclose(
            bars[:, 2] + bars[:, 3], (2 * label - 1) * heights ** (0.5 if "√" in drawn.frame.y.label else 1)
        )
    right, alarms, missed, found = metrics.confusion_matrix(Y, chances() > 0.2).ravel()
    assert drawn.texts[1:] == [
        f"yes: {missed} missed",
        f"{found} found",
        f"no: {right} right",
        f"{alarms} false alarms",
    ]


def test_test_rows_count_only_once_revealed():
    scene = with_options(rare(split=Split(0, 0.3)), {"confusion-rows": "test"})
    for shown, row_set in ((scene, TRAIN), (toggle_test(scene), TEST)):
        counts = [int(word) for text in draw(shown, "scores").texts[1:] for word in text.split() if word.isdigit()]
        assert sum(counts) == (scene.data.table.sets.values == row_set).sum()


@pytest.mark.parametrize("view", ["scores", "roc"])
def test_three_classes_are_not_offered_a_view_of_two(view):
    with pytest.raises(Refusal, match="does not apply"):
        draw(scene_with(noisy_cells(3), "softmax"), view)


def test_the_reported_rates():
    found, called = strict(fit_answer(rare(threshold=0.3), None))["metrics"]["train"], chances() > 0.3
    assert found["confusion"] == metrics.confusion_matrix(Y, called).tolist()
    wanted = {
        "sensitivity": metrics.recall_score(Y, called),
        "specificity": metrics.recall_score(Y, called, pos_label=0),
        "precision": metrics.precision_score(Y, called),
        "auc": metrics.roc_auc_score(Y, chances()),
        "log_loss": metrics.log_loss(Y, chances()),
        "baseline_error": 1 / 8,
    }
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    assert strict(fit_answer(rare(threshold=1), None))["metrics"]["train"]["precision"] is None


def test_deviance_and_odds_ratios():
    request, peer = FitRequest.of(rare()), sm.GLM(Y, sm.add_constant(X), sm.families.Binomial()).fit()
    assert_allclose(deviances(request), (peer.deviance, peer.null_deviance, peer.aic, peer.bic_llf))
    table = coefficient_table(request, False)
    assert_allclose([row[table.header.index("odds ratio")] for row in table.rows], np.exp(peer.params))
