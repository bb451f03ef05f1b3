"""The weather line, too many features, overfitting and ridge."""

import numpy as np

from linviz.analysis.evaluation.validation import fold_ids
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.marks import Handle, Line, Points, Readout, Sheet
from linviz.views.parts.tuning import folds_of, shown_fold
from linviz.views.weights.equal_fits import slid_source
from tests.lessons.slides import GRID, claim, close, falls, has_valley, least_squares, slides, turns, with_ones
from tests.views.drawn import words_of


def working(slide):
    return {block.title: block.rows for block in slide.draw("working").one(Sheet).blocks}


def ridge(design, target, lam):
    return np.linalg.solve(design.T @ design + lam * np.eye(design.shape[1]), design.T @ target)


@claim("weather-line", 1)
def through_the_origin(slide, _):
    (weight,) = slide.weights
    assert weight > 0 > np.corrcoef(slide.x[:, 0], slide.y)[0, 1]
    return (
        f"With one weight, the line must pass through {slide.predict(np.zeros((1, 1)))[0]:g} °F at the equator. "
        "The best such line rises, although the north is colder."
    )


@claim("weather-line", 2)
def append_a_one(slide, _):
    assert [row[0] for row in working(slide)["X"]] == ["1"] * len(slide.y)
    intercept, slope = slide.weights
    return (
        "The weight on a column of ones is the intercept, and it frees the line. "
        f"Now it starts from {intercept:.1f} °F at the equator and falls {-slope:.2f} °F with each degree north."
    )


@claim("weather-line", 3)
def two_cities(before, after):
    assert len(before.y) == len(before.weights) == len(before.draw().rows) == 2
    assert after.error("test") > 5
    assert after.fit.counts["test"] == 3
    misses = np.sort(abs(after.rows.target - after.predict(after.rows.inputs)))[2:]
    return (
        "Two points settle two weights, so the training error, the root mean square (RMSE) of their residuals, is "
        f"{before.error():g}. Is the line right for other cities?",
        f"No. Tested on three cities that it has not seen, it is off by {misses.min():.0f} to {misses.max():.0f} °F.",
    )


@claim("weather-line", 4)
def by_hand(slide, _):
    drawn, (x, y) = slide.draw(), np.transpose(slide.scene.start)
    misses = slide.y - with_ones(slide.x) @ least_squares(with_ones(x), y)
    assert len(drawn.all(Handle)) == 2
    assert f"your loss {misses @ misses / 2:.4g}" in drawn.texts
    assert 0 < slide.fit.loss < misses @ misses / 2
    return (
        "Draw a square on each residual. The loss is half their total area. "
        "Drag the two handles: how close can you get to the optimum, the least possible?"
    )


@claim("weather-line", 5)
def the_least_squares(slide, _):
    areas = slide.residuals**2
    assert close(slide.weights, least_squares(with_ones(slide.x), slide.y))
    assert areas.max() > areas.sum() / 2
    return (
        f"This line makes the total area as small as it can be, for a loss of {areas.sum() / 2:.2f}. "
        f"{slide.column('city')[areas.argmax()]}, the largest residual, counts for most of it."
    )


@claim("weather-line", 6)
def sydney(before, after):
    latitude = before.rows.inputs[before.column("city") == "Sydney"]
    assert before.x.min() > 0
    assert "Sydney" in set(after.draw().texts) - set(before.draw().texts)
    return (
        f"At latitude −{-latitude.item():g} the line says {before.predict(latitude)[0]:.0f} °F. Would you pack for "
        "that?",
        f"Sydney has {before.rows.target[-1]:g} °F. The line had never seen a city south of the equator, and a fit "
        "knows nothing beyond its data.",
    )


@claim("weather-line", 7)
def plane(slide, _):
    assert slide.scene.columns.features == ("latitude", "elevation")
    assert close(slide.weights, least_squares(with_ones(slide.x), slide.y))
    assert slide.error() > 1
    assert slide.column("city")[abs(slide.residuals).argmax()] == "Austin"
    assert "Austin" in slide.draw("surface").texts
    return (
        "Add elevation, and the line becomes a plane, with a slope for each feature. The sticks are residuals: "
        f"Austin is {slide.residuals[2]:.0f} °F above the plane. Drag to turn it."
    )


@claim("too-many-features", 1)
def seven_parameters(slide, _):
    weights = dict(zip(slide.scene.columns.features, slide.weights[1:], strict=True))
    (day,) = set(slide.column("day_of_year"))
    assert (len(weights), slide.error()) == (6, 0)
    assert min(weights["percent_letter_m"], weights["day_of_year"]) > 0.1
    return (
        f"Six features and a 1 fit all {len(slide.y)} cities exactly. But should the letter M have a say? "
        f"Or the day of the year, which is {day} in every row?"
    )


