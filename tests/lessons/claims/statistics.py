"""The lasso, bias and variance, projection and robust regression."""

import numpy as np
from msgspec.structs import replace
from scipy import stats

from linviz.analysis.mechanics.normal_equations import hat
from linviz.analysis.statistics.resampling import other_fits
from linviz.analysis.statistics.sampling import sampling
from linviz.scene.edits import choose_model
from linviz.views.marks import Band, Line, Rule
from tests.lessons.slides import (
    GRID,
    Slide,
    claim,
    close,
    falls,
    has_valley,
    least_squares,
    never_rises,
    slides,
    with_ones,
)
from tests.views.drawn import vertices


def other_curves(slide):
    """One row per sample."""
    return np.array([one.predict(GRID) for one in other_fits(slide.request, slide.scene.data.recipe, False)])


def potential(slide):
    return slide.request.model.residual_loss.potential(slide.fit.solution.settings)


def strays(slide):
    return abs(slide.y - slide.truth(slide.x)) > 1


@claim("lasso", 1)
def lasso_path(before, after):
    assert before.weights[1:].all()
    return (
        f"{before.x.shape[1]} measurements of diabetes patients. As λ grows, weights reach exactly 0. "
        f"Which {np.count_nonzero(after.weights[1:])} are left at λ = {after.settings['lambda']:,g}?"
    )


@claim("lasso", 2)
def round_ball(before, after):
    for slide in (before, after):
        ball = vertices(slide.draw("weight-space").one(Line, label="penalty, q = 2"))
        assert close(np.hypot(*ball.T), np.hypot(*slide.weights[1:]))
        downhill = (slide.design.T @ slide.residuals)[1:]  # the contour's normal is the ball's
        assert close(downhill / slide.settings["lambda"], slide.weights[1:])
    assert ((after.weights[1:] > 0) & (after.weights[1:] < before.weights[1:])).all()
    return (
        "The fit lies where a contour of the loss touches the penalty's ball. "
        "A round ball shrinks both weights, but neither reaches 0."
    )


@claim("lasso", 3)
def diamond(before, after):
    for slide in (before, after):
        ball = vertices(slide.draw("weight-space").one(Line, label="penalty, q = 1"))
        assert close(abs(ball).sum(axis=1), abs(slide.weights[1:]).sum())
    assert before.request.sample == slides("lasso", 2)[0].request.sample
    assert (np.count_nonzero(before.weights[1:]), np.count_nonzero(after.weights[1:])) == (2, 1)
    return (
        "The same data with a diamond. As it shrinks, the touching point slides into a corner, "
        "where one weight is exactly 0."
    )


@claim("lasso", 4)
def thresholds(before, after):
    for slide in (before, after):
        lam, plain = slide.settings["lambda"], least_squares(slide.design, slide.y)[1:]
        ridge, subset = (Slide(choose_model(slide.scene, name)).at(lam=lam) for name in ("ridge", "best-subset"))
        assert close(slide.x.T @ slide.x, np.eye(len(plain)))
        assert close(ridge.weights[1:], plain / (1 + lam))
        assert close(slide.weights[1:], np.sign(plain) * np.maximum(abs(plain) - lam, 0))
        assert close(subset.weights[1:], plain * (plain**2 / 2 > lam))
    return (
        "With orthonormal features, ridge divides a weight by 1 + λ. The lasso moves it λ toward 0 (soft threshold). "
        "Best subset keeps or drops it (hard)."
    )


@claim("lasso", 5)
def best_subset(before, after):
    for slide in (before, after):
        kept = slide.weights != 0
        assert close(slide.fit.penalty, slide.settings["lambda"] * kept[1:].sum())
        assert close(slide.weights[kept], least_squares(slide.design[:, kept], slide.y))
    assert np.count_nonzero(after.weights) < np.count_nonzero(before.weights)
    return (
        "Each feature in use costs λ, whatever its weight. "
        "So nothing shrinks: the fit jumps from one least-squares solution to the next."
    )


