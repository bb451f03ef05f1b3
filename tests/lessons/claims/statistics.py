"""The lasso, bias and variance, projection and robust regression."""

import numpy as np
from msgspec.structs import replace
from scipy import stats

from linviz.analysis.mechanics.normal_equations import hat
from linviz.analysis.statistics.resampling import other_fits
from linviz.analysis.statistics.sampling import sampling
from linviz.views.marks import Line, Points, Rule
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
from tests.views.drawn import vertices, with_options, words_of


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
    kept = np.array(after.scene.columns.features)[after.weights[1:] != 0]
    return (
        f"{before.x.shape[1]} measurements of diabetes patients. As λ grows, one weight after another reaches "
        "exactly 0. Follow the paths: which hold out longest?",
        f"At λ = {after.settings['lambda']:,g} only {' and '.join(kept)} are left. The lasso has chosen {len(kept)} "
        f"features and dropped {before.x.shape[1] - len(kept)}.",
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
        r"Ridge penalizes the sum of $|\beta|^q$ with $q = 2$. The fit lies where its ball touches a contour of the "
        "loss. Both weights shrink, but neither reaches 0."
    )


@claim("lasso", 3)
def diamond(before, after):
    for slide in (before, after):
        ball = vertices(slide.draw("weight-space").one(Line, label="penalty, q = 1"))
        assert close(abs(ball).sum(axis=1), abs(slide.weights[1:]).sum())
    assert before.request.sample == slides("lasso", 2)[0].request.sample
    assert (np.count_nonzero(before.weights[1:]), np.count_nonzero(after.weights[1:])) == (2, 1)
    (dropped,) = np.array(after.scene.columns.features)[after.weights[1:] == 0]
    return (
        "The same data with a diamond. As it shrinks, the fit follows the orange path. Why does that path bend, "
        "and then run along the axis?",
        f"The fit is caught in a corner, where the weight of {dropped} is exactly 0. A round ball has no corners.",
    )


@claim("lasso", 4)
def row_of_balls(slide, _):
    own = max(slide.draw("weight-space").all(Line), key=lambda line: line.width)
    ball = vertices(own) - (vertices(own).max(axis=0) + vertices(own).min(axis=0)) / 2
    assert close(abs(ball / ball.max(axis=0)).sum(axis=1), 1)  # the bold one is the diamond
    return (
        r"Penalize the sum of $|\beta|^q$. Up to $q = 1$ the ball has corners on the axes, which give zeros. From "
        "$q = 1$ on it is convex: no dents. The lasso has both."
    )


@claim("lasso", 5)
def thresholds(slide, _):
    lam, plain = slide.settings["lambda"], least_squares(slide.design, slide.y)[1:]
    ridge, lasso, subset = slide.panels
    assert close(slide.x.T @ slide.x, np.eye(len(plain)))
    assert close(ridge.weights[1:], plain / (1 + lam))
    assert close(lasso.weights[1:], np.sign(plain) * np.maximum(abs(plain) - lam, 0))
    assert close(subset.weights[1:], plain * (plain**2 / 2 > lam))
    for panel, name in zip(slide.panels, ("ridge", "soft", "hard"), strict=True):
        assert [line.label for line in panel.draw("shrinkage").all(Line) if line.label] == [name]
    return (
        "With orthonormal features, ridge divides a weight by 1 + λ. The lasso moves it λ toward 0 (soft threshold). "
        "Best subset keeps or drops it (hard)."
    )


@claim("lasso", 6)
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
        f"Lines fitted to {len(curves)} new samples agree with each other, and all miss the truth. "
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
    assert close(after.error("validation") ** 2, after.curve.validation.max())
    assert before.off_truth < 0.25 < 1 < after.off_truth
    return (
        f"Now with Fourier terms, of which {before.settings['degree']} fit these {len(before.y)} points well. Add "
        "more, until there are just enough to meet every point.",
        f"{len(after.weights) - 1} terms and the intercept can meet all {len(after.y)} in only one way, however "
        f"wild: interpolation. The validation error peaks at {after.error('validation'):.2f}. "
        "What would more terms do?",
    )


