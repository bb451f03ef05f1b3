"""The plane that a classifier of many features is drawn in, and the menus on the axes."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale

from linviz.analysis.fitting.fit import predictions, solution_of
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_features
from linviz.scene.scene import Split
from linviz.scene.sources import set_split
from linviz.scene.terms import with_formula
from linviz.views.marks import Note, Points, Shade
from linviz.views.view import Context
from tests.scenes import configured, noisy_cells, scene_with
from tests.views.drawn import cells, draw, scene_from, with_options, words_of

X, LABELS = load_wine(return_X_y=True)


def iris():
    scene = scene_from("iris", "softmax")
    numbers = (column.name for column in scene.data.table.columns if column.kind == "number")
    return set_features(set_split(scene, Split()), tuple(numbers))


def wine(model, classes=3, **settings):
    columns = {f"x{index}": values for index, values in enumerate(X.T)}
    labels = np.array(list("abc"))[LABELS % classes]
    return scene_with(columns | {"y": labels}, model, features=columns, **settings)


def agreement(scene, drawn):
    """Read off the picture: the tint under each row against the model's answer for it."""
    shade, context = drawn.one(Shade), Context.of(scene)
    x, y, _ = np.array([row for _, row in sorted(drawn.rows.items())]).T
    (left, right, bottom, top), (height, width) = shade.limits, shade.slots.shape
    at = np.rint([(y - bottom) / (top - bottom) * (height - 1), (x - left) / (right - left) * (width - 1)])
    return np.mean(shade.slots[tuple(at.astype(int))] == predictions(context.source, context.request.sample))


def choose(menu, title, scene):
    (choice,) = (choice for group in menu() for choice in group if choice.title == title)
    return choice.edit(scene)


def test_the_pair_on_the_axes_is_the_best_of_all_pairs():
    scene = iris()
    names, solution = scene.columns.features, solution_of(FitRequest.of(scene))
    rows = cells(scene, *names, row_set=0)

    def share(pair):
        held = np.where(np.isin(names, pair), rows, rows.mean(axis=0))
        return np.mean(solution.predict(held) == solution.predict(rows))

    frame = draw(scene).frame
    assert share((frame.x.label, frame.y.label)) == max(map(share, combinations(names, 2))) >= 0.98


@pytest.mark.parametrize(
    ("scene", "label"),
    [
        (wine("softmax"), "first direction of the scores"),
        (wine("svm", degree=2), "first direction of the scores"),
        (wine("lda"), "first direction of the scores"),
        (wine("logistic", 2, lam=1.0, threshold=0.9), "log-odds of y = b"),
        (wine("ls-classifier", 2, threshold=0.3), "score of y = b"),
        (wine("svm", 2, threshold=1.5), "score of y = b"),
        (with_formula(scene_with(noisy_cells(2), "softmax"), "y ~ log(u) * color"), "log-odds of y = dog"),
    ],
)
def test_where_no_pair_will_do_the_rows_lie_in_their_regions_among_the_scores(scene, label):
    drawn = draw(scene)
    assert drawn.frame.x.label == label
    assert agreement(scene, drawn) >= 0.98


def test_without_a_true_plane_there_are_fishers_directions_and_no_regions():
    drawn = draw(wine("knn"))
    assert not drawn.all(Shade)
    assert drawn.all(Points, label="wrong")
    shown = np.array([row[:2] for _, row in sorted(drawn.rows.items())])
    oracle = LinearDiscriminantAnalysis().fit_transform(scale(X), LABELS)
    assert np.abs(np.diag(np.corrcoef(shown.T, oracle.T), 2)).min() > 0.999


def test_a_chosen_plane_has_regions_and_says_its_agreement():
    scene = wine("knn")
    scene = choose(draw(scene).frame.x_menu, "x2", scene)
    drawn = draw(scene)
    said = int(drawn.one(Note).text.removeprefix("Only ").split("%")[0])
    assert drawn.frame.x.label == "x2"
    assert said == pytest.approx(100 * agreement(scene, drawn), abs=4)
    assert not draw(choose(drawn.frame.y_menu, "The best plane for this fit", scene)).all(Shade)


def test_a_plane_stays_while_it_is_true():
    first, sparse = (wine("softmax", penalty="l1", lam=lam) for lam in (1.0, 60.0))
    assert draw(sparse).frame.x.label in sparse.columns.features
    assert draw(sparse, first_fit=FitRequest.of(first)).frame.x.label == "first direction of the scores"
    assert draw(first, first_fit=FitRequest.of(sparse)).frame.x.label == "first direction of the scores"


def test_a_regressions_axes_lead_to_each_of_its_pictures():
    scene = scene_from("stackloss", "least-squares")
    first, second, _ = scene.columns.features
    for axis, title, labels in (
        ("x_menu", second, (second, "stack loss")),
        ("y_menu", first, (second, first)),
        ("x_menu", first, (first, second)),
        ("y_menu", "stack loss", (first, "stack loss")),
        ("x_menu", "The prediction", ("predicted stack loss", "actual stack loss")),
    ):
        scene = choose(getattr(draw(scene).frame, axis), title, scene)
        assert (draw(scene).frame.x.label, draw(scene).frame.y.label) == labels


def test_a_fit_on_two_features_can_swap_one_for_another_column():
    scene = with_options(wine("softmax"), {"x": "x3", "y": "x1"})
    scene = draw(scene).frame.buttons[0].edit(scene)
    assert scene.columns.features == ("x3", "x1")
    assert choose(draw(scene).frame.y_menu, "Fit on x9 instead", scene).columns.features == ("x3", "x9")


def test_the_quadratic_discriminant_answers_with_probabilities():
    words = words_of(draw(configured(scene_from("iris", "qda")), "cursor"))
    assert "yes" not in words
    assert "probability" in words