@claim("bias-variance", 1)
def bias(slide, _):
    curves = other_curves(slide)
    assert slide.settings["degree"] == 1
    assert ((curves - slide.truth(GRID)) ** 2).mean(axis=1).min() > 10 * curves.var(axis=0).mean()
    assert slide.draw().all(Line, label="their mean")
    return (
        f"Lines fitted to {len(curves)} other samples agree with each other, and all miss the truth. "
        "The gap between their mean and the truth is bias."
    )


@claim("bias-variance", 2)
def variance(slide, _):
    curves = other_curves(slide)
    assert close(curves.mean(axis=0), slide.truth(GRID), 0.01)
    assert curves.var(axis=0).mean() > 5 * other_curves(slide.at(degree=1)).var(axis=0).mean()
    return (
        f"At degree {slide.settings['degree']} the mean of the fits lies on the truth, "
        "but each single fit chases its own noise. That spread is variance."
    )


@claim("bias-variance", 3)
def trade_off(before, after):
    drawn, swept = before.draw("bias-variance"), slice(before.settings["degree"], after.settings["degree"] + 1)
    bias, variance, total = (line.y[swept] for line in drawn.all(Line))
    noise = drawn.one(Rule, color="truth").y
    assert bias[-1] < bias[0] / 100
    assert falls(-variance)
    assert close(noise, before.scene.data.recipe.noise**2)
    assert close(total, bias + variance + noise)
    assert has_valley(total)
    return "A higher degree trades bias for variance, and the noise stays. Their sum is lowest in between."


@claim("bias-variance", 4)
def just_enough_terms(before, after):
    assert (after.settings["basis"], after.error()) == ("fourier", 0)
    assert after.fit.facts["rank"] == len(after.weights)
    assert after.error("validation") > max(1000 * before.error("validation"), 0.9 * after.curve.validation.max() ** 0.5)
    return (
        f"Now with Fourier terms. {len(after.weights) - 1} of them and the intercept can meet all {len(after.y)} "
        "points in only one way, and it is wild."
    )


@claim("bias-variance", 5)
def second_descent(before, after):
    centered, curve = after.design[:, 1:] - after.design[:, 1:].mean(axis=0), after.curve
    assert after.error() == 0
    assert close(after.weights[1:], np.linalg.pinv(centered, 1e-10) @ after.y)
    assert curve.validation.min() ** 0.5 < after.error("validation") < before.error("validation")
    return (
        f"With {len(after.weights) - 1} terms many curves meet every point, and we take the smallest weights. "
        f"The validation error drops to {after.error('validation'):.2f}; "
        f"{curve.values[curve.best]:g} terms still do better."
    )


@claim("projection", 1)
def shadow(before, after):
    assert (len(before.y), np.linalg.matrix_rank(before.design)) == (3, 2)
    assert close(before.design.T @ before.residuals, 0)
    for slide in (before, after):
        residual = slide.draw("projection").one(Line, color="other")
        assert close(*residual.x)
        assert residual.y[0] < residual.y[1]
    return (
        "Three targets make one vector y. The predictions of all lines fill a plane. "
        "Its nearest point ŷ is right below y: the residual is perpendicular."
    )


@claim("projection", 2)
def hat_matrix(slide, _):
    matrix, order = hat(slide.request).matrix, np.argsort(slide.x[:, 0])
    assert close(matrix @ slide.y[order], slide.predict(slide.x[order]))
    assert close(np.trace(matrix), len(slide.weights))
    return (
        "Each fitted value is a weighted sum of all the targets, with one row of H as its weights. "
        f"The diagonal adds up to {np.trace(matrix):g}, the number of parameters."
    )


@claim("projection", 3)
def leverage(slide, _):
    leverages, others = hat(slide.request).matrix.diagonal(), slide.x[:, 0] < slide.x.max()
    assert leverages[-1] > 3 * leverages[:-1].max()
    assert slide.coefficients[1] < least_squares(with_ones(slide.x[others]), slide.y[others])[1] - 1
    return (
        "Leverage, the diagonal of H, is a point's share in its own fitted value. "
        f"The lone point on the right has {leverages[-1]:.2f} and tilts the line its way. Drag it."
    )


