"""The two courses: what they take from the lessons, the numbers and formulas on their pages, and their exercises."""

import re

import numpy as np
import pytest
from scipy import special, stats

from linviz.analysis.text.markdown import click_count
from linviz.controls.exercises import judged
from linviz.core.robust import potentials
from linviz.files.library import courses, example_scene, lesson_plan
from linviz.gui.pages.typeset_page import TypesetPage
from tests.lessons.slides import Slide, least_squares, lesson, with_ones

LONG_NUMBER = re.compile(r"\d+\.\d+|\d\d+")


def own_steps(course):
    titles = {step.get("title") for step in lesson_plan(course).step}
    return [step for step in lesson(course).steps if step.title in titles]


def page(course, title):
    return next(step.page for step in lesson(course).steps if step.title == title)


def weather_table():
    slide = Slide(lesson("weather-line").steps[1].scene)
    intercept, slope = least_squares(with_ones(slide.x), slide.y)
    assert slide.column("city")[0] == "Ann Arbor"
    return [
        r" \\ ".join(f"1 & {latitude:g}" for latitude in slide.x[:, 0]),
        r" \\ ".join(f"{temperature:g}" for temperature in slide.y),
        rf"{intercept:.1f} \\ {slope:.2f}",
        rf"{intercept:.1f} \cdot 1 - {-slope:.2f} \cdot {slide.x[0, 0]:g} \approx {slide.predict(slide.x)[0]:.0f}",
    ]


def probabilities():
    scores = np.array([-0.9, 0.4, 0.6])
    shares = special.softmax(scores)
    lines = ((scores, ".1f"), (np.exp(scores), ".2f"), (shares, ".2f"))
    return [
        *(", ".join(format(value, style) for value in values) for values, style in lines),
        f"/ {np.exp(scores).sum():.2f}",
        f"&= {-np.log(shares[1]):.2f}",
        f"{-np.log(0.05):.1f} where the true class gets only 0.05",
    ]


def pixels():
    scene = example_scene("digits")
    return [f"the {scene.data.image[0]} rows", f"{len(scene.columns.features)} entries"]


def interval():
    return ["in 95% of samples", "encloses 95%", f"$c$ is about {stats.norm.ppf(0.975):.0f}"]


def coefficient_table():
    slide = Slide(example_scene("stackloss"))
    design = with_ones(slide.x)
    weights, freedom = least_squares(design, slide.y), len(design) - design.shape[1]
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * np.sum(slide.residuals**2) / freedom)
    rows = [f"on {len(design)} days", "95% interval"]
    for name, weight, error in zip(("intercept", *slide.scene.columns.features), weights, errors, strict=True):
        t, (low, high) = weight / error, stats.t.interval(0.95, freedom, weight, error)
        p = 2 * stats.t.sf(abs(t), freedom)
        rows.append(f"{name} | {weight:#.3g} | {error:#.3g} | {t:.2f} | {p:.4f} | {low:.1f} to {high:.1f}")
    return [row.replace("-", "−") for row in rows]


def thresholding():
    """By search, and not by the rules that the page gives."""
    weights = np.arange(400) / 100
    penalties = weights**2 / 2, weights, weights != 0
    best = ([weights[np.argmin((weights - fit) ** 2 / 2 + penalty)] for fit in (0.8, 3)] for penalty in penalties)
    return [r"$\hat\beta = 0.8$ | $\hat\beta = 3$", *(f"| {small:g} | {large:g} |" for small, large in best)]


PAGE_CLAIMS = {
    "The weather table as X, y and β": weather_table,
    "Scores to probabilities": probabilities,
    "An image is a vector": pixels,
    "The distribution of the estimate": interval,
    "The coefficient table": coefficient_table,
    "Three thresholding rules": thresholding,
}
"""Each returns the passages of its page that hold numbers, computed."""


@pytest.mark.parametrize("course", courses())
def test_every_number_on_a_page_is_computed(course):
    for step in own_steps(course):
        rest = step.page
        for passage in PAGE_CLAIMS.get(step.title, list)():
            assert passage in rest, step.title
            rest = rest.replace(passage, "", 1)
        assert not LONG_NUMBER.findall(rest), step.title


def test_the_table_of_potentials_is_what_linviz_fits():
    x, delta = np.linspace(0, 4, 41), 0.7
    bell, v = np.exp(-(x**2) / (2 * delta**2)), np.maximum(1 - x**2 / (6 * delta**2), 0)
    rows = {
        r"Huber | $x^2$ up to $|x| = \delta$, then $2\delta|x| - \delta^2$ | $2 \min(1, \delta / |x|)$": (
            np.where(x < delta, x**2, 2 * delta * x - delta**2),
            2 * delta / np.maximum(x, delta),
        ),
        r"Fair | $|x| - \delta \log(|x| / \delta + 1)$ | $1 / (|x| + \delta)$": (
            x - delta * np.log(x / delta + 1),
            1 / (x + delta),
        ),
        r"Cauchy | $\log(1 + x^2 / \delta^2)$ | $2 / (\delta^2 + x^2)$": (
            np.log(1 + x**2 / delta**2),
            2 / (delta**2 + x**2),
        ),
        r"Welsch | $1 - \exp(-x^2 / 2\delta^2)$ | $\exp(-x^2 / 2\delta^2) / \delta^2$": (1 - bell, bell / delta**2),
        r"Tukey | $1 - v^3$ | $v^2 / \delta^2$": (1 - v**3, v**2 / delta**2),
    }
    table = page("course-statistical", "Potentials and their weights")
    for row, expected in rows.items():
        potential = getattr(potentials, row.split()[0])(delta)
        assert f"{row} | {'Yes' if potential.convex else 'No'}" in table
        assert np.allclose((potential.value(x), potential.weight(x)), expected)


@pytest.mark.parametrize("course", courses())
def test_a_course_has_each_step_of_its_lessons_once_and_in_order(course):
    own = own_steps(course)
    taken = [step for step in lesson(course).steps if step not in own]
    assert taken == [step for name in courses()[course] for step in lesson(name).steps]


@pytest.mark.parametrize("course", courses())
def test_every_formula_is_typeset_and_a_board_follows_a_page_with_clicks(course):
    steps = lesson(course).steps
    for step in own_steps(course):
        assert all(isinstance(svg, bytes) for svg in TypesetPage.of(step).formulas.values()), step.title
        if not step.page:
            assert click_count(steps[steps.index(step) - 1].page) >= 2, step.title


@pytest.mark.parametrize(
    ("course", "working"),
    [("course-introduction", "{xy:g} / ({xx:g} + {price:g})"), ("course-statistical", "({xy:g} − {price:g}) / {xx:g}")],
)
def test_a_course_ends_with_an_exercise_that_its_model_solves(course, working):
    step = lesson(course).steps[-1]
    slide = Slide(step.scene)
    x, y, price = slide.x[:, 0], slide.y, slide.settings["lambda"]
    weight, unpenalized = slide.predict(np.ones((1, 1)))[0], x @ y / (x @ x)
    assert all(f"| {one:g} | {other:g} |" in step.page for one, other in zip(x, y, strict=True))
    assert f"λ = {price:g} " in step.caption
    assert step.answer.startswith(f"{working.format(xy=x @ y, xx=x @ x, price=price)} = {weight:g}")
    assert f" {unpenalized:.2f}" in step.answer
    assert judged(step, step.scene, f"{weight:.2f}").is_correct
    assert judged(step, step.scene, f"{unpenalized:.2f}").is_correct is False
