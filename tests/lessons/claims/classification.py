"""Classifying by least squares, neighbors, the hinge loss and softmax."""

import numpy as np
from scipy.special import expit, softmax

from linviz.analysis.statistics.resampling import irreducible_error
from linviz.scene.points import remove_points
from linviz.views.marks import Arrow, Line, Points, Sheet
from linviz.views.parts.query import answer_at_pointer
from tests.lessons.slides import (
    Slide,
    claim,
    close,
    falls,
    has_valley,
    least_squares,
    never_rises,
    slides,
    turns,
    with_ones,
)


def probabilities(slide, x):
    return slide.request.model.probabilities(slide.outputs(x))


def margins(slide):
    """Of two classes: by how much each row's own score leads."""
    return np.diff(slide.outputs(slide.x))[:, 0] * (2 * slide.y - 1)


def arrows(slide):
    return np.array([np.subtract(arrow.end, arrow.start) for arrow in slide.draw().all(Arrow)])


def votes(slide, power):
    """For each class, among the training rows nearest to the cross by that norm."""
    found = answer_at_pointer(slide.context)
    nearest = np.linalg.norm(slide.x - found.inputs, power, axis=1).argsort()[: slide.settings["k"]]
    assert found.vote.voters.power == power
    assert np.diff(np.sort(np.linalg.norm(slide.x - found.inputs, power, axis=1)))[len(nearest) - 1] > 0.2
    assert set(found.vote.voters.rows) == set(nearest)
    counts = np.bincount(slide.y[nearest].astype(int))
    assert f"predicts {slide.fit.classes[counts.argmax()]}" in slide.draw("cursor").texts
    return counts


def border_length(slide):
    """In cells of a grid over the points."""
    grid = np.stack(np.meshgrid(*np.linspace(slide.x.min(axis=0), slide.x.max(axis=0), 80).T), axis=-1)
    answers = slide.predict(grid.reshape(-1, 2)).reshape(80, 80)
    return np.count_nonzero(np.diff(answers, axis=0)) + np.count_nonzero(np.diff(answers, axis=1))


@claim("least-squares-classes", 1)
def zero_and_one(slide, _):
    line, threshold = with_ones(slide.x) @ least_squares(with_ones(slide.x), slide.y), slide.settings["threshold"]
    assert (slide.predict(slide.x) == (line > threshold)).all()
    assert line.min() < 0 < 1 < line.max()
    return (
        f"Predict {slide.fit.classes[1]} wherever the line is above {threshold}. "
        "The score is no probability: it runs below 0 and above 1."
    )


@claim("least-squares-classes", 2)
def threshold(before, after):
    assert after.settings["threshold"] > before.settings["threshold"]
    assert close(before.weights, after.weights)
    assert (before.residuals > 0).sum() == (after.residuals < 0).sum() == 0
    return (
        f"At t = {before.settings['threshold']}, {(before.residuals < 0).sum()} As are taken for B, and no B is "
        "missed. What will a higher threshold do?",
        f"It slides the boundary without turning it. Now no A is taken for B, but {(after.residuals > 0).sum()} Bs "
        "are missed.",
    )


@claim("least-squares-classes", 3)
def masking(slide, _):
    scores = with_ones(slide.x) @ least_squares(with_ones(slide.x), np.eye(3)[slide.y.astype(int)])
    assert (slide.predict(slide.x) == scores.argmax(axis=1)).all()
    assert set(slide.y[slide.residuals != 0]) == {1}
    assert (np.diff(slide.y[slide.x.sum(axis=1).argsort()]) >= 0).all()  # two parallel lines would part them
    return (
        "Fit one 0-or-1 target for each class and take the highest score. "
        f"These classes are well apart, yet {slide.wrong} of {len(slide.y)} points come out wrong."
    )


@claim("least-squares-classes", 4)
def flat_line(before, after):
    assert close(before.outputs(before.x)[:, 1], 1 / 3, 0.02)
    assert np.mean(before.predict(before.x) == 1) < 0.05
    assert after.settings["degree"] == 2
    assert turns(after.outputs(np.sort(after.x, axis=0))[:, 1]) == 1
    assert (after.predict(after.x[after.y == 1]) == 1).all()
    return (
        "B needs a score that rises and then falls. Its best line stays near 1/3, and A or C nearly always beats "
        "it. What if we add a square?",
        "With x² among the terms, B's score peaks in the middle, and B wins a region of its own.",
    )


@claim("least-squares-classes", 5)
def unmasked(slide, _):
    centers = np.array([slide.x[slide.y == label].mean(axis=0) for label in range(3)])
    assert slide.outputs(centers)[:, 1].argmax() == 1
    return (
        f"With terms of degree {slide.settings['degree']}, B's score can peak in the middle, "
        f"and {len(slide.y) - slide.wrong} of {len(slide.y)} points come out right. "
        "What would five classes in a row need?"
    )


@claim("neighbors", 1)
def memorize(before, after):
    assert after.error("test") == 1
    return (
        f"Store every training point and look it up. The training error is {before.error():.0%}. How many of "
        f"{after.fit.counts['test']} new points will it know?",
        f"None: the test error is {after.error('test'):.0%}. A training error of 0% says nothing about new points.",
    )


