"""Brings a lesson that an older release saved up to today's format.

A step changes the decoded JSON in place, in which defaults are left out and a table is a number. It spells out the
names of its own day rather than import them, so that it stays true as the code moves on.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]


def _scenes(lesson: Json) -> Iterator[Json]:
    for step in lesson["steps"]:
        yield step["scene"]
        yield from step["scene"].get("parked", ())


def _pins(scene: Json) -> list[Json]:
    return list(scene.get("display", {}).get("pins", ()))


def _from_version_1(lesson: Json) -> None:
    for scene in _scenes(lesson):
        _set_dormant_thresholds_aside(scene)
        _give_pins_their_columns(scene)


def _give_pins_their_columns(scene: Json) -> None:
    """A pin had the columns of its scene, and the color of its place."""
    for place, pin in enumerate(_pins(scene)):
        pin.update(columns=scene["columns"] | {"label": None}, color=place)


def _set_dormant_thresholds_aside(scene: Json) -> None:
    """Only the least-squares classifier had a threshold. The models chosen after it carried it along, unused."""
    for settings in (scene["settings"], scene.get("drawn_settings"), *(pin["settings"] for pin in _pins(scene))):
        if settings and settings["model"] != "ls-classifier":
            settings["pairs"] = [
                ["threshold:ls-classifier" if name == "threshold" else name, value]
                for name, value in settings.get("pairs", ())
            ]


def _from_version_2(lesson: Json) -> None:
    """Writes in the defaults that have changed since, so that a scene keeps its predictions and errors."""
    for scene in _scenes(lesson):
        _keep_scoring_by_error_rate(scene)


def _keep_scoring_by_error_rate(scene: Json) -> None:
    """Models fitted by likelihood were tuned and compared by the error rate."""
    if scene["settings"]["model"] in ("softmax", "logistic", "lda", "qda"):
        options = scene.setdefault("display", {}).setdefault("options", {})
        options["pairs"] = sorted(({"score": "error"} | dict(options.get("pairs", ()))).items())


STEPS: dict[int, Callable[[Json], None]] = {1: _from_version_1, 2: _from_version_2}
"""Each leads from its version to the next."""
VERSION = max(STEPS) + 1


def migrate(lesson: Json, version: int) -> None:
    for older in range(version, VERSION):
        STEPS[older](lesson)
