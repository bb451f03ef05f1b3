"""Cross-validation, diagnostics, and thresholds and ROC."""

import numpy as np
import statsmodels.api as sm
from sklearn.metrics import confusion_matrix, roc_auc_score

from linviz.analysis.evaluation.validation import held_out_sets
from linviz.base.numbers import number
from linviz.views.marks import Area, Band, Boxes, Handle
from linviz.views.parts.tuning import folds_of
from tests.lessons.slides import claim, close, least_squares, slides, turns, with_ones


def cross_validated(slide):
    """The pooled RMSE by numpy's own polynomial fit, which the diagram must show."""
    x, y, misses = slide.rows.inputs[:, 0], slide.rows.target, []
    parts = held_out_sets(slide.request.sample, folds_of(slide.scene))[0]
    for part in parts:
        seen = np.setdiff1d(np.concatenate(parts), part)
        misses += [*y[part] - np.polynomial.Polynomial.fit(x[seen], y[seen], slide.settings["degree"])(x[part])]
    pooled = np.sqrt(np.mean(np.square(misses)))
    assert any(text.endswith(f": {number(pooled)}") for text in slide.draw("folds").texts)
    return pooled


@claim("cross-validation", 1)
def rounds(before, after):
    cross_validated(after)
    count = folds_of(after.scene).count
    return (
        f"Split the {len(after.y)} training rows into {count} folds. Fit to {count - 1}, score on the one held out, "
        "and go round. Every row is scored once, by a fit that never saw it."
    )


@claim("cross-validation", 2)
def overfit(before, after):
    simple = slides("cross-validation", 1)[1]
    assert after.error() < simple.error()
    return (
        f"Degree {after.settings['degree']} has a lower training error than degree {simple.settings['degree']}: "
        f"{after.error():.3f} against {simple.error():.3f}. Now watch the blue curve, fitted without the boxed rows.",
        f"Take a few rows away and it swings. Pooled, its held-out error is {cross_validated(after):.2f}, against "
        f"{cross_validated(simple):.3f} at degree {simple.settings['degree']}.",
    )


@claim("cross-validation", 3)
def choosing(before, after):
    assert (np.diff(before.curve.train) <= 1e-9).all()
    assert after.settings["degree"] == after.curve.values[after.curve.validation.argmin()]
    return (
        "The training error only falls as the degree rises. The cross-validated error turns. "
        "Which degree would you take?",
        f"Degree {after.settings['degree']}, where the held-out error is least. Then fit it to all the training rows.",
    )


@claim("cross-validation", 4)
def leave_one_out(before, after):
    return (
        f"Or make each row a fold. Nothing depends on chance, but it takes {len(after.y)} fits. "
        f"It ends at {cross_validated(after):.3f}, near the "
        f"{cross_validated(slides('cross-validation', 1)[1]):.3f} of five folds."
    )


@claim("cross-validation", 5)
def testing(before, after):
    estimate, test = cross_validated(after), after.error("test")
    assert abs(estimate - test) < abs(after.error() - test) / 2
    assert after.settings["degree"] == slides("cross-validation", 3)[1].settings["degree"]
    return (
        "The last word goes to rows that took no part. "
        f"Will they score nearer to the training error, {after.error():.3f}, or to the folds' {estimate:.3f}?",
        f"They score {test:.3f}. The training error flattered the fit, and cross-validation came close.",
    )


@claim("diagnostics", 1)
def quartet(before, after):
    sets = [before.column("dataset") == name for name in ("I", "II", "III", "IV")]
    fits = [sm.OLS(before.y[rows], with_ones(before.x[rows])).fit() for rows in sets]
    (shared,) = {f"$y = {one.params[0]:.1f} + {one.params[1]:.2f}x$ and $R^2 = {one.rsquared:.2f}$" for one in fits}
    return f"Anscombe's four sets all give {shared}. The numbers cannot tell you which line to trust. Pictures can."


@claim("diagnostics", 2)
def bend(before, after):
    assert turns(before.residuals[before.x[:, 0].argsort()]) == 1
    assert abs(after.residuals).max() < 0.01
    return (
        "Residuals should be a shapeless band around 0. Those of set II form an arch. What does the model lack?",
        "A square. With $x^2$ among the terms, the arch is gone, and here so is nearly all of the error.",
    )


@claim("diagnostics", 3)
def tails(before, after):
    drawn = before.draw("qq")
    band, (x, y, _) = drawn.one(Band), zip(*drawn.rows.values(), strict=True)
    assert (np.array(y) < np.interp(x, band.x, band.low) - 0.2).sum() >= 10
    return (
        "Sort the residuals, each divided by its standard error (studentized). Normal noise would keep them in the "
        "band. These leave it, so intervals are in doubt."
    )