@claim("neighbors", 2)
def one_neighbor(slide, _):
    assert slide.settings["k"] == 1
    assert (slide.predict(np.random.default_rng(0).normal(0, 10, (100, 2))) >= 0).all()
    assert slide.at(k=15).wrong > 0  # these are the strays
    assert (slide.predict(slide.x + 0.005) == slide.y).all()
    return (
        f"Now there is an answer everywhere, and the training error is still {slide.error():.0%}. "
        "But every stray point claims a patch of its own."
    )


@claim("neighbors", 3)
def k_neighbors(slide, _):
    several, most = slide.panels
    assert border_length(most) < border_length(several) < 0.7 * border_length(slide.at(k=1))
    return (
        f"A vote among {several.settings['k']} smooths the patches away. Among {most.settings['k']} of the "
        f"{len(slide.y)} points, even far ones have a say, and the boundary loses its bends."
    )


@claim("neighbors", 4)
def choose_k(before, after):
    assert before.error() == 0
    assert has_valley(before.curve.validation, 1.25)
    assert before.curve.validation.min() > irreducible_error(before.scene.data.recipe)  # as the last step says
    first, last = (f"{slide.error('validation'):.0%} at k = {slide.settings['k']}" for slide in (before, after))
    assert "Bayes error" not in before.draw("error").texts
    return (
        "The training error is 0 at k = 1, since each point is its own nearest neighbor. Which k would the "
        "validation points choose?",
        f"Their error falls from {first} to {last}, and rises again as the vote grows too wide.",
    )


@claim("neighbors", 5)
def euclidean(slide, _):
    counts = votes(slide, 2)
    return (
        f"By Euclidean distance, the {counts.sum()} nearest points fill a circle. "
        f"At the cross they vote {counts.max()} to {counts.min()} for {slide.fit.classes[counts.argmax()]}."
    )


@claim("neighbors", 6)
def manhattan(slide, _):
    assert close(answer_at_pointer(slide.context).inputs, answer_at_pointer(slides("neighbors", 5)[0].context).inputs)
    return (
        "By Manhattan distance they fill a diamond, and the same spot goes to "
        f"{slide.fit.classes[votes(slide, 1).argmax()]}. What shape does Chebyshev distance, the larger of the two "
        "gaps, give?"
    )


@claim("neighbors", 7)
def twice_bayes(slide, _):
    bayes, curve = (
        irreducible_error(slide.scene.data.recipe),
        slide.draw("learning-curve").one(Line, label="fresh rows"),
    )
    errors = curve.y[curve.x >= 20] / 100
    assert slide.settings["k"] == 1
    assert bayes < errors.min() <= errors.max() < 2 * bayes
    return (
        f"Where classes overlap, even the best rule errs: that is the Bayes error, here {bayes:.0%}. With plenty of "
        "data, one neighbor stays above it, but below twice as much."
    )


@claim("hinge", 1)
def weight_vectors(slide, _):
    scores, weights = with_ones(slide.x) @ slide.weights, slide.weights[1:].T
    assert (slide.predict(slide.x) == scores.argmax(axis=1)).all()
    assert close(np.arctan2(*arrows(slide).T), np.arctan2(*weights.T))
    return (
        "Each class scores a point by w · x + b, which rises along its arrow. The highest score wins. "
        "Point anywhere to compare them."
    )


@claim("hinge", 2)
def one_product(slide, _):
    found, matrix = answer_at_pointer(slide.context), slide.weights.T
    assert close(matrix @ [1, *found.inputs], found.outputs)
    assert slide.draw("working").one(Sheet).blocks[1].rows[0] == ["1"]
    return (
        f"Stack the {len(matrix)} weight vectors as the rows of W, and append a 1 to x for the bias. "
        f"One product gives all {len(found.outputs)} scores."
    )


@claim("hinge", 3)
def hinge(slide, _):
    leads, wanted = margins(slide), slide.settings["margin"]
    assert close(slide.fit.loss, np.maximum(wanted - leads, 0).sum())
    assert ((leads > 0) & (leads < 0.9 * wanted)).any()
    return (
        "A point costs nothing once its own score leads by 1, the margin. Short of that it is a support vector "
        "(shaded), and its cost grows in a straight line."
    )


@claim("hinge", 4)
def by_hand(slide, _):
    weights, x, table, losses = slide.draw("working").one(Sheet).blocks
    cat, dog, bird = np.char.replace(weights.rows, "−", "-").astype(float) @ np.ravel(x.rows).astype(float)
    assert (table.title, losses.rows[0][1]) == ("the true class is dog", f"{bird - dog + 1:.2f}")
    assert dog - cat > 1
    assert list(table.rows[0]) == ["", "s = Wx", "hinge"]
    return (
        "x is a dog. Multiply out Wx. Each rival class costs its score, minus the dog's, plus 1, if that is above "
        "0. What is the hinge loss, their sum?",
        f"The scores are −{-cat:.1f}, {dog:.1f} and {bird:.1f}. The cat trails by more than 1 and costs nothing; "
        f"the bird costs {bird - dog + 1:.1f}. Type a W that does better.",
    )


