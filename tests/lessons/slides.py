"""A lesson's step as numbers, and the register of checks on its caption."""

from functools import cache

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.playback import recording
from linviz.analysis.fitting.rows import usable_rows
from linviz.controls.actions import acted
from linviz.files.library import bundled_lesson
from linviz.scene.tables.generators import generator_named
from linviz.views.multiples import panels_of
from linviz.views.parts.tuning import curve_for, swept
from linviz.views.view import Context
from tests.scenes import configured
from tests.views.drawn import draw

CLAIMS = {}
GRID = np.linspace(0, 1, 201)[:, None]
PLOT_SIZE = 680, 400
"""Of a lone view when presenting at 1024 by 768, before the zoom."""
lesson = cache(bundled_lesson)


def claim(name, number):
    """Registers a check. It gets the step before and after its action, asserts what the caption says in words, and
    returns the whole caption with each number computed; or the caption and the answer, where the step has one."""

    def register(check):
        assert CLAIMS.setdefault((name, number), check) is check
        return check

    return register


def slides(name, number):
    step = lesson(name).steps[number - 1]
    return Slide(step.scene), Slide(acted(step.scene, step.action) if step.action else step.scene)


class Slide:
    """`x`, `y` and `design` are those of the training rows."""

    def __init__(self, scene):
        self.scene, self.context = scene, Context.of(scene)
        self.request, self.settings = self.context.request, dict(self.context.request.settings.pairs)
        self.fit, self.rows = fit(self.request), usable_rows(self.request.sample)
        trained = training_for(self.request)
        self.x, self.y, self.design = trained.inputs, trained.problem.target, trained.problem.design
        self.predict, self.outputs = self.fit.solution.predict, self.fit.solution.outputs

    def at(self, **settings):
        return Slide(configured(self.scene, **settings))

    def draw(self, name="data"):
        assert name in self.scene.display.views
        return draw(self.scene, name, PLOT_SIZE)

    @property
    def panels(self):
        return [Slide(panel.scene) for panel in panels_of(self.scene)]

    @property
    def notes(self):
        """The words of the step's annotations."""
        return [one.text for one in self.scene.display.annotations]

    def error(self, row_set="train"):
        """The RMSE or the error rate, as shown under the plots."""
        error = self.context.scores[row_set].error
        return error**0.5 if self.scene.task == "regression" else error

    def truth(self, x):
        return generator_named(self.scene.data.recipe.generator).truth(x)

    def column(self, name):
        """As text."""
        column = self.scene.data.table[name]
        return np.array([column.text(value) for value in column.values])

    @property
    def weights(self):
        return self.fit.solution.weights

    @property
    def coefficients(self):
        return self.fit.solution.coefficients

    @property
    def residuals(self):
        return self.y - self.predict(self.x)

    @property
    def wrong(self):
        return np.count_nonzero(self.residuals)

    @property
    def off_truth(self):
        """The RMS distance from the true curve, over the unit interval."""
        return np.sqrt(np.mean((self.predict(GRID) - self.truth(GRID)) ** 2))

    @property
    def curve(self):
        assert "error" in self.scene.display.views
        return curve_for(self.scene, self.request, swept(self.scene))

    @property
    def steps(self):
        return recording(self.request).steps


def close(actual, expected, tolerance=1e-7):
    return np.allclose(actual, expected, rtol=0, atol=tolerance)


def falls(values):
    return (np.diff(values) < 0).all()


def never_rises(values):
    return len(values) > 2 and (np.diff(values) <= 1e-12 * values[0]).all()


def has_valley(values, depth=2):
    return min(values[0], values[-1]) > depth * min(values)


def turns(values):
    return np.count_nonzero(np.diff(np.sign(np.diff(values))))


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def least_squares(design, target):
    return np.linalg.lstsq(design, target)[0]
