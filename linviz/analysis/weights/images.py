"""Weight vectors and rows of pixels, to be shown as images."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.unlabeled import centers, components
from linviz.analysis.fitting.fit import fit, predictions, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.analysis.weights.two_classes import shown_vectors, shown_weights
from linviz.base.notices import Refusal
from linviz.base.numbers import percent
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest, Sample
from linviz.scene.tables.table import SET_NAMES, TEST, TRAIN

MOST_IMAGES = 60
MOST_NEIGHBORS = 10


class Gallery(NamedTuple):
    pixels: Matrix
    """One row per image, one column per input."""
    captions: tuple[str, ...]
    low: float
    high: float
    total: int
    """How many images there are, kept or not."""


@analysis
def _pixel_range(sample: Sample) -> tuple[float, float]:
    rows = usable_rows(sample)
    checkpoint(4.0 * rows.inputs.size)
    seen = rows.inputs[rows.sets != TEST]
    low, high = float(seen.min()), float(seen.max())
    return low, high if high > low else low + 1


def _signed_gallery(weights: Matrix, captions: list[str]) -> Gallery:
    """A gallery on one color scale that is centered on 0."""
    reach = float(np.abs(weights).max(initial=0))
    if not np.isfinite(reach):
        raise Refusal("The weights have grown too large to draw. Lower the step size.")
    return Gallery(weights[:MOST_IMAGES], tuple(captions[:MOST_IMAGES]), -reach, reach, len(weights))


@analysis
def templates(source: Job, request: FitRequest) -> Gallery:
    """Each weight vector of a classifier, as the penalty sees it."""
    solution: Solution = source.result()
    expansion = solution.features.expansion
    if (expansion.basis, expansion.degree) != ("polynomial", 1):
        raise Refusal("A template has one weight per pixel. Choose the polynomial basis at degree 1.")
    names, classes = fit(request).vector_names, fit(request).classes
    weights = shown_weights(solution.weights.reshape(-1, len(names)), classes)
    return _signed_gallery(weights[int(expansion.has_ones) :].T, list(shown_vectors(names, classes)))


@analysis
def component_images(request: FitRequest) -> Gallery:
    found = components(request)
    shares = found.ratios[: len(found.directions)]
    return _signed_gallery(found.directions, [f"{index}: {percent(share)}" for index, share in enumerate(shares, 1)])


@analysis
def center_images(source: Job, sample: Sample) -> Gallery:
    pixels = centers(source.result())
    captions = tuple(str(index + 1) for index in range(len(pixels)))
    return Gallery(pixels[:MOST_IMAGES], captions[:MOST_IMAGES], *_pixel_range(sample), len(pixels))


@analysis
def class_means(sample: Sample) -> Gallery:
    """The mean training image of each class."""
    rows = usable_rows(sample)
    checkpoint(4.0 * rows.inputs.size)
    inputs, target = rows.inputs[rows.sets == TRAIN], rows.target[rows.sets == TRAIN]
    labels = np.unique(target)
    means = np.array([inputs[target == label].mean(axis=0) for label in labels[:MOST_IMAGES]])
    return Gallery(means, tuple(rows.labels[int(label)] for label in labels), *_pixel_range(sample), len(labels))


@analysis
def misclassified(source: Job, sample: Sample, row_set: int) -> tuple[Gallery, int]:
    """The misclassified images of one set, and the number of its rows."""
    rows, predicted = usable_rows(sample), predictions(source, sample)
    seen = rows.sets == row_set
    wrong = np.flatnonzero(seen & (predicted != rows.target))
    kept = wrong[:MOST_IMAGES]
    labels = (*rows.labels, "?")
    captions = tuple(f"{labels[int(rows.target[row])]}→{labels[int(predicted[row])]}" for row in kept)
    return Gallery(rows.inputs[kept], captions, *_pixel_range(sample), len(wrong)), int(seen.sum())


class Lookup(NamedTuple):
    gallery: Gallery
    """The image, then the training images that vote on it, nearest first."""
    agrees: tuple[bool, ...]
    """Whether the answer is right, then whether each voter has the image's class."""


@analysis
def images_to_look_up(sample: Sample, test_revealed: bool) -> tuple[Vector, str]:
    """The row ids and the name of the test set if it is revealed, else the validation set, else the training set."""
    rows = usable_rows(sample)
    chosen = rows.sets[(rows.sets != TEST) | test_revealed].max(initial=TRAIN)
    return rows.ids[rows.sets == chosen], SET_NAMES[int(chosen)]


@analysis
def nearest_images(request: FitRequest, row_id: float) -> Lookup:
    rows, trained, solution = usable_rows(request.sample), training_for(request), fit(request).solution
    assert request.model.neighbors is not None
    checkpoint(4.0 * rows.inputs.size)
    row = int(np.flatnonzero(rows.ids == row_id)[0])
    inputs, labels = rows.inputs[[row]], (*rows.labels, "?")
    voters = request.model.neighbors.voters(trained.problem, solution.settings, trained.features.design(inputs)[0])
    nearest, answer = rows.of_set(TRAIN)[voters.rows[:MOST_NEIGHBORS]], solution.predict(inputs)[0]
    captions = (
        f"{labels[int(rows.target[row])]}→{labels[int(answer)]}",
        *(labels[int(one)] for one in rows.target[nearest]),
    )
    gallery = Gallery(rows.inputs[[row, *nearest]], captions, *_pixel_range(request.sample), 1 + len(voters.rows))
    return Lookup(gallery, tuple((np.append(answer, rows.target[nearest]) == rows.target[row]).tolist()))
