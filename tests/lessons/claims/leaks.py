"""Scores that lie."""

import numpy as np

from linviz.scene.tables.table import TEST, TRAIN, VALIDATION
from linviz.views.marks import Points
from tests.lessons.slides import claim, close, slides

LESSON = "scores-that-lie"


def cells(slide, name, row_set):
    return slide.scene.data.table[name].values[slide.rows.sets == row_set]


def copied_from_own_patient(slide):
    """For each held-out visit, whether the training visit nearest in age is the same patient's."""
    nearest = abs(cells(slide, "age", VALIDATION)[:, None] - cells(slide, "age", TRAIN)).argmin(axis=1)
    return cells(slide, "patient", TRAIN)[nearest] == cells(slide, "patient", VALIDATION)


@claim(LESSON, 1)
def leaked_feature(before, after):
    assert close(after.error("validation"), 0)
    assert close(cells(after, "dose", TRAIN), 2 * (after.y - 100))
    return (
        "Each point is a visit to a doctor. Hollow ones were held out of the fit, yet the dose of a drug predicts "
        "their blood pressure exactly. How?",
        "The doctor set the dose after reading the pressure. Knowledge that a real prediction would lack has got into "
        "the score: that is a leak.",
    )


@claim(LESSON, 2)
def known_beforehand(before, after):
    assert not copied_from_own_patient(after).any()
    return (
        f"Age is known before the visit. It misses the held-out pressures by about {after.error('validation'):.0f}: "
        "a worse score, and a true one."
    )


@claim(LESSON, 3)
def shuffled_visits(before, after):
    (visits,) = set(np.unique(after.column("patient"), return_counts=True)[1])
    assert copied_from_own_patient(after).mean() > 0.9
    return (
        f"Each clump is one patient's {visits} visits. Copying the visit nearest in age misses the hollow ones by only "
        f"{after.error('validation'):.1f}. Would a new patient fare as well?",
        "No. The visits were shuffled, so nearly every hollow one is copied from the same patient. "
        "A new patient has no visits to copy.",
    )


@claim(LESSON, 4)
def whole_patients(before, after):
    held, error = set(cells(after, "patient", VALIDATION)), after.error("validation")
    assert held.isdisjoint(cells(after, "patient", TRAIN))
    assert slides(LESSON, 3)[1].error("validation") < error / 2
    return (
        f"Now {len(held)} whole clumps are hollow. Each is copied from a stranger, and the error is {error:.1f}. "
        "Shuffling hid most of it."
    )


@claim(LESSON, 5)
def shuffled_years(before, after):
    held = cells(after, "year", VALIDATION)
    assert after.x.min() < held.min() < held.max() < after.x.max()
    return (
        f"Hold out {len(held)} years at random, and the curve misses them by only {after.error('validation'):.1f}. "
        "Each lies among years that it has seen. Can it forecast?"
    )


@claim(LESSON, 6)
def last_years(before, after):
    held = cells(after, "year", VALIDATION)
    assert after.x.max() < held.min()
    assert after.settings == slides(LESSON, 5)[1].settings
    assert after.predict(held[-1:, None]) > 2 * cells(after, "unemployment", VALIDATION)[-1]
    return (
        f"Hold out the last {len(held)} years instead, as a forecast must. The same kind of curve runs away from them, "
        f"and misses by {after.error('validation'):.1f}."
    )


@claim(LESSON, 7)
def best_of_many(before, after):
    assert after.settings["k"] == after.curve.values[after.curve.best]
    assert after.scene.data.recipe.noise >= 100  # against centers that are a few units apart
    assert not before.draw("error").all(Points, label="test")
    assert close(after.draw("error").all(Points, label="test")[0].y, 100 * after.error("test"))
    chosen, tested = (one.text for one in after.scene.display.annotations)
    assert chosen == f"{np.sum(after.rows.sets == VALIDATION)} held-out rows: {after.error('validation'):.0%}"
    assert tested == f"{np.sum(after.rows.sets == TEST)} test rows: {after.error('test'):.1%}"
    return (
        "The classes are coin flips, so guessing gets half wrong. "
        f"Try many numbers k of neighbors "
        f"on the same {len(after.rows.of_set(VALIDATION))} held-out rows: the best (★) "
        f"gets {after.error('validation'):.0%} wrong. Skill?",
        f"Luck: on {len(after.rows.of_set(TEST))} fresh test rows, the diamond, it gets {after.error('test'):.1%} "
        "wrong. Rows that choose a model cannot also test it.",
    )