@claim("too-many-features", 2)
def rank_five(slide, _):
    (rows, terms), rank = slide.design.shape, np.linalg.matrix_rank(slide.design)
    assert working(slide)["rank"] == [[f"{rank} of {terms}"]]
    zeros = working(slide)["eigenvalues of XᵀX"][0].count("0")
    assert working(slide)["X"][0][2:] == list(slide.scene.columns.features)
    return (
        f"X has {terms} columns, but with {rows} rows only {rank} can be independent: that is its rank. XᵀX "
        f"flattens the other {zeros} directions (eigenvalue 0), so it has no inverse."
    )


@claim("too-many-features", 3)
def equal_fits(before, after):
    first, last = (slid_source(slide.context).result().weights for slide in (before, after))
    assert (first * last < -0.1).sum() > 2
    assert close([before.design @ first, before.design @ last], before.y)
    day = 1 + before.scene.columns.features.index("day_of_year")
    return (
        f"These weights also fit all {len(before.y)} cities exactly, with {first[day]:.2f} for the day of the year. "
        "Slide to another solution, and watch the error.",
        f"Now the day of the year has −{-last[day]:.2f}, other signs have flipped too, and the error is still "
        "0. The data cannot choose.",
    )


@claim("too-many-features", 4)
def full_rank(before, after):
    lam = after.settings["lambda"]
    first, last = (np.ravel(one.draw("working").one(Sheet).blocks[1].rows) for one in (before, after))
    (smallest,) = set(last[-2:])
    assert list(first[-2:]) == ["0", "0"]
    assert close(last[1:].astype(float) - first[1:].astype(float), lam)
    assert close(after.weights, ridge(after.design, after.y, lam))
    assert after.draw("working").one(Sheet).blocks[0].lit_diagonal
    return (
        f"At λ = {before.settings['lambda']:g} this is XᵀX, with two eigenvalues at 0. What happens to them if we "
        f"add {lam:g} along the shaded diagonal?",
        f"Every eigenvalue grows by λ. The two zeros become {smallest}, so XᵀX + λI has rank "
        f"{working(after)['rank'][0][0].split()[0]}, and there is exactly one solution.",
    )


@claim("too-many-features", 5)
def least_norm(before, after):
    shortest = np.linalg.pinv(after.design) @ after.y
    assert close(after.weights, shortest, 1e-3)
    assert not close(before.weights, shortest, 0.5)
    assert before.error() > 10
    shown = [one.draw("coefficients").one(Readout).label for one in (after, *slides("too-many-features", 3))]
    assert shown[0] == f"‖β‖ = {np.linalg.norm(shortest):.2f}"
    assert shown[1] == shown[2]
    return (
        "A large λ keeps the weights short, but misses the cities. Let λ fall toward 0: which of the perfect fits "
        "will ridge end at?",
        f"The shortest, with {shown[0]}. The two perfect fits that we slid between both had {shown[1].split()[-1]}.",
    )


@claim("overfitting", 1)
def underfit(before, after):
    assert (before.settings["degree"], after.settings["degree"]) == (1, 3)
    assert before.draw().one(Line, label="true curve").dashed
    return (
        f"{len(before.y)} noisy points from the dashed curve. The best line misses them by {before.error():.2f}. "
        "What if it could bend?",
        f"A cubic misses them by {after.error():.2f}, where the faint line missed by {before.error():.2f}. Is a "
        "higher degree always better?",
    )


@claim("overfitting", 2)
def interpolate(before, after):
    degree = after.settings["degree"]
    assert falls([before.at(degree=each).error() for each in range(degree + 1)])
    assert after.off_truth > 10 * before.off_truth
    return (
        "Each extra degree lowers the training error. How low can it go?",
        f"To {after.error():g}, at degree {degree}, with {len(after.weights)} weights for {len(after.y)} points. "
        "But between the points the curve is far from the truth.",
    )


@claim("overfitting", 3)
def four_degrees(slide, _):
    distances = {panel.settings["degree"]: panel.off_truth for panel in slide.panels}
    assert len(distances) == 4
    assert 3 * distances.pop(3) < min(distances.values())
    return (
        f"The same {len(slide.y)} points four times. Only the cubic stays near the dashed truth. With real data "
        "there is no dashed curve: how could we tell?"
    )


@claim("overfitting", 4)
def validate(before, after):
    hollow = np.concatenate([mark.ids for mark in before.draw().all(Points, fill="paper") if mark.ids is not None])
    assert set(hollow) == set(before.rows.ids[before.rows.sets == VALIDATION])
    errors = [before.at(degree=degree).error("validation") for degree in range(len(before.y))]
    assert has_valley(errors)
    assert after.settings["degree"] == np.argmin(errors)
    assert max(errors) < before.scene.display.zooms[0].limits[3]  # the whole climb is in the frame
    return (
        "The hollow points took no part in the fit. Their error falls, then soars, while the training error only "
        "falls. Which degree would you take?",
        f"Degree {np.argmin(errors)}, where the validation error is lowest: {min(errors):.2f}, against "
        f"{before.error('validation'):.2f} for the faint curve of degree {before.settings['degree']}.",
    )