@claim("diagnostics", 4)
def lever(before, after):
    far, design = before.x.argmax(), with_ones(before.x)
    assert close((design @ np.linalg.pinv(design))[far, far], 1)
    assert close(before.residuals[far], 0)
    return (
        "In set IV, which point matters most to the line? Would its residual give it away?",
        "The far one has leverage 1: the line goes wherever it goes. So its residual is 0, and warns of nothing.",
    )


def influential_row(slide):
    (row,) = np.flatnonzero(sm.OLS(slide.y, with_ones(slide.x)).fit().get_influence().cooks_distance[0] > 0.5)
    return row


@claim("diagnostics", 5)
def influence(before, after):
    return (
        f"Cook's distance joins leverage and residual. Of {len(before.y)} days at a chemical plant, "
        f"row {influential_row(before) + 1} has both. How much do the weights owe to that one day?"
    )


@claim("diagnostics", 6)
def left_out(before, after):
    whole = slides("diagnostics", 5)[0]
    row, water = influential_row(whole), 1 + whole.scene.columns.features.index("water temperature")
    without = least_squares(np.delete(with_ones(whole.x), row, axis=0), np.delete(whole.y, row))
    assert close(after.coefficients, without)
    assert close(after.draw("coefficients").one(Boxes, label="with row 21").right, whole.coefficients[1:])
    return (
        f"Water temperature's weight falls from {whole.coefficients[water]:.2f} (thin bar) to {without[water]:.2f}. "
        "That is a reason to look into the row, not to delete it: report both fits."
    )


def counts(slide):
    """Right negatives, false alarms, misses and finds."""
    return confusion_matrix(slide.y, slide.predict(slide.x)).ravel()


@claim("thresholds", 1)
def accuracy(before, after):
    _, _, missed, found = counts(before)
    return (
        "From body mass and blood pressure, we predict whose diabetes will advance far (TRUE). "
        f"We get {1 - before.error():.0%} of patients right. Is that good?",
        f"Hardly: it misses {missed} of the {missed + found} who advance. "
        f"Answering FALSE to everyone would get {1 - before.y.mean():.0%} right.",
    )


@claim("thresholds", 2)
def trade(before, after):
    assert close(before.weights, after.weights)
    start, end = counts(before), counts(after)
    return (
        f"The model gives each patient a probability, and we say TRUE above {before.settings['threshold']}. "
        "What if a miss is worse than a false alarm?",
        f"Lower the threshold; nothing is refitted. Misses fall from {start[2]} to {end[2]}, "
        f"and false alarms rise from {start[1]} to {end[1]}.",
    )


@claim("thresholds", 3)
def roc(before, after):
    for slide in (before, after):
        (right, alarms, missed, found), point = counts(slide), slide.draw("roc").one(Handle)
        assert close((point.x, point.y), (alarms / (alarms + right), found / (found + missed)))
    assert (counts(after)[[1, 3]] > counts(before)[[1, 3]]).all()
    points = [slide.draw("roc").one(Handle) for slide in (before, after)]
    alarms, found = [point.x for point in points], [point.y for point in points]
    return (
        "Sensitivity is the share of TRUE found, and specificity the share of FALSE cleared. The ROC curve has a "
        "point for each threshold. What if we lower it?",
        f"The point climbs the curve. Sensitivity rises from {found[0]:.0%} to {found[1]:.0%}, and false alarms "
        f"from {alarms[0]:.1%} to {alarms[1]:.0%} of the FALSE.",
    )


@claim("thresholds", 4)
def area(before, after):
    scores, is_true = before.outputs(before.x) @ (-1, 1), before.y == 1
    wins = np.mean((1 + np.sign(scores[is_true, None] - scores[~is_true])) / 2)
    by_age = roc_auc_score(before.y, before.scene.data.table["age"].values)
    shaded = before.draw("roc").one(Area)
    assert close(np.trapezoid(shaded.y, shaded.x), wins)
    return (
        "The shaded area (AUC) is how often a TRUE patient outscores a FALSE one. A coin gets 0.5, age alone "
        f"{by_age:.2f}, and body mass with blood pressure {wins:.2f}."
    )


@claim("thresholds", 5)
def precision(before, after):
    _, alarms, missed, found = counts(after)
    return (
        f"Only {before.y.mean():.0%} of patients are TRUE. Precision is the share of our alarms that are right; "
        f"recall is sensitivity. What is the precision at a recall of {found / (found + missed):.0%}?",
        f"Just {found} of {found + alarms} alarms are right: {found / (found + alarms):.0%}. The ROC curve does not "
        "show this, because it ignores how rare a class is.",
    )