@claim("bias-variance", 5)
def second_descent(before, after):
    centered, curve = after.design[:, 1:] - after.design[:, 1:].mean(axis=0), after.curve
    assert after.error() == 0
    assert close(after.weights[1:], np.linalg.pinv(centered, 1e-10) @ after.y)
    assert curve.validation.min() ** 0.5 < after.error("validation") < before.error("validation")
    assert after.off_truth < before.off_truth / 2
    return (
        "With more terms than points, many curves meet every point. We take the one with the smallest weights. "
        "Watch the wild swings.",
        f"They calm down. With {len(after.weights) - 1} terms the validation error is down to "
        f"{after.error('validation'):.2f}: a second descent. Here {curve.values[curve.best]:g} terms still do "
        "better.",
    )


@claim("projection", 1)
def shadow(before, after):
    assert (len(before.y), np.linalg.matrix_rank(before.design)) == (3, 2)
    assert close(before.design.T @ before.residuals, 0)
    for slide in (before, after):
        residual = slide.draw("projection").one(Line, color="other")
        assert close(*residual.x)
        assert residual.y[0] < residual.y[1]
    targets = ", ".join(f"{target:g}" for target in before.y)
    return (
        f"The three targets on the right make one vector, y = ({targets}). The predictions of all possible lines "
        "fill the plane, and ŷ is the nearest to y.",
        "Seen from the side, ŷ lies right below y. The residual meets the plane at a right angle: least squares is "
        "a projection.",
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
    assert slide.notes == [f"leverage {leverages[-1]:.2f}"]
    assert leverages[-1] > 3 * leverages[:-1].max()
    assert slide.coefficients[1] < least_squares(with_ones(slide.x[others]), slide.y[others])[1] - 1
    return (
        "Leverage, the diagonal of H, is a point's share in its own fitted value. "
        f"The lone point on the right has {leverages[-1]:.2f} and tilts the line its way. Drag it."
    )


def drawn_intervals(slide):
    return np.concatenate([vertices(line)[:, 1] for line in slide.draw("sampling").all(Line)]).reshape(-1, 2)


@claim("projection", 4)
def confidence_band(before, after):
    low, high = drawn_intervals(after).T
    holds = (low <= 2) & (high >= 2)
    assert after.draw("sampling").frame.title.startswith(f"{holds.sum()} of 100 ")
    many = Slide(with_options(after.scene, {"draws": 5000})).draw("sampling").frame.title
    assert abs(int(many.split()[0].replace(",", "")) / 5000 - 0.95) < 0.01
    return (
        "Each new sample gives another slope (a dot), and a 95% confidence interval around it. Here are "
        f"{len(drawn_intervals(before))}. Of 100, how many will hold the true slope, 2?",
        f"Here {holds.sum()} do, and in the long run 95 in 100. That describes the method: any one interval either "
        "holds the truth or misses it.",
    )


@claim("projection", 5)
def sampling_distribution(_, slide):
    recipe, design = slide.scene.data.recipe, with_ones(slide.x)
    slopes = sampling(slide.request, recipe, int(dict(slide.scene.display.options.pairs)["draws"])).estimates[1]
    true, deviation = np.ptp(slide.truth(GRID)), recipe.noise * np.linalg.inv(design.T @ design)[1, 1] ** 0.5
    assert stats.kstest(slopes, stats.norm(true, deviation).cdf).statistic < 0.03
    assert f"β̂ of x, standard error {deviation:.3g}" in slide.draw("sampling").texts
    return (
        f"Draw the noise again and again. The slopes pile up around the true {true:g}, "
        "in a bell with the variance that σ²(XᵀX)⁻¹ predicts."
    )


@claim("projection", 6)
def independent(slide, _):
    cloud = max(slide.draw("sampling").all(Points), key=lambda mark: len(mark.x))
    assert len(cloud.x) == dict(slide.scene.display.options.pairs)["draws"]
    assert abs(np.corrcoef(cloud.x, cloud.y)[0, 1]) < 0.07
    return (
        "Each dot is one sample's slope and its estimate of σ. The cloud has no tilt: the two are independent, "
        "which is what a t test relies on."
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
    assert close(before.weights, least_squares(before.design, before.y), 0.01)
    first, last = (np.median(abs(slide.residuals)) for slide in (before, after))
    return (
        f"Beyond δ, a residual pulls no harder as it grows. At δ = {before.settings['delta']:g} this is still "
        "almost least squares. Now lower δ.",
        "Each dot's size is its weight in the fit. The strays lose theirs, and the line returns to the bulk. "
        "The median absolute error (MedAE) falls from "
        f"{first:.2f} to {last:.2f}.",
    )


@claim("robust", 3)
def irls(slide, _):
    first, second = (step.weights for step in slide.steps[:2])
    residuals = slide.y - slide.design @ first
    roots = potential(slide).weight(residuals) ** 0.5
    assert close(first, least_squares(slide.design, slide.y))
    assert (np.diff(roots[np.argsort(abs(residuals))]) <= 0).all()
    assert close(second, least_squares(slide.design * roots[:, None], slide.y * roots))
    assert never_rises(slide.fit.trace)
    assert slide.off_truth < 0.1
    return (
        "Iteratively reweighted least squares: start from the plain fit, give points with large residuals small "
        "weights, and fit again.",
        "Round by round the line leaves its faint start and finds the bulk of the points. The objective never rises.",
    )


@claim("robust", 4)
def potentials(slide, _):
    huber, tukey = (potential(slide.at(potential=name, delta=1.0)) for name in ("huber", "tukey"))
    near, far = np.array([0.01]), np.array([3.0, 4.0, 5.0])
    assert close(*(one.value(near) / one.weight(0 * near) for one in (huber, tukey)), 1e-8)
    assert close(np.diff(huber.value(far)), 2)
    assert close(np.diff(tukey.value(far)), 0)
    assert all(name in " ".join(words_of(slide.draw("loss-shape"))) for name in ("Huber", "Tukey"))
    assert close(slide.draw("loss-shape").one(Line, color="fit").y[-20:], 1)  # the bold one
    return (
        "A potential ρ is the cost of a residual. All agree near 0. Far out, Huber's keeps rising in a straight "
        "line, while Tukey's goes flat: farther costs no more."
    )


@claim("robust", 5)
def tukey(slide, _):
    (pin,) = slide.scene.display.pins
    pinned = Slide(replace(slide.scene, settings=pin.settings))
    assert (pinned.settings["potential"], slide.settings["potential"]) == ("huber", "tukey")
    assert slide.off_truth < 0.1 < 0.5 < pinned.off_truth
    return (
        "Outliers that lie far out in x capture even Huber's fit. What will a potential do that goes flat?",
        "Tukey's gives the far points a weight of exactly "
        f"{potential(slide).weight(slide.residuals[strays(slide)]).max():g}, and follows the rest.",
    )


@claim("robust", 6)
def local_minimum(slide, _):
    better = Slide(replace(slide.scene, start=((0.0, -0.5), (1.0, 0.5))))
    assert not potential(slide).convex
    assert slide.steps[-1].status == "converged"
    assert abs(slide.residuals[strays(slide)]).max() < 0.5
    assert better.fit.loss < 0.6 * slide.fit.loss
    return (
        "With a non-convex potential the start matters. Will IRLS find the bulk of the points from this line?",
        "No: it gets stuck at the outliers, in a local minimum. Drag the handles to find a better start.",
    )