@claim("overfitting", 5)
def held_out_to_the_end(before, after):
    assert before.request == slides("overfitting", 4)[1].request
    assert "test" not in before.context.scores
    assert after.error() < after.error("validation") < after.error("test")
    return (
        "Training points set the weights, and validation points chose the degree, so both errors flatter the fit. "
        "What will untouched points say?",
        f"The test points give the honest score: {after.error('test'):.2f}, a little worse than the validation "
        f"error of {after.error('validation'):.2f}.",
    )


@claim("overfitting", 6)
def more_data(before, after):
    assert after.off_truth < 0.1 < 1 < before.off_truth
    assert all(len(one.y) == one.scene.data.recipe.size for one in (before, after))  # as the knob says
    assert close(after.error(), after.scene.data.recipe.noise, 0.01)
    return (
        f"Degree {before.settings['degree']} is wild on {len(before.y)} points. Is the model to blame? Keep it, and "
        "add points.",
        f"With {len(after.y)} points the same model settles on the truth. It can no longer meet them all: its "
        f"error, {after.error():.2f}, is just the noise.",
    )


@claim("ridge", 1)
def no_penalty(slide, _):
    assert slide.settings["lambda"] == 0
    assert abs(slide.weights.sum()) < 1e-3 * abs(slide.weights).sum()
    return (
        f"Degree {slide.settings['degree']} on {len(slide.y)} points. "
        f"The wiggles need weights of over {10 ** int(np.log10(abs(slide.weights).max())):,} "
        "that nearly cancel each other. What if size had a price?"
    )


@claim("ridge", 2)
def small_penalty(before, after):
    lam = after.settings["lambda"]
    assert close(after.weights, ridge(after.design, after.y, lam))
    assert turns(before.predict(GRID)) > turns(after.predict(GRID)) == turns(after.truth(GRID))
    return (
        "Ridge puts a price, λ, on the sum of the squared weights. How large must λ be to calm this curve?",
        f"Tiny. By λ = {lam} the faint wiggles are gone, and no weight exceeds {np.ceil(abs(after.weights).max()):g}.",
    )


@claim("ridge", 3)
def huge_penalty(slide, _):
    panels = slide.panels
    assert falls([np.linalg.norm(panel.weights) for panel in panels])
    assert falls([np.ptp(panel.predict(GRID)) for panel in panels])
    assert close(panels[-1].predict(GRID), 0, 0.02)
    return (
        "Too much λ flattens the curve, as all the weights shrink toward 0. In this textbook form the intercept "
        "pays too, so the curve ends flat at 0."
    )


@claim("ridge", 4)
def choose_lambda(before, after):
    curve = before.curve
    assert falls(-curve.train[np.argsort(curve.values)])
    assert has_valley(curve.validation)
    assert close(after.error("validation") ** 2, curve.validation.min())
    return (
        "The training error always prefers a smaller λ. The validation error has a valley. Where would you put λ?",
        "At the bottom: the validation error falls from "
        f"{before.error('validation'):.2f} to {after.error('validation'):.2f}. "
        "The band is its uncertainty, one standard error (SE). ☆ is the simplest fit within 1 SE of ★.",
    )


@claim("ridge", 5)
def cross_validate(before, after):
    ids, count = before.rows.ids[before.rows.sets == TRAIN], folds_of(before.scene).count
    folds = [fold_ids(before.request.sample, folds_of(before.scene), index) for index in range(count)]
    assert sorted(np.concatenate(folds)) == sorted(ids)
    assert (shown_fold(before.context), shown_fold(after.context)) == (folds[0], folds[-1])
    x, y, lam = before.design, before.y, before.settings["lambda"]
    misses = [y[out] - x[out] @ ridge(x[~out], y[~out], lam) for out in (np.isin(ids, fold) for fold in folds)]
    pooled = np.mean(np.concatenate(misses) ** 2) ** 0.5
    assert any(f"{pooled:.3g}" in text for text in after.draw("folds").texts)
    return (
        f"Split the training points into {count} folds. Each sits out once and scores the fit to the rest.",
        f"Every point has now been held out once. Pooled, their errors judge this λ: {pooled:.2f}. Try another, and "
        "keep the best.",
    )


@claim("ridge", 6)
def prior_belief(slide, _):
    grid = np.stack(np.meshgrid(*[np.linspace(-2, 2, 201)] * 2), axis=-1).reshape(-1, 2)
    prior = np.exp(-slide.settings["lambda"] * (grid**2).sum(axis=1) / 2)
    likelihood = np.exp(-((slide.y - grid @ slide.design.T) ** 2).sum(axis=1) / 2)
    assert close(grid[np.argmax(prior * likelihood)], slide.weights, 0.02)
    assert {"prior", "likelihood", "posterior"} <= set(" ".join(words_of(slide.draw("posterior"))).split())
    peaks = [(one.x[0], one.y[0]) for one in slide.draw("posterior").all(Points, symbol="star")]
    assert close(peaks, [least_squares(slide.design, slide.y), slide.weights])
    return (
        "Believe beforehand that weights are small: the prior. The data alone give the likelihood. Ridge is the "
        "peak of their product, the posterior, between the two."
    )
