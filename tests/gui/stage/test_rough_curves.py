"""A slow curve is shown roughly first, says so, and is never picked from or exported."""

import pytest

from linviz.analysis.evaluation.validation import error_curve
from linviz.analysis.fitting.ranges import ROUGH_VALUES
from linviz.analysis.weights.path import path_curves
from linviz.catalog.common import LAMBDA
from linviz.gui.printing.figures import Figure, Page, figure_image
from linviz.jobs.job import CACHE
from linviz.scene.sources import opening_scene
from linviz.views.marks import Handle, Line
from linviz.views.parts.tuning import best_value
from linviz.worker.scheduler import Pending, Scheduler
from tests.scenes import configured

CURVES = (error_curve, path_curves)


def is_exact_curve(job):
    return job.analysis in CURVES and any(type(part) is tuple and len(part) > ROUGH_VALUES for part in job.arguments)


def words_in(app, view):
    shown = app.canvas(view).plot._headings._marks
    return " ".join(placed.words.text for placed in shown)


def test_rough_curves_stand_in_until_the_exact_ones_come(launch, worker, monkeypatch):
    app, asked, want = launch(opening_scene("classification")), [], worker.want
    app.is_hurried = True

    def withholding(jobs):
        asked.append([is_exact_curve(job) for job in jobs if job.analysis in CURVES])
        want([job for job in jobs if not is_exact_curve(job)])

    with monkeypatch.context() as patch:
        patch.setattr(Scheduler, "_was_slow", lambda _, job: job.analysis in CURVES)
        patch.setattr(worker, "want", withholding)
        CACHE.clear()
        app.session.edit(lambda scene: configured(scene, degree=2))
        app.wait_until(lambda: all("still being refined" in words_in(app, view) for view in ("error", "path")))
        assert [False, False, True, True] in asked
        held_out = app.drawn("error").one(Line, color="validation")
        assert held_out.dashed
        assert len(held_out.x) == ROUGH_VALUES
        assert not app.drawn("error").all(Handle)
        with Scheduler().allowing(1), pytest.raises(Pending):
            figure_image(Page(app.session.context, [app.canvas("error").content.copy()]), Figure())
        before = app.scene
        app.type("*")
        assert app.scene == before
    app.session.touch()
    app.settle()
    assert app.scene.settings[LAMBDA] == best_value(app.scene, LAMBDA) == app.drawn("error").one(Handle, label="best").x
    assert "refined" not in words_in(app, "error") + words_in(app, "path")
