"""The four kinds of learning, k-means and principal components."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from linviz.views.marks import Arrow, Line, Points
from tests.lessons.slides import Slide, claim, close, falls, never_rises


def variance_kept(slide):
    return slide.outputs(slide.x).var(axis=0).sum() / slide.x.var(axis=0).sum()


def groups(first, second):
    """How many rows each pair of groups shares."""
    return np.array([[np.sum((first == one) & (second == other)) for other in set(second)] for one in set(first)])


@claim("four-kinds", 1)
def regression(slide, _):
    assert (slide.scene.columns.features, slide.scene.columns.target) == (("petal length",), "petal width")
    return (
        f"{len(slide.y)} iris flowers. Given the length of a petal, how wide is it? Where would you draw a line?",
        f"This line adds {slide.coefficients[1]:.2f} cm of width for each centimeter of length. Each thin stroke "
        "shows how far it misses a flower: a residual.",
    )


@claim("four-kinds", 2)
def classification(slide, _):
    assert slide.request.model.linear
    assert slide.settings["degree"] == 1
    assert set(slide.column("species")[slide.residuals != 0]) == {"versicolor", "virginica"}
    return (
        "The same flowers, now with their species. Can straight boundaries tell the three apart?",
        f"They name all but {slide.wrong} of the {len(slide.y)}. The ringed mistakes lie where versicolor meets "
        "virginica.",
    )


@claim("four-kinds", 3)
def clustering(slide, _):
    shared = groups(slide.column("species"), slide.predict(slide.x))
    assert "species" not in slide.scene.columns.features
    assert shared.max(axis=0).sum() > 0.9 * shared.sum()
    return (
        f"Hide the species and drop {len(slide.weights)} centers anywhere. Each flower takes the color of the "
        "nearest. Now let the centers move.",
        "Each center moves to the middle of its flowers, again and again. Without a single label, the groups come "
        "close to the species.",
    )


@claim("four-kinds", 4)
def reduction(slide, _):
    assert (slide.x.shape[1], slide.outputs(slide.x).shape[1]) == (2, 1)
    return (
        "No labels again. One number for each flower, its place along the long arrow, keeps "
        f"{variance_kept(slide):.0%} of the spread (variance) of both measurements."
    )


@claim("clusters", 1)
def assign_and_average(slide, _):
    moves = [(step, following) for step, following in pairwise(slide.steps) if following.label == "move"]
    assert len(moves) > 3
    for step, following in moves:
        nearest = np.linalg.norm(slide.x[:, None] - step.weights, axis=2).argmin(axis=1)
        assert close(following.weights, [slide.x[nearest == index].mean(axis=0) for index in range(3)])
    assert never_rises(slide.fit.trace)
    return (
        "Give each point to its nearest center, then move each center to the mean of its points. "
        "Neither step can raise the squared distances."
    )


@claim("clusters", 2)
def stuck(slide, _):
    first, _, third = slide.scene.start
    freed = Slide(replace(slide.scene, start=(first, (1.5, -1.0), third)))
    large = groups(freed.predict(slide.x), slide.predict(slide.x)) > 5
    assert sorted(large.sum(axis=0)) == sorted(large.sum(axis=1)) == [1, 1, 2]
    assert slide.steps[-1].status == "converged"
    assert freed.fit.trace[-1] < slide.fit.trace[-1] / 2
    return (
        "Three groups and three centers, but two of the centers start beside the same group. Will k-means sort "
        "that out?",
        "It gets stuck. Two centers share one group while the third serves two, and no step can mend that. Drag a "
        "center to set it free.",
    )


@claim("clusters", 3)
def elbow(_, slide):
    curve = slide.draw("elbow").one(Line)
    gains = -np.diff(curve.y)
    bend = curve.x[np.argmax(gains < gains[0] / 10)]
    assert falls(curve.y)
    assert slide.settings["k"] == bend
    return (
        "One more center always fits better, so the lowest point is no guide. Where would you stop?",
        f"At the elbow, where the gain turns small: here at k = {bend:g}.",
    )


@claim("clusters", 4)
def first_component(slide, _):
    feet = slide.draw().one(Points, label="projected on PC1")
    feet = np.column_stack([feet.x, feet.y])
    assert close((slide.x - feet) @ (feet[1] - feet[0]), 0)
    assert close(slide.outputs(slide.x).var(ddof=1), np.linalg.eigvalsh(np.cov(slide.x.T)).max())
    return (
        "Principal component analysis finds the axis that keeps the most variance, here "
        f"{variance_kept(slide):.0%}. Points drop onto it at right angles, not vertically as in a regression."
    )


@claim("clusters", 5)
def iris_in_a_plane(slide, _):
    places, is_setosa = slide.outputs(slide.x), slide.column("species") == "setosa"
    assert "species" not in slide.scene.columns.features
    assert places[is_setosa, 0].max() < places[~is_setosa, 0].min() - 1
    return (
        f"{places.shape[1]} components keep {variance_kept(slide):.0%} of the variance of {slide.x.shape[1]} "
        "iris measurements. PCA never saw the species, yet setosa stands apart."
    )


@claim("clusters", 6)
def loadings(slide, _):
    names, (first, second) = slide.scene.columns.features, abs(np.linalg.svd(slide.x - slide.x.mean(axis=0))[2][:2])
    petals = np.char.startswith(names, "petal")
    assert len(slide.draw("biplot").all(Arrow)) == len(names)
    assert min(first[petals] @ first[petals], second[~petals] @ second[~petals]) > 0.85
    return (
        "Each arrow shows a measurement's weights, or loadings. "
        f"{names[first.argmax()].capitalize()} lies along the first component, so that "
        "is mostly petal size. The sepals make the second."
    )