@claim("projection", 4)
def confidence_band(before, after):
    assert abs(before.coefficients[1] - after.coefficients[1]) > 0.3
    for slide in (before, after):
        band = slide.draw().one(Band, label="95% confidence")
        assert close(band.x[np.argmin(band.high - band.low)], slide.x.mean(), 0.01)
    return (
        "The estimate depends on the noise, so it is random too. "
        "The band says how far the line may be off; it is narrowest at the mean of x."
    )


@claim("projection", 5)
def sampling_distribution(_, slide):
    recipe, design = slide.scene.data.recipe, with_ones(slide.x)
    slopes = sampling(slide.request, recipe, int(dict(slide.scene.display.options.pairs)["draws"])).estimates[1]
    true, deviation = np.ptp(slide.truth(GRID)), recipe.noise * np.linalg.inv(design.T @ design)[1, 1] ** 0.5
    assert stats.kstest(slopes, "norm", (true, deviation)).statistic < 0.03
    assert f"β̂ of x, standard error {deviation:.3g}" in slide.draw("sampling").texts
    return (
        f"Draw the noise again and again. The slopes pile up around the true {true:g}, "
        "in a bell with the variance that σ²(XᵀX)⁻¹ predicts."
    )


@claim("robust", 1)
def outliers(slide, _):
    small, large = potential(slide).value(np.array([1.0, 10.0]))
    return (
        f"A residual 10 times as large costs {large / small:g} times as much. "
        f"So {strays(slide).sum()} stray points of {len(slide.y)} pull the slope "
        f"from the true {np.ptp(slide.truth(GRID)):g} down to {slide.coefficients[1]:.2f}."
    )


@claim("robust", 2)
def huber(before, after):
    pulls = potential(after).derivative(after.settings["delta"] * np.array([1, 2, 50]))
    assert close(pulls, pulls[0])
    assert after.settings["delta"] < before.settings["delta"]
    assert after.off_truth < 0.1 < 0.5 < before.off_truth
    return "Beyond δ, a residual pulls no harder as it grows. Lower δ, and the line returns to the bulk of the points."


@claim("robust", 3)
def irls(slide, _):
    first, second = (step.weights for step in slide.steps[:2])
    residuals = slide.y - slide.design @ first
    roots = potential(slide).weight(residuals) ** 0.5
    assert close(first, least_squares(slide.design, slide.y))
    assert (np.diff(roots[np.argsort(abs(residuals))]) <= 0).all()
    assert close(second, least_squares(slide.design * roots[:, None], slide.y * roots))
    assert never_rises(slide.fit.trace)
    return (
        "Start from least squares. Give points with large residuals small weights, and fit again. "
        "The objective never rises."
    )


@claim("robust", 4)
def tukey(slide, _):
    (pin,) = slide.scene.display.pins
    pinned = Slide(replace(slide.scene, settings=pin.settings))
    assert (pinned.settings["potential"], slide.settings["potential"]) == ("huber", "tukey")
    assert slide.off_truth < 0.1 < 0.5 < pinned.off_truth
    return (
        "Far outliers capture even Huber's convex fit. Tukey's potential goes flat, "
        f"so they get a weight of exactly {potential(slide).weight(slide.residuals[strays(slide)]).max():g}."
    )


@claim("robust", 5)
def local_minimum(slide, _):
    better = Slide(replace(slide.scene, start=((0.0, -0.5), (1.0, 0.5))))
    assert not potential(slide).convex
    assert slide.steps[-1].status == "converged"
    assert abs(slide.residuals[strays(slide)]).max() < 0.5
    assert better.fit.loss < 0.6 * slide.fit.loss
    return (
        "With a non-convex potential the start matters. From this line, IRLS gets stuck at the outliers. "
        "Drag the handles to find a better start."
    )