@claim("hinge", 5)
def wider_margin(before, after):
    counts = []
    for slide in (before, after):
        holds = margins(slide) < 1.001
        assert len(slide.draw().one(Points, label=f"{holds.sum()} support vectors").x) == holds.sum()
        assert close(Slide(remove_points(slide.scene, slide.rows.ids[~holds])).weights, slide.weights, 1e-4)
        counts.append(holds.sum())
    assert after.settings["lambda"] > before.settings["lambda"]
    assert np.linalg.norm(after.weights[1:]) < np.linalg.norm(before.weights[1:]) / 2
    assert counts[0] < counts[1]
    return (
        f"Only the {counts[0]} shaded support vectors hold this boundary. A larger λ shortens the weights. What "
        "does that do to the margin?",
        f"It widens, and takes in more points: now {counts[1]} support vectors share the work.",
    )


@claim("softmax", 1)
def scores_to_probabilities(before, after):
    spot = answer_at_pointer(before.context).inputs[None]
    first, last = (probabilities(slide, spot) for slide in (before, after))
    assert close(first, softmax(with_ones(spot) @ before.weights))
    assert (np.hypot(*arrows(after).T) < np.hypot(*arrows(before).T) / 2).all()
    assert abs(last - last.mean()).max() < abs(first - first.mean()).max() / 3
    return (
        f"Take exp of each score and divide by the sum. At the cross, C gets {first[0, 2]:.2f}. What will a larger "
        "λ do to that?",
        f"The weights shrink, and with them the scores. C is down to {last[0, 2]:.2f}, as all three probabilities "
        f"move toward 1/{last.size}.",
    )


@claim("softmax", 2)
def log_loss(slide, _):
    own = softmax(with_ones(slide.x) @ slide.weights, axis=1)[np.arange(len(slide.y)), slide.y.astype(int)]
    x, y, _ = np.array(list(slide.draw("loss-shape").rows.values()), float).T
    assert close(np.sort(x), np.sort(own))
    assert close(y, -np.log(x))
    assert own.min() < 0.4 < 0.95 < own.max()
    return (
        "Each dot is a training point. Sure and right costs almost nothing. The less probability the true class "
        "gets, the steeper the price."
    )


@claim("softmax", 3)
def logistic_curve(slide, _):
    intercept, slope = slide.coefficients.ravel()
    assert close(probabilities(slide, slide.x)[:, 1], expit(intercept + slope * slide.x[:, 0]))
    boundary = np.array([[-intercept / slope]])
    assert (slide.predict(boundary - 1e-6), slide.predict(boundary + 1e-6)) == (0, 1)
    assert close(slide.scene.display.annotations[0].to[0], boundary, 0.1)
    return (
        "With two classes, one score $s$ is enough. The curve $1/(1 + e^{-s})$ bends it into a probability, "
        f"which is {probabilities(slide, boundary)[0, 1]:g} at the boundary, where $s = 0$."
    )


@claim("softmax", 4)
def separable(before, after):
    along = [before, after, after.at(lam=1e-6), after.at(lam=1e-7)]
    assert falls([slide.fit.loss for slide in along])
    assert falls([-np.linalg.norm(slide.weights) for slide in along])
    assert after.at(lam=0.0).fit.solution.step.status == "separable"
    assert probabilities(before, before.x).max() < 0.9 < 0.98 < probabilities(after, after.x).max(axis=1).min()
    return (
        "A line splits these classes, and the pale band is where the model is in doubt. Read the path of the "
        "weights leftward: what happens as λ falls?",
        "Larger weights always fit better, so each tenfold cut in λ raises them again. They grow without end, and "
        "all doubt disappears.",
    )


@claim("softmax", 5)
def bound_irls(slide, _):
    bound = slide.draw("loss-shape").one(Line, label="bound")
    assert close(np.polyval(np.polyfit(bound.x, bound.y, 2), bound.x), bound.y)
    assert close((bound.y - np.logaddexp(0, -bound.x)).min(), 0)
    assert slide.settings["solver"] == "irls"
    assert never_rises(slide.fit.trace)
    return (
        "Give each point a parabola that lies above its loss and touches it. "
        "Minimizing their sum is least squares, and never raises the objective."
    )


@claim("softmax", 6)
def sgd(slide, _):
    (size,) = {len(step.batch) for step in slide.steps if step.batch is not None}
    assert np.diff(slide.fit.trace).max() > 0.5
    assert close(slide.fit.trace[-1], slide.at(solver="irls").fit.trace[-1], 0.01)
    assert np.mean(np.diff(slide.fit.trace) > 0) > 0.3
    assert slide.fit.trace[1] < slide.fit.trace[3]  # where the arrow points
    return (
        f"Each step looks at only {size} points, which light up as it plays. Such steps are cheap, but {size} "
        "points can mislead.",
        "Many steps go uphill. But they get shorter, and end near the minimum.",
    )
