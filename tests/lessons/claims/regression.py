"""The weather line, too many features, overfitting and ridge."""

import numpy as np

from linviz.analysis.evaluation.validation import fold_ids
from linviz.scene.table import TRAIN, VALIDATION
from linviz.views.marks import Handle, Line, Points, Sheet
from linviz.views.parts.tuning import folds_of, shown_fold
from linviz.views.weights.equal_fits import slid_source
from tests.lessons.slides import GRID, claim, close, falls, has_valley, least_squares, slides, turns, with_ones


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
    return (
        f"Two points settle two weights, so the training error is {before.error():g}. "
        "Does that make the line right for other cities?"
    )


@claim("weather-line", 4)
def by_hand(slide, _):
    drawn, (x, y) = slide.draw(), np.transpose(slide.scene.start)
    misses = slide.y - with_ones(slide.x) @ least_squares(with_ones(x), y)
    assert len(drawn.all(Handle)) == 2
    assert f"your loss {misses @ misses / 2:.4g}" in drawn.texts
    assert 0 < slide.fit.loss < misses @ misses / 2
    return (
        "Draw a square on each miss. The loss is half their total area. "
        "Drag the two handles: how close to the optimum can you get?"
    )


@claim("weather-line", 5)
def the_least_squares(slide, _):
    areas = slide.residuals**2
    assert close(slide.weights, least_squares(with_ones(slide.x), slide.y))
    assert areas.max() > areas.sum() / 2
    return (
        f"This line makes the total area as small as it can be, for a loss of {areas.sum() / 2:.2f}. "
        f"{slide.column('city')[areas.argmax()]}, the largest miss, counts for most of it."
    )


@claim("weather-line", 6)
def sydney(before, after):
    latitude = before.rows.inputs[before.column("city") == "Sydney"]
    assert before.x.min() > 0
    assert "Sydney" in set(after.draw().texts) - set(before.draw().texts)
    return (
        f"At latitude −{-latitude.item():g} the line says {before.predict(latitude)[0]:.0f} °F. "
        "Would you pack for that? The line has never seen a city south of the equator."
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
    return (
        f"XᵀX is {terms} by {terms}, but {rows} rows can only give it rank {rank}. "
        f"With {working(slide)['eigenvalues'].count(['0'])} eigenvalues at 0 it has no inverse."
    )


@claim("too-many-features", 3)
def equal_fits(before, after):
    first, last = (slid_source(slide.context).result().weights for slide in (before, after))
    assert (first * last < -0.1).any()
    assert close([before.design @ first, before.design @ last], before.y)
    return (
        "Slide from one solution to another. Weights change, even in sign, "
        f"and all {len(before.y)} cities are still fitted exactly. The data cannot choose."
    )


@claim("too-many-features", 4)
def full_rank(slide, _):
    lam, shown = slide.settings["lambda"], working(slide)
    (smallest,) = {cell for (cell,) in shown["eigenvalues"][-2:]}
    assert close(slide.weights, ridge(slide.design, slide.y, lam))
    return (
        f"With λ = {lam:g} the two zeros become {smallest}, so XᵀX + λI has rank {shown['rank'][0][0].split()[0]}. "
        "Now there is exactly one solution."
    )


@claim("too-many-features", 5)
def least_norm(before, after):
    shortest = np.linalg.pinv(after.design) @ after.y
    assert close(after.weights, shortest, 1e-3)
    assert not close(before.weights, shortest, 0.5)
    return (
        "Let λ fall toward 0 and the weights settle. "
        "Of all the perfect fits, ridge ends at the one with the smallest ‖β‖."
    )


@claim("overfitting", 1)
def underfit(before, after):
    assert (before.settings["degree"], after.settings["degree"]) == (1, 3)
    assert before.draw().one(Line, label="true curve").dashed
    return (
        f"{len(before.y)} noisy points from the dashed curve. A line misses them by {before.error():.2f}; "
        f"a cubic, by {after.error():.2f}. Is a higher degree always better?"
    )


@claim("overfitting", 2)
def interpolate(before, after):
    degree = after.settings["degree"]
    assert falls([before.at(degree=each).error() for each in range(degree + 1)])
    assert after.off_truth > 100 * before.off_truth
    return (
        f"Each extra degree lowers the training error. At degree {degree} it is {after.error():g}, "
        f"with {len(after.weights)} weights for {len(after.y)} points. Would you trust that curve?"
    )


@claim("overfitting", 3)
def validate(before, after):
    hollow = np.concatenate([mark.ids for mark in before.draw().all(Points, fill="paper") if mark.ids is not None])
    assert set(hollow) == set(before.rows.ids[before.rows.sets == VALIDATION])
    errors = [before.at(degree=degree).error("validation") for degree in range(len(before.y))]
    assert has_valley(errors)
    assert after.settings["degree"] == np.argmin(errors)
    return (
        "The hollow points took no part in the fit. Their error falls, then soars. "
        f"It is lowest at degree {np.argmin(errors)}."
    )


@claim("overfitting", 4)
def held_out_to_the_end(before, after):
    assert before.request == slides("overfitting", 3)[1].request
    assert "test" not in before.context.scores
    return (
        "Training points set the weights and validation points chose the degree. "
        f"Only untouched test points give an honest score: {after.error('test'):.3f}."
    )


@claim("overfitting", 5)
def more_data(before, after):
    noise = after.scene.data.recipe.noise
    assert after.off_truth < 0.1 < 1 < before.off_truth
    for row_set in ("train", "validation"):
        assert abs(after.error(row_set) - noise) < 0.05 < abs(before.error(row_set) - noise)
    return (
        f"Keep degree {after.settings['degree']} and add points. "
        f"The curve settles on the truth, and both errors approach the noise, {noise}."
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
        f"Ridge puts a price, λ, on the squared weights. By λ = {lam} the wiggles are gone, "
        f"and no weight exceeds {np.ceil(abs(after.weights).max()):g}."
    )


@claim("ridge", 3)
def huge_penalty(before, after):
    assert (abs(after.weights) < abs(before.weights) / 100).all()
    assert close(after.predict(GRID), 0, abs(after.y.mean()) / 10)
    return (
        "Keep going and every weight shrinks toward 0. "
        "In this textbook form the intercept pays too, so the curve ends flat at 0."
    )


@claim("ridge", 4)
def choose_lambda(before, after):
    curve = before.curve
    assert falls(-curve.train[np.argsort(curve.values)])
    assert has_valley(curve.validation)
    assert close(after.error("validation") ** 2, curve.validation.min())
    return (
        "The training error always prefers a smaller λ. "
        "The validation error has a valley between overfitting and underfitting."
    )


@claim("ridge", 5)
def cross_validate(before, after):
    curve, ids, count = before.curve, before.rows.ids[before.rows.sets == TRAIN], folds_of(before.scene).count
    folds = [fold_ids(before.request.sample, folds_of(before.scene), index) for index in range(count)]
    assert sorted(np.concatenate(folds)) == sorted(ids)
    assert (shown_fold(before.context), shown_fold(after.context)) == (folds[0], folds[-1])
    x, y, lam = before.design, before.y, curve.values[curve.best]
    misses = [y[out] - x[out] @ ridge(x[~out], y[~out], lam) for out in (np.isin(ids, fold) for fold in folds)]
    assert close(np.mean(np.concatenate(misses) ** 2), curve.validation.min())
    assert has_valley(curve.validation)
    return (
        f"Deal the training points into {count} folds. Each sits out once and scores the fit to the rest. "
        "Pool those errors and look for the valley."
    )
