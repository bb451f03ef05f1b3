"""The pictures that a view's switch leads to."""

import re
from contextlib import suppress

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.scene.edits import set_display
from linviz.scene.scene import Split
from linviz.scene.sources import set_split
from linviz.scene.tables.table import TEST, TRAIN
from linviz.views.marks import Heat, Line, Note, Points, Sheet, Text
from linviz.views.registry import view_named
from tests.scenes import scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options, words_of
from tests.views.test_every_view import TABLES, scene_called


def test_rows_stand_at_the_probability_of_their_own_class():
    scene = scene_from("iris", "softmax", lam=0.5, standardize=False)
    drawn = draw(with_options(scene, {"by-probability": True}), "loss-shape")
    x, labels = cells(scene, *scene.columns.features), cells(scene, "species")[:, 0].astype(int)
    expected = LogisticRegression(C=1, tol=1e-10, max_iter=1000).fit(x, labels).predict_proba(x)[range(150), labels]
    shares, losses = np.array([drawn.rows[row][:2] for row in range(150)]).T
    assert shares == pytest.approx(expected, abs=1e-5)
    assert losses == pytest.approx(-np.log(shares))
    assert drawn.texts == ["P = 0.05 costs 3.0", "P = 0.5 costs 0.69", "P = 0.9 costs 0.11"]


def test_a_switch_is_idle_where_its_picture_does_not_apply():
    scene = with_options(scene_from("blobs", "svm"), {"by-probability": True})
    assert draw(scene, "loss-shape").frame.title == "Loss against the margin"
    assert "by-probability" not in [one.name for one in view_named(scene, "loss-shape").options(scene)]


def typed(model="softmax", settings=None, **options):
    named = {f"own-{name}": value for name, value in options.items()}
    return draw(with_options(scene_from("blobs", model, **settings or {}), {"own-numbers": True} | named), "working")


def test_the_worked_example():
    *_, table, losses = typed().one(Sheet).blocks
    assert [list(row) for row in table.rows[1:]] == [
        ["cat", "−0.90", "0.00", "0.41", "0.11"],
        ["dog", "0.40", "–", "1.49", "0.40"],
        ["bird", "0.60", "1.20", "1.82", "0.49"],
    ]
    assert losses.title == "losses, at margin 1"
    assert losses.rows == [["hinge", "1.20"], ["−log P(dog)", "0.91"]]


def test_typed_numbers_take_the_margin_of_the_svm_and_do_not_overflow():
    drawn = typed("svm", {"margin": 2.0}, w="[1, 0]; [0, −1];", x="900 -1", **{"class": "class 2"})
    assert drawn.one(Sheet).blocks[-1].title == "losses, at margin 2"
    assert drawn.one(Sheet).blocks[-1].rows == [["hinge", "901.00"]]
    drawn = typed(w="[1, 0]; [0, −1];", x="900 -1", **{"class": "class 2"})
    assert drawn.one(Sheet).blocks[-1].rows[1] == ["−log P(class 2)", "899.00"]
    assert not re.search("nan|inf|∞|undefined", " ".join(words_of(drawn)))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"x": "1 2"}, "x has 2 numbers, but each row of W has 3"),
        ({"x": "0,5 1"}, "“0,5” in x is not a number"),
        ({"x": "1 nan 1"}, "must lie within"),
        ({"x": ""}, "Type from 1 to 10 numbers"),
        ({"w": "1 2 3"}, "a row for each of 2 to 10 classes"),
        ({"w": "1 2 3; 1 2"}, "Row 2 of W has 2 numbers"),
        ({"w": "a: 1 2 3; a: 1 2 3"}, "same name"),
    ],
)
def test_mistyped_numbers_get_a_sentence(options, fault):
    assert fault in typed(**options).one(Note).text


