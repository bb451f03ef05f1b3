"""Gradient descent, and majorants and IRLS."""

import numpy as np

from linviz.core.robust.potentials import POTENTIALS
from linviz.views.marks import Handle, Line
from tests.lessons.slides import claim, close, least_squares, never_rises, slides, turns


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
    return (
        "Each line is a place in the bowl, and its loss is the height. "
        r"Step against the slope, again and again: $\beta \leftarrow \beta - \eta \nabla L$."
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
    return (
        f"Stochastic descent takes each slope from just {len(after.steps[1].batch)} of the {len(after.y)} rows. "
        "Such steps are cheap but jitter, so they must shrink for the fit to settle."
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
    return (
        "Give each row its own parabola. Minimizing their sum is weighted least squares; then weigh again. "
        "What will become of the low points?",
        f"The line leaves them, which lowers their weights further. All {strays.sum()} end below "
        f"{np.ceil(100 * cauchy(after).relative_weight(after.residuals[strays]).max()):.0f}% of the full weight.",
    )


@claim("irls", 4)
def descent(before, after):
    assert never_rises(after.fit.trace)
    return (
        "The parabolas equal the loss at the current fit and lie above it elsewhere. "
        "So what lowers them lowers the loss too, with no step size to choose."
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
    assert never_rises(before.fit.trace)
    return (
        f"IRLS never goes up, and settles in {irls} steps where gradient descent needs {descent}. "
        f"Newton's parabolas fit closer but are no bound: it needs {newton}."
    )
