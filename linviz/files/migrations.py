"""Brings a lesson that an older release saved up to today's format.

A step changes the decoded JSON in place, in which defaults are left out and a table is a number. It spells out the
names of its own day rather than import them, so that it stays true as the code moves on.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from linviz.scene.exclusion import rows_meeting_rule
from linviz.scene.formulas.columns import target_column
from linviz.scene.scene import Columns
from linviz.scene.tables.table import TRAIN, Table, in_label_order

Json: TypeAlias = dict[str, Any]


def _scenes(lesson: Json) -> Iterator[Json]:
    for step in lesson["steps"]:
        yield step["scene"]
        yield from step["scene"].get("parked", ())


def _pins(scene: Json) -> list[Json]:
    return list(scene.get("display", {}).get("pins", ()))


def _from_version_1(lesson: Json, tables: Sequence[Table]) -> None:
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


def _from_version_2(lesson: Json, tables: Sequence[Table]) -> None:
    """Writes in the defaults that have changed since, so that a scene keeps its predictions and errors."""
    for step in lesson["steps"]:
        _keep_threshold_sweeps(step, tables)
        if step.get("caption") or step.get("title"):  # its author did not plan for a verdict on the slide
            step["verdict"] = False
    for scene in _scenes(lesson):
        _keep_scoring_by_error_rate(scene)
        _keep_distances_unscaled(scene)
        _keep_notes_on_the_path(scene)
        _keep_marks_on_their_axes(scene)
        _keep_marks_in_weight_space(scene, tables)
        _keep_thresholds_in_place(scene, tables)
        _key_axes_by_quantity(scene)


def _keep_scoring_by_error_rate(scene: Json) -> None:
    """Models fitted by likelihood were tuned and compared by the error rate."""
    if scene["settings"]["model"] in ("softmax", "logistic", "lda", "qda"):
        options = scene.setdefault("display", {}).setdefault("options", {})
        options["pairs"] = sorted(({"score": "error"} | dict(options.get("pairs", ()))).items())


def _keep_marks_on_their_axes(scene: Json) -> None:
    """A zoom or an annotation waits for the axes that it was made on, and the picture of the data has new ones."""
    display, transforms = scene.get("display", {}), dict(scene["columns"].get("transforms", ()))
    columns = {
        f"{transforms[name]}({name})" if name in transforms else name: name for name in scene["columns"]["features"]
    }
    for mark in (*display.get("zooms", ()), *display.get("annotations", ())):
        across, up = mark.get("axes") or ("", "") if mark.get("view", "data") == "data" else ("", "")
        if across.startswith("actual ") and up == "predicted":
            mark["axes"] = [f"predicted {across.removeprefix('actual ')}", across]
            mark.update({key: mark[key][::-1] for key in ("at", "to") if mark.get(key)})
            mark.update({"limits": mark["limits"][2:] + mark["limits"][:2]} if "limits" in mark else {})
        elif across in columns:
            options = display.setdefault("options", {})
            held = dict(options.get("pairs", ()))
            if not held.keys() & {"x", "y"}:
                shown = {axis: columns[label] for axis, label in (("x", across), ("y", up)) if label in columns}
                options["pairs"] = sorted((held | shown).items())


def _keep_notes_on_the_path(scene: Json) -> None:
    """Their places are values of λ, which was the path's only axis. Its y label may have changed with its scale."""
    display = scene.get("display", {})
    for part in (*display.get("zooms", ()), *display.get("annotations", ())):
        if part.get("view") == "path":
            part.pop("axes", None)
            options = display.setdefault("options", {})
            options["pairs"] = sorted((dict(options.get("pairs", ())) | {"path-axis": "lambda"}).items())


def _keep_marks_in_weight_space(scene: Json, tables: Sequence[Table]) -> None:
    """Of two classes it showed the second's weights, which are half of the difference that it shows now."""
    display, data = scene.get("display", {}), scene["data"]
    for mark in (*display.get("zooms", ()), *display.get("annotations", ())):
        if mark.get("view") == "weight-space" and scene["settings"]["model"] in ("softmax", "svm"):
            classes = _classes(tables[data["table"]], data, scene["columns"])
            if len(classes) == 2:
                mark.update({key: [2 * one for one in mark[key]] for key in ("at", "to", "limits") if mark.get(key)})
                mark["axes"] = [one.removesuffix(f" ({classes[1]})") for one in mark.get("axes") or ()] or None


def _key_axes_by_quantity(scene: Json) -> None:
    """A zoom or an annotation named its axes by their labels."""
    display = scene.get("display", {})
    for mark in (*display.get("zooms", ()), *display.get("annotations", ())):
        if mark.get("axes"):
            mark["axes"] = _quantities(mark.get("view", "data"), *mark["axes"])


