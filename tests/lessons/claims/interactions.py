"""Interactions and Simpson's paradox."""

import numpy as np

from linviz.views.marks import Line
from tests.lessons.slides import claim, close, least_squares, slides, with_ones


def groups(slide):
    """The first feature and the target of each species."""
    table, columns = slide.scene.data.table, slide.scene.columns
    x, y, species = table[columns.features[0]].values, table[columns.target].values, slide.column("species")
    known = ~np.isnan(x + y)
    return {name: (x[known & (species == name)], y[known & (species == name)]) for name in np.unique(species)}


def own_slopes(slide):
    return [np.polyfit(x, y, 1)[0] for x, y in groups(slide).values()]


def drawn_slopes(slide):
    lines = [line for line in slide.draw().all(Line) if isinstance(line.color, int)]
    return [np.polyfit(line.x, line.y, 1)[0] for line in lines]


@claim("interactions", 1)
def pooled(before, after):
    slope = np.polyfit(after.x[:, 0], after.y, 1)[0]
    assert slope < 0
    return (
        f"The bills of {len(after.y)} penguins. Will the line through them rise or fall?",
        f"It falls: a bill that is 10 mm longer is {-10 * slope:.2f} mm shallower, on average.",
    )


@claim("interactions", 2)
def within(before, after):
    centered = [np.column_stack([x - x.mean(), y - y.mean()]) for x, y in groups(after).values()]
    slope = np.polyfit(*np.vstack(centered).T, 1)[0]
    assert close(drawn_slopes(after), [slope] * 3)
    pooled = after.draw().one(Line, label="all birds")
    assert close(np.polyfit(pooled.x, pooled.y, 1), np.polyfit(after.x[:, 0], after.y, 1))
    assert min(own_slopes(after)) > 0
    assert (groups(after)["Gentoo"][0].mean() > after.x[:, 0].mean()) & (groups(after)["Gentoo"][1].mean() < 16)
    return (
        "The same birds are three species. Give each its own intercept. Which way will the lines go now?",
        f"Up: within a species, 10 mm longer is {10 * slope:.1f} mm deeper. "
        "The line for all birds falls because Gentoos have long, shallow bills.",
    )


@claim("interactions", 3)
def needless(before, after):
    slopes = own_slopes(after)
    assert close(drawn_slopes(after), slopes)
    return (
        f"An interaction, length × species, frees the slopes. They come out as {slopes[0]:.2f}, {slopes[1]:.2f} and "
        f"{slopes[2]:.2f}, and the error barely moves from {slides('interactions', 2)[1].error():.3f}. So no."
    )


@claim("interactions", 4)
def needed(before, after):
    setosa, versicolor, virginica = slopes = own_slopes(after)
    assert close(drawn_slopes(after), slopes)
    return (
        f"In irises, the slope does depend on the species: {setosa:.2f} for setosa, but {versicolor:.2f} and "
        f"{virginica:.2f} for the others. Parallel lines tilt setosa's far too much."
    )


@claim("interactions", 5)
def twist(before, after):
    first, second = after.x.T
    design = with_ones(np.column_stack([first, second, first * second]))
    assert np.std(after.y - design @ least_squares(design, after.y)) < 1.05 * after.error()  # the squares add little
    slopes = np.diff(after.predict(np.array([(-1, -2), (1, -2), (-1, 2), (1, 2)], dtype=float)))[::2]
    assert slopes[0] < 0 < slopes[1]
    return (
        "A plane has the same slope along $x_1$ wherever $x_2$ is. "
        "It misses these points at every corner. What is lacking?",
        "The product $x_1 x_2$, which degree 2 brings in. It twists the plane: the slope along $x_1$ now changes sign.",
    )
