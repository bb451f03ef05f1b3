"""Weights and mistakes as pictures."""

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.fitting.fit import fit
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import toggle_test
from linviz.scene.points import move_to_set
from linviz.scene.tables.table import TEST
from linviz.views.marks import Heat, Note
from tests.scenes import configured, scene_with
from tests.views.drawn import draw, with_options

PIXELS, LABELS = np.random.default_rng(0).random((40, 36)), np.arange(40) % 3
LARGE = (1200, 900)


def scene_of_pixels(model, count=16, **settings):
    cells = {f"p{index}": PIXELS[:, index] for index in range(count)}
    return scene_with(cells | {"label": np.array(["a", "b", "c"])[LABELS]}, model, features=cells, **settings)


def images(scene, palette):
    """With the top row first."""
    return np.array([heat.values[::-1] for heat in draw(scene, "weight-images", LARGE).all(Heat, palette=palette)])


def ridge_weights(count, lam):
    centered = PIXELS[:, :count] - PIXELS[:, :count].mean(axis=0)
    return np.linalg.solve(centered.T @ centered + lam * np.eye(count), centered.T @ np.eye(3)[LABELS])


@pytest.mark.parametrize("lam", [0.1, 10.0])
def test_templates_are_the_weights_folded_into_a_square(lam):
    scene = scene_of_pixels("ls-classifier", lam=lam, standardize=False)
    np.testing.assert_allclose(images(scene, "diverging"), ridge_weights(16, lam).T.reshape(3, 4, 4))


def test_the_size_and_the_colors_can_be_given():
    scene, weights = scene_of_pixels("ls-classifier", 36, lam=1.0, standardize=False), ridge_weights(36, 1.0).T
    known = replace(scene, data=replace(scene.data, image=(9, 4)))
    np.testing.assert_allclose(images(known, "diverging"), weights.reshape(3, 9, 4))
    rgb = with_options(scene, {"image-width": 4, "image-channels": "rgb"})
    np.testing.assert_allclose(images(rgb, "diverging"), weights.reshape(3, 3, 4, 3))
    planes = with_options(rgb, {"image-channels": "planes"})
    np.testing.assert_allclose(images(planes, "diverging"), weights.reshape(3, 3, 3, 4).transpose(0, 2, 3, 1))


def test_components_are_the_singular_vectors():
    directions = np.linalg.svd(PIXELS[:, :16] - PIXELS[:, :16].mean(axis=0))[2][:3]
    shown = images(scene_of_pixels("pca", k=3), "diverging").reshape(3, 16)
    np.testing.assert_allclose(np.abs(shown @ directions.T), np.eye(3), atol=1e-9)


def test_mistakes_carry_their_true_and_predicted_labels():
    scene = with_options(scene_of_pixels("ls-classifier", lam=1.0, standardize=False), {"images": "mistakes"})
    centered = PIXELS[:, :16] - PIXELS[:, :16].mean(axis=0)
    predicted = (centered @ ridge_weights(16, 1.0) + np.bincount(LABELS) / 40).argmax(axis=1)
    wrong = np.flatnonzero(predicted != LABELS)
    np.testing.assert_array_equal(images(scene, "gray"), PIXELS[wrong, :16].reshape(-1, 4, 4))
    captions = [f"{'abc'[LABELS[row]]}→{'abc'[predicted[row]]}" for row in wrong]
    assert draw(scene, "weight-images", LARGE).texts == [
        f"{len(wrong)} of 40 train images wrong: true → predicted",
        *captions,
    ]


def test_test_images_stay_hidden_until_revealed():
    scene = move_to_set(scene_of_pixels("memorize"), [7], TEST)
    assert not len(images(scene, "gray"))
    np.testing.assert_array_equal(images(toggle_test(scene), "gray"), PIXELS[7, :16].reshape(1, 4, 4))


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (scene_of_pixels("softmax", 14), "is square"),
        (with_options(scene_of_pixels("softmax"), {"image-width": 5}), "5 pixels wide"),
        (configured(scene_of_pixels("ls-classifier"), degree=2), "degree 1"),
    ],
)
def test_what_is_no_picture_gets_a_sentence(scene, words):
    assert words in draw(scene, "weight-images").one(Note).text


def test_two_classes_have_one_template():
    cells = {f"p{index}": PIXELS[:, index] for index in range(16)}
    labels = {"label": np.where(LABELS == 0, "b", "a")}
    scene = scene_with(cells | labels, "softmax", features=cells, lam=1.0)
    first, second = fit(FitRequest.of(scene)).solution.weights[1:].T
    np.testing.assert_allclose(images(scene, "diverging"), (second - first).reshape(1, 4, 4))