def _quantities(view: str, across: str, up: str) -> tuple[str, str]:
    knob = {"λ": "lambda", "δ": "delta", "N": "keep"}.get(across, across)
    error = {"RMSE (log)": "log error", "log loss": "log-loss"}.get(up, "error")
    units = {"coefficient × its term's SD": "standardize", "standardized": "standardize", "not standardized": "raw"}
    variants = {"P(correct)": "by-probability", "residual ÷ δ": "all-potentials"}
    match view:
        case "data" if across.startswith("PC1, "):
            return "", ""
        case "data":
            return ("", up.removeprefix("actual ")) if across.startswith("predicted ") else (across, up)
        case "error" | "learning-curve":
            return knob if view == "error" else "", error
        case "bias-variance":
            return knob, ""
        case "effects":
            return across, ""
        case "weight-space" | "posterior":
            return across.removeprefix("β of ").removesuffix(" (standardized)"), up.removeprefix("β of ")
        case "coefficients":
            return units.get(across, ""), units.get(up, "")
        case "scores":
            return "probability" if across.startswith("probability") else "score", ""
        case "roc" | "loss-shape":
            return across if across in ("recall", "margin") else variants.get(across, ""), ""
        case "solver":
            return "", "excess" if up == "above the minimum" else ""
    return ("joint" if up == "estimated σ" else ""), ""


def _keep_distances_unscaled(scene: Json) -> None:
    """Models that measure distances standardized only when asked to."""
    models = ("knn", "knn-regression", "kmeans", "pca")
    for settings in (scene["settings"], scene.get("drawn_settings"), *(pin["settings"] for pin in _pins(scene))):
        if settings and settings["model"] in models:
            settings["pairs"] = sorted(({"standardize": False} | dict(settings.get("pairs", ()))).items())
    settings, repeat = scene["settings"], scene.get("display", {}).get("repeat") or {}
    if repeat.get("over") == "model" and settings["model"] not in models:
        held = dict(settings.get("pairs", ()))
        # Only a model without the setting passed it on to these panels.
        standardize = settings["model"] == "memorize" and held.get("standardize", False)
        waiting = {f"standardize:{name}": standardize for name in repeat.get("values", ()) if name in models}
        settings["pairs"] = sorted((held | waiting).items())


def _keep_thresholds_in_place(scene: Json, tables: Sequence[Table]) -> None:
    """The threshold was on the second class's probability even if that was the reference. Now it is on the other's."""
    fits = [(scene["settings"], scene["data"], scene["columns"])]
    fits += [(pin["settings"], pin, pin["columns"]) for pin in _pins(scene)]
    if scene.get("drawn") and scene.get("drawn_settings"):
        target = tables[scene["drawn"]["table"]].columns[-1].name
        fits.append((scene["drawn_settings"], scene["drawn"], {"target": target}))
    for settings, data, columns in fits:
        held = dict(settings.get("pairs", ()))
        name = "threshold" if settings["model"] == "logistic" else "threshold:logistic"
        if name in held and _is_reference_second(held, tables[data["table"]], data, columns):
            settings["pairs"] = sorted((held | {name: _complement(held[name])}).items())


def _keep_threshold_sweeps(step: Json, tables: Sequence[Table]) -> None:
    action, scene = step.get("action") or {}, step["scene"]
    if action.get("knob") == "threshold" and scene["settings"]["model"] == "logistic":
        held = dict(scene["settings"].get("pairs", ()))
        if _is_reference_second(held, tables[scene["data"]["table"]], scene["data"], scene["columns"]):
            action["to"] = _complement(action.get("to", 0.0))


def _is_reference_second(held: Json, table: Table, data: Json, columns: Json) -> bool:
    return held.get("reference") is not None and _classes(table, data, columns)[1:] == [held["reference"]]


def _classes(table: Table, data: Json, columns: Json) -> list[str]:
    """Those among the training rows."""
    if columns["target"] is None:
        return []
    target = target_column(Columns(columns["target"], (), response=columns.get("response")), table)
    trains = (table.sets.values == TRAIN) & ~table.rows_with(data.get("left_out", ())) & ~np.isnan(target.values)
    trains &= rows_meeting_rule(table, data.get("where", ""))
    return in_label_order(map(target.text, np.unique(target.values[trains])))


def _complement(probability: float) -> float:
    return round(1 - probability, 15)


STEPS: dict[int, Callable[[Json, Sequence[Table]], None]] = {1: _from_version_1, 2: _from_version_2}
"""Each leads from its version to the next."""
VERSION = max(STEPS) + 1


def migrate(lesson: Json, version: int, tables: Sequence[Table]) -> None:
    for older in range(version, VERSION):
        STEPS[older](lesson, tables)