@pytest.mark.parametrize("is_revealed", [True, False])
def test_images_stand_beside_their_nearest_training_images(is_revealed):
    pixels = np.random.default_rng(0).uniform(size=(40, 9))
    table = {f"p{at}": pixels[:, at] for at in range(9)} | {"y": list("ab" * 20)}
    scene = set_split(scene_with(table, "knn", k=3, standardize=False), Split(test=0.25))
    scene = with_options(set_display(scene, test_revealed=is_revealed), {"first-image": 2})
    sets, drawn = scene.data.table.sets.values, draw(scene, "weight-images")
    tiles = np.array([tile.values[::-1].ravel() for tile in drawn.all(Heat)]).reshape(4, 4, 9)
    assert (tiles[:, 0] == pixels[sets == (TEST if is_revealed else TRAIN)][1:5]).all()
    train, odd = pixels[sets == TRAIN], 0
    for image, *nearest in tiles:
        assert (nearest == train[np.linalg.norm(train - image, axis=1).argsort()[:3]]).all()
        own, *others = (np.flatnonzero((pixels == one).all(axis=1))[0] % 2 for one in (image, *nearest))
        against = sum(other != own for other in others)
        odd += against + (against > 1)
    assert len(drawn.all(Line, color="accent")) == odd


def test_the_row_of_balls_has_each_power_and_marks_the_models_own():
    drawn = draw(with_options(scene_from("correlated", "lasso"), {"ball-row": True}), "weight-space")
    balls = [line for line in drawn.all(Line) if line.width >= 2]
    assert [ball.color == "fit" for ball in balls] == [False, False, True, False, False, False]
    for ball, power in zip(balls[1:], (0.5, 1, 2, 4, np.inf), strict=True):
        points = vertices(ball) * (600, 400)
        points -= (points.max(axis=0) + points.min(axis=0)) / 2
        assert np.linalg.norm(points / points.max(), power, axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("size", [(600, 400), (240, 150)])
def test_all_potentials_agree_near_zero_and_have_names_apart(size):
    scene = with_options(scene_from("outliers", "robust", potential="cauchy"), {"all-potentials": True})
    drawn = draw(scene, "loss-shape", size)
    curves = [line for line in drawn.all(Line) if line.color != "faint"]
    assert [np.interp(0.05, line.x, line.y) for line in curves] == pytest.approx([0.05**2 / 2] * 10, rel=0.04)
    own = drawn.one(Line, color="fit")
    assert own.y == pytest.approx(np.log1p(own.x**2) / 2)
    assert [line.dashed for line in curves] == [np.diff(line.y, 2).min() < -1e-9 for line in curves]
    heights = drawn.frame.y.share([name.y for name in drawn.all(Text, tidy=False)])
    assert len(heights) == 9
    assert size[1] * np.diff([0, *heights]).min() > 8
    assert heights.max() < 1


def test_the_slope_and_sigma_scatter_independently():
    scene = scene_from("line", "least-squares", degree=1)
    drawn = draw(with_options(scene, {"joint": True}), "sampling")
    slopes, sigmas = vertices(drawn.one(Points, color="other")).T
    x, noise = cells(scene, "x", row_set=TRAIN), scene.data.recipe.noise
    assert slopes.std() == pytest.approx(noise / np.linalg.norm(x - x.mean()), rel=0.05)
    assert np.mean(sigmas**2) == pytest.approx(noise**2, rel=0.05)
    correlation = np.corrcoef(slopes, sigmas)[0, 1]
    assert abs(correlation) < 3 / len(slopes) ** 0.5
    assert f"correlation {correlation:.2f}".replace("-", "−") in drawn.texts


@pytest.mark.parametrize("table", ["no points", *TABLES])
@pytest.mark.parametrize(
    ("model", "view", "switch"),
    [
        ("logistic", "loss-shape", "by-probability"),
        ("robust", "loss-shape", "all-potentials"),
        ("least-squares", "sampling", "joint"),
        ("ridge", "weight-space", "ball-row"),
    ],
)
def test_degenerate_rows_get_a_picture_or_a_sentence(model, view, switch, table):
    scene = with_options(scene_called(table, model_named(model)), {switch: True})
    with suppress(Refusal):
        drawn = draw(scene, view, (240, 150))
        assert drawn.marks
        assert not re.search(r"\b(nan|inf|undefined)\b", " ".join(words_of(drawn)))
