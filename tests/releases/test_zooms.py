"""Version 2 wrote this lesson: eight fits, each with a zoom on every view that has labeled axes."""

from linviz.analysis.statistics import resampling
from linviz.files.scenes import load_lesson
from linviz.jobs import job
from linviz.jobs.cache import Cache
from linviz.jobs.requests import FitRequest
from linviz.views.registry import view_named
from linviz.views.staging import is_meant_for
from linviz.views.view import Context, Viewport
from tests.releases.interface import HERE


def test_every_saved_zoom_finds_its_axes(monkeypatch):
    monkeypatch.setattr(resampling, "_errors", lambda *_: [1.0, 2.0])  # a thousand refits, which name no axis
    monkeypatch.setattr(job, "CACHE", Cache())
    scenes = [step.scene for step in load_lesson(HERE / "zooms-of-version-2.linviz").steps]
    assert sum(len(scene.display.zooms) for scene in scenes) == 75
    for scene in scenes:
        for zoom in scene.display.zooms:
            frame = view_named(scene, zoom.view).frame(Context(scene, FitRequest.of(scene)))
            assert is_meant_for(zoom, zoom.view, Viewport(frame.x, frame.y)), zoom
