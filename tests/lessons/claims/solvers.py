"""Gradient descent, and majorants and IRLS."""

import numpy as np

from linviz.core.robust.potentials import POTENTIALS
from linviz.views.marks import Handle, Line, Points
from tests.lessons.slides import claim, close, falls, least_squares, never_rises, slides, turns
from tests.views.drawn import draw


def track(slide):
    return np.array([step.weights for step in slide.steps])


def step_count(slide):
    assert slide.fit.solution.step.status == "converged"
    return len(slide.fit.trace) - 1


def across_valley(slide):
    """How far each of the first steps lies from the floor, along the steepest axis."""
    steepest = np.linalg.eigh(slide.design.T @ slide.design)[1][:, -1]
    return (track(slide)[:10] - least_squares(slide.design, slide.y)) @ steepest


@claim("gradient-descent", 1)
def downhill(before, after):
    start, first = track(after)[:2]
    assert close(first, start - after.settings["step-size"] * after.design.T @ (after.design @ start - after.y))
    assert close(after.weights, least_squares(after.design, after.y), 1e-5)
    assert falls(np.linalg.norm(np.diff(track(after)[:20], axis=0), axis=1))
    return (
        "Each line is a place in the bowl, and the height there is its loss, the objective. Find the steepest way "
        "down, take a small step, and repeat.",
        "The steps shorten as the bowl flattens. At the bottom lies the least-squares line.",
    )


@claim("gradient-descent", 2)
def crawl(before, after):
    assert (turns(across_valley(before)), turns(across_valley(after))) == (0, 8)
    return (
        f"These contours form a long valley, and small steps need {step_count(before):,} moves to settle at its "
        "lowest point. What will larger steps do?",
        f"They zigzag from wall to wall, but settle in {step_count(after)} moves.",
    )


@claim("gradient-descent", 3)
def diverge(before, after):
    limit = 2 / np.linalg.eigvalsh(after.design.T @ after.design)[-1]
    assert before.settings["step-size"] < limit < after.settings["step-size"]
    assert (np.diff(abs(across_valley(after))) > 0).all()
    assert after.fit.solution.step.status == "diverged"
    return (
        "Larger steps were faster. So why not a little larger still?",
        f"Past {limit:.3f}, each step overshoots the valley by more than the last, and the loss explodes. "
        "The steepest direction limits the step size.",
    )


@claim("gradient-descent", 4)
def round_bowl(before, after):
    assert close(after.design.T @ after.design, len(after.y) * np.eye(2))
    return (
        "The same points, with x centered and scaled. Now downhill points straight at the minimum, and "
        f"{step_count(after)} moves do the work of {step_count(slides('gradient-descent', 2)[1])}."
    )


@claim("gradient-descent", 5)
def minibatches(before, after):
    assert not never_rises(after.fit.trace)
    assert close(after.weights, least_squares(after.design, after.y), 0.01)
    assert len(draw(before.scene, step=0).one(Points, label="batch").x) == 3
    return (
        f"Stochastic gradient descent (SGD) takes each step from a batch of just {len(after.steps[1].batch)} of the "
        f"{len(after.y)} rows. The first batch is ringed. Will such steps find the bottom?",
        "They do. Each is cheap but a little off, so the path jitters, and the steps must shrink for the fit to "
        "settle.",
    )


def curvature_on_top(slide, parabola, loss):
    """Of a parabola that is drawn above the loss, and touches it at its handle."""
    drawn = slide.draw("loss-shape")
    above, handle = drawn.one(Line, label=parabola), drawn.one(Handle)
    assert (above.y >= loss(above.x) - 1e-9).all()
    assert close(np.interp(handle.x, above.x, above.y), loss(handle.x))
    return handle.x, 2 * np.polyfit(above.x, above.y, 2)[0]


def cauchy(slide):
    return POTENTIALS["cauchy"](slide.settings["delta"])


@claim("irls", 1)
def potentials(before, after):
    square, *others = (line for line in before.draw("loss-shape").all(Line) if line.color != "faint")
    assert all(line.y[-1] < square.y[-1] / 2 and close(line.y[99:102], square.y[99:102], 1e-4) for line in others)
    return (
        r"Each potential $\rho$ is a square near 0 and gentler far out. "
        "We can minimize a sum of squares in one go. How might that serve for the others?"
    )


@claim("irls", 2)
def majorant(before, after):
    near, far = (curvature_on_top(slide, "majorant", cauchy(slide).value) for slide in (before, after))
    assert all(close(curvature, cauchy(before).weight(at)) for at, curvature in (near, far))
    assert far[0] > near[0]
    assert far[1] < near[1]
    return (
        r"The dashed majorant touches $\rho$ at a row's residual and never dips below it. "
        r"Farther out, it is flatter. Its curvature is the weight $\omega$."
    )


@claim("irls", 3)
def reweighting(before, after):
    start, first = track(after)[:2]
    roots = np.sqrt(cauchy(after).weight(after.y - after.design @ start))
    assert close(first, least_squares(roots[:, None] * after.design, roots * after.y))
    strays = abs(after.y - after.truth(after.x)) > 1
    assert after.off_truth < 0.1
    assert after.draw("loss-shape").one(Line, label="five rows' majorants")
    return (
        "Give each row its own parabola; five are drawn. Minimizing their sum is weighted least squares. Then "
        "weigh again. What will become of the outliers?",
        f"The line leaves them, so their parabolas go flat. All {strays.sum()} end below "
        f"{np.ceil(100 * cauchy(after).relative_weight(after.residuals[strays]).max()):.0f}% of the full weight.",
    )


@claim("irls", 4)
def descent(before, after):
    assert never_rises(after.fit.trace)
    drawn = after.draw("solver")
    objective = drawn.one(Line, label="objective")
    for step, parabola in enumerate(drawn.all(Line, dashed=True)):
        gap = (parabola.y - np.interp(parabola.x, objective.x, objective.y))[parabola.x <= step + 1]
        assert close(parabola.y[0], after.fit.trace[step])
        assert close(np.diff(parabola.y, 3), 0)
        assert gap.min() > -1e-9
        assert parabola.x[parabola.y.argmin()] == step + 1
    assert step == 4
    return (
        "The rows' parabolas add up to one, which touches the objective and lies above it. Step to its bottom: can "
        "the objective be any higher there?",
        "No: it is lower still. Each new parabola starts from there, so IRLS only goes down, with no step size to "
        "choose.",
    )


@claim("irls", 5)
def logistic_bound(before, after):
    near, far = (curvature_on_top(one, "bound", lambda m: np.log1p(np.exp(-m)))[1] for one in (before, after))
    assert far < near
    return (
        "A parabola fits on top of the logistic loss too. It is flatter for a row far from the boundary, "
        "so again each step is a weighted least-squares fit."
    )


@claim("irls", 6)
def race(before, after):
    newton, irls, descent = (step_count(before.at(solver=name)) for name in ("newton", "irls", "gd"))
    assert newton < irls < descent
    assert not never_rises(before.at(solver="sgd").fit.trace[-100:])
    assert never_rises(before.fit.trace)
    return (
        f"IRLS settles in {irls} steps, and gradient descent in {descent}. "
        f"Newton's parabolas fit closer but are no bound: {newton}. Stochastic descent (SGD) keeps jittering."
    )
