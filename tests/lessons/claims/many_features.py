"""Digits and high dimensions."""

import numpy as np

from linviz.views.marks import Heat, Line
from tests.lessons.slides import claim, close, slides


def likeness_to_averages(slide):
    """For each digit, the correlation of its weights with its average less the average of all."""
    contrasts = [slide.x[slide.y == digit].mean(axis=0) - slide.x.mean(axis=0) for digit in range(10)]
    return np.array([np.corrcoef(*pair)[0, 1] for pair in zip(contrasts, slide.weights[1:].T, strict=True)])


def true_genes(slide):
    return np.flatnonzero(slide.truth(np.eye(slide.x.shape[1])))


@claim("digit-weights", 1)
def templates(slide, _):
    zero = slide.draw("weight-images").all(Heat, palette="diverging")[0].values[::-1]
    assert close(zero.ravel(), slide.weights[1:, 0])
    assert (zero[3:5, 3:5] < 0).all()
    return (
        f"Each digit has {zero.size} weights, one for each pixel. "
        "Ink on orange raises its score, and ink on blue lowers it. Why is the middle of the 0 blue?"
    )


@claim("digit-weights", 2)
def less_penalty(before, after):
    assert before.settings["lambda"] > after.settings["lambda"]
    assert likeness_to_averages(after).max() < 0.9 < 0.98 < likeness_to_averages(before).min()
    assert after.error() == 0
    return (
        "With a large λ, each picture is close to its digit's average minus the average of all. "
        "With a small one, it hunts for telltale pixels."
    )


@claim("digit-weights", 3)
def confusion(slide, _):
    count, right = slide.fit.counts["validation"], 1 - slide.error("validation")
    assert slide.weights.shape[1] == 10
    assert f"{round(right * count)} of {count} right" in slide.draw("confusion").frame.title
    return (
        f"Ten templates read {right:.0%} of {count} unseen digits correctly. Every count off the diagonal is a mistake."
    )


@claim("digit-weights", 4)
def mistakes(slide, _):
    wrong = np.count_nonzero(slide.predict(slide.rows.inputs) != slide.rows.target)
    assert len(slide.draw("weight-images").all(Heat)) == wrong
    return (
        "One template for each digit cannot cover every handwriting. "
        f"How many of these {wrong} would you have read correctly?"
    )


@claim("high-dimensions", 1)
def more_genes_than_patients(before, after):
    assert before.error() == 0
    assert after.error("test") > 5 * after.scene.data.recipe.noise
    return (
        f"Simulated data: {before.x.shape[1]} genes, {len(before.x)} patients, "
        f"and only {len(true_genes(before))} genes matter. "
        "Least squares fits every patient exactly. What about new ones?"
    )


@claim("high-dimensions", 2)
def sparse_fit(_, slide):
    sizes, true, curve = abs(slide.weights[1:]), true_genes(slide), slide.curve
    assert (curve.method, curve.values[curve.best]) == ("10-fold", slide.settings["lambda"])
    assert sizes[true].min() > 5 * np.delete(sizes, true).max()
    return (
        f"At the λ that cross-validation picks, it keeps {np.count_nonzero(sizes)} of the {len(sizes)} "
        f"simulated genes. The {len(true)} that matter stand out; the rest got in by luck."
    )


@claim("high-dimensions", 3)
def the_bet_pays_off(before, after):
    plain, tuned = slides("high-dimensions", 1)[1], slides("high-dimensions", 2)[1]
    assert before.request.sample == plain.request.sample
    assert close(before.settings["lambda"], tuned.settings["lambda"], 0.01)
    assert before.error() > plain.error()
    assert after.error("test") < plain.error("test") / 4
    return (
        "The same simulated patients. The lasso fits the training rows less well than least squares did. "
        "How will it do on new ones?"
    )


@claim("high-dimensions", 4)
def nothing_is_near(slide, _):
    band = slide.draw("distances").one(Line, color="series0")
    count = len(band.x) // 2
    dimensions, ratios = band.x[:count], band.y[:count] / band.y[-count:]
    assert ratios[1] < 0.1 < 0.9 < ratios[-1]
    return (
        f"In {dimensions[1]:g} dimensions your nearest neighbor is close by. "
        f"In {dimensions[-1]:,g} it is almost as far away as the farthest point: nothing is near."
    )
