"""Bending a line."""

import numpy as np

from linviz.views.marks import Heat, Line
from tests.lessons.slides import claim, close
from tests.views.drawn import draw, with_options

LESSON = "bending"


def heights(slide):
    """Of the training rows, as drawn in a level view."""
    rows = draw(with_options(slide.scene, {"lift-tilt": 0.0}), "lift").rows
    return np.array([rows[int(row)][1] for row in slide.rows.ids[slide.rows.sets == 0]])


def pieces(line):
    return np.count_nonzero(np.isnan(line.x))


@claim(LESSON, 1)
def ring(before, after):
    assert not after.wrong
    assert after.fit.solution.features.names() == ["x1", "x2", "x1²", "x1·x2", "x2²"]
    return (
        "A linear model adds up terms, here $x_1$ and $x_2$, each times a weight. "
        f"Its straight boundary gets {before.wrong} of {len(before.y)} points wrong. Add squares?",
        "Degree 2 adds the curved terms $x_1^2$, $x_1 x_2$ and $x_2^2$. Now no point is wrong. "
        "But how can a linear model draw a ring?",
    )


@claim(LESSON, 2)
def bowl(before, after):
    assert np.corrcoef(heights(after), np.square(after.x).sum(axis=1))[0, 1] > 0.9
    cut = after.draw("lift").one(Line, label="cut")
    assert (after.wrong, pieces(cut), cut.x[0]) == (0, 1, cut.x[-2])
    return (
        "The same points lie on the floor. Give each a height: the sum of its curved terms, each times its weight. "
        "Which will rise most?",
        "The outer ones. Now a flat plane parts the classes. It cuts their bowl in a ring, which drops to the floor as "
        "the boundary.",
    )


@claim(LESSON, 3)
def xor(before, after):
    assert np.array_equal(after.x.prod(axis=1) < 0, after.y == 1)
    assert heights(after)[after.y == 1].min() > heights(after)[after.y == 0].max()
    return (
        "In XOR, “one or the other but not both”, opposite corners share a class. "
        "This model has a single curved term, $x_1 x_2$. What will it do?",
        "The product has one sign in the corners of A and the other in those of B. "
        "So B ends above a flat plane, and A below it.",
    )


@claim(LESSON, 4)
def bumps(before, after):
    lines = [line for line in after.draw().all(Line) if str(line.color).startswith("term")]
    x, curves = lines[0].x[:-1], np.array([line.y[:-1] for line in lines])
    assert close(x[np.abs(curves).argmax(axis=1)], after.x[:, 0], 0.05)
    assert close(curves.sum(axis=0) + after.weights[0], after.predict(x[:, None]))
    return (
        "Rather than choose terms, put a bump at each point: a kernel. "
        "Each thin curve is a bump times its weight, and the fit adds them up. γ narrows the bumps."
    )


@claim(LESSON, 5)
def spiral(before, after):
    assert (np.diff(after.weights[1:])[:, 0] * (2 * after.y - 1) > -1e-6).all()
    assert after.error() == after.error("validation") == 0
    assert heights(after)[after.y == 1].min() > heights(after)[after.y == 0].max()
    return (
        "Bumps work for classes too. Those of B point up and those of A down, and their sum is a point's score. "
        "Lift each point by its score.",
        "Again a flat plane parts the classes; no point is on the wrong side. This time its cut is a spiral.",
    )


@claim(LESSON, 6)
def islands(before, after):
    assert not after.wrong
    places = np.random.default_rng(0).uniform(-3, 3, (2000, 2))
    assert np.linalg.norm(places[after.predict(places) == 1, None] - after.x[after.y == 1], axis=2).min(1).max() < 0.4
    return (
        f"At γ = {before.settings['gamma']:g} the bumps are so wide that the arms blur, and "
        f"{before.error('validation'):.0%} of the hollow, held-out points are wrong. What if they are very narrow?",
        f"At γ = {after.settings['gamma']:g}, B shrinks to islands around its training points. None of those is wrong, "
        f"but {after.error('validation'):.0%} of the held-out points are: it overfits.",
    )


@claim(LESSON, 7)
def valley(before, after):
    assert before.error("validation") > after.error("validation") == 0
    is_light = after.draw("error-map").one(Heat).values < 0.5
    lower_edge = is_light.argmax(axis=0)[is_light.any(axis=0)]
    assert np.corrcoef(lower_edge, np.arange(len(lower_edge)))[0, 1] > 0.9
    return (
        "The map tries each γ with each λ, a penalty on large weights. Lighter means fewer held-out mistakes. "
        "The islands are at the top. Where to?",
        "Down into the light valley, where no held-out point is wrong: a tie with the ★. "
        "Its lower edge slants: wider bumps need a smaller penalty.",
    )
