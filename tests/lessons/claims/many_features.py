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
    ink = slide.x.reshape(-1, 8, 8)[:, 3:5, 3:5].mean(axis=(1, 2))
    assert ink[slide.y == 0].mean() < 1 < 5 < np.median(ink[slide.y != 0])
    means = [tile.values[::-1].ravel() for tile in slide.draw("weight-images").all(Heat, palette="gray")]
    assert close(means, [slide.x[slide.y == digit].mean(axis=0) for digit in range(10)])
    return (
        f"Each digit has {zero.size} weights, one for each pixel: its template. Ink on orange raises its score, and "
        "ink on blue lowers it. Why is the middle of the 0 blue?",
        "Because a 0 has a hole there, as its mean image shows. Ink in the middle speaks against it, while most "
        "other digits have some.",
    )


@claim("digit-weights", 2)
def less_penalty(before, after):
    assert before.settings["lambda"] > after.settings["lambda"]
    assert likeness_to_averages(after).max() < 0.9 < 0.98 < likeness_to_averages(before).min()
    assert after.error() == 0
    return (
        "With a large λ, each template is close to its digit's mean image minus the mean of all. What will a small "
        "λ make of them?",
        "They hunt for telltale pixels and look less like digits. Yet they read better: the validation error falls "
        f"from {before.error('validation'):.0%} to {after.error('validation'):.0%}.",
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
    assert slide.wrong == 0  # so these are the mistakes of the confusion matrix
    unseen = slide.fit.counts["validation"]
    assert slide.draw("weight-images").texts[0].startswith(f"{wrong} of {unseen} validation")
    return (
        f"Of the {unseen} unseen digits, the templates misread these {wrong}. What do you read?",
        "Under each is the true digit, then the model's answer. One template for each digit cannot cover every "
        "handwriting.",
    )


@claim("digit-weights", 5)
def nearest_images(slide, _):
    assert slide.error("validation") < slides("digit-weights", 3)[0].error("validation")
    assert len(slide.draw("weight-images").all(Heat)) % (1 + slide.settings["k"]) == 0
    return (
        "Nearest neighbors keep every training image, so each handwriting finds its like. With "
        f"{slide.settings['k']} voters, the validation error is {slide.error('validation'):.1%}."
    )


@claim("high-dimensions", 1)
def more_genes_than_patients(before, after):
    assert before.error() == 0
    assert after.error("test") > 3 * after.scene.data.recipe.noise
    return (
        f"Simulated data: {before.x.shape[1]} genes, {len(before.x)} patients, and only {len(true_genes(before))} "
        "genes matter. Least squares fits every patient exactly. What about new ones?",
        f"New patients land far from the line. It misses them by {after.error('test'):.2f}, where the noise is only "
        f"{after.scene.data.recipe.noise}.",
    )


@claim("high-dimensions", 2)
def sparse_fit(before, slide):
    sizes, true, curve = abs(slide.weights[1:]), true_genes(slide), slide.curve
    assert (curve.method, curve.values[curve.best]) == ("10-fold", slide.settings["lambda"])
    assert sizes[true].min() > 5 * np.delete(sizes, true).max()
    names = [text for text in slide.draw("coefficients").texts if text.startswith("x")]
    assert names == [f"x{gene + 1}" for gene in np.argsort(-sizes)[:12]]
    assert sorted(names[:4]) == ["x1", "x2", "x3", "x4"]
    return (
        f"At this λ the lasso keeps {np.count_nonzero(before.weights[1:])} of the {len(sizes)} simulated genes. The "
        "blue curve, the error on held-out patients, says that is too few. Where would you put λ?",
        f"At the best λ it keeps {np.count_nonzero(sizes)}. The {len(true)} that matter, x1 to x4, stand out; the "
        "rest got in by luck, with tiny weights.",
    )


@claim("high-dimensions", 3)
def the_bet_pays_off(before, after):
    (plain, lasso), tuned = after.panels, slides("high-dimensions", 2)[1]
    assert (plain.request, lasso.request) == (slides("high-dimensions", 1)[1].request, after.request)
    assert close(before.settings["lambda"], tuned.settings["lambda"], 0.01)
    assert before.error() > plain.error()
    assert after.error("test") < plain.error("test") / 3
    return (
        "The same simulated patients. The lasso, on the right, fits the training rows less well than least "
        "squares. Which will do better on new ones?",
        f"The lasso, by far. It misses new patients by {lasso.error('test'):.2f}, near the noise; least squares, by "
        f"{plain.error('test'):.2f}.",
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
