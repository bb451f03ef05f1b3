"""The answers as text for a person to read."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from linviz.analysis.reports.answers import Answer
from linviz.analysis.text.dealing import dealing_sentence
from linviz.analysis.text.listing import Listing
from linviz.analysis.weights.equation import equation
from linviz.analysis.weights.two_classes import shown_vectors, shown_weights
from linviz.base.numbers import number, percent
from linviz.catalog.common import STANDARDIZE
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import unused_settings
from linviz.scene.scene import Scene
from linviz.scene.terms import formula_text

DIGITS = 6
MOST_PATH_TERMS = 12
MAX_CONFUSION_CLASSES = 12
"""A confusion matrix of more classes than this is left to the JSON."""
CLASS_METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "error_rate": ("error rate", percent),
    "baseline_error": ("guessing the commonest class", percent),
    "sensitivity": ("sensitivity", percent),
    "specificity": ("specificity", percent),
    "precision": ("precision", percent),
    "auc": ("AUC", number),
    "log_loss": ("log loss", number),
}


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    lines = [list(header), *([_cell(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = ([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for first, *rest in lines)
    return ["", *("  ".join(cells).rstrip() for cells in aligned)]


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return number(value, DIGITS) if value is None or isinstance(value, float) else str(value)


def _notes(answer: Answer) -> list[str]:
    notes = [f"Note: {notice['message']}" for notice in answer["notices"]]
    return ["", *notes] if notes else []


def fit_report(answer: Answer, scene: Scene) -> Iterator[str]:
    request = FitRequest.of(scene)
    yield request.model.title + (f" for {answer['target']}" if answer["target"] else "")
    replaced = unused_settings(scene.columns)
    settings = [(name, value) for name, value in answer["settings"].items() if name not in replaced]
    yield from [formula_text(scene)] if replaced else []
    yield ", ".join(f"{name} {_cell(value)}" for name, value in settings if value is not None)
    counts = answer["rows"] | {"excluded": len(scene.data.table) - len(request.table)}
    yield "Rows: " + ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    yield from [dealing_sentence(answer["dealing"])] if answer["metrics"].keys() - {"train"} else []
    if request.model.linear:
        shown = equation(request)
        yield from ["", *(line.replace("\xa0", " ") for line in shown.lines(20)), *shown.definitions[:20]]
        yield from _coefficients(answer)
    for key, name in (("centers", "center"), ("components", "component")):
        if key in answer:
            names = [f"{name} {label}" for label in answer.get("clusters", range(1, len(answer[key]) + 1))]
            rows = list(zip(answer["terms"], *answer[key], strict=True))
            rows += [("variance ratio", *answer["variance_ratio"])] if "variance_ratio" in answer else []
            yield from _table(["", *names], rows)
    yield from _summary(answer)
    if metrics := answer["metrics"]:
        if "classes" in answer:
            yield from _class_metrics(answer)
        else:
            yield from _table(["", "MSE", "RMSE", "R²"], [(name, *one.values()) for name, one in metrics.items()])
    if "predictions" in answer:
        classes = answer["classes"] if "probabilities" in answer else []
        probabilities = answer.get("probabilities") or [[]] * len(answer["predictions"])
        pairs = enumerate(zip(answer["predictions"], probabilities, strict=True), start=1)
        predicted = [
            (row, "none" if v is None else v, *([""] * len(classes) if p is None else p)) for row, (v, p) in pairs
        ]
        header = ["row", "prediction", *(f"P({name})" for name in classes)]
        if "confidence_intervals" in answer:
            header += ["95% confidence interval", "95% prediction interval"]
            ends = zip(predicted, answer["confidence_intervals"], answer["prediction_intervals"], strict=True)
            predicted = [(*row, confidence, prediction) for row, confidence, prediction in ends]
        yield from _table(header, predicted)
        yield from (f"Row {row}: {reason}" for row, reason in enumerate(answer["reasons"], start=1) if reason)
    yield from _notes(answer)


def _class_metrics(answer: Answer) -> Iterator[str]:
    metrics, labels = answer["metrics"], answer["labels"]
    rows = [("errors", *(f"{one['errors']:,}" for one in metrics.values()))]
    for key, (title, write) in CLASS_METRICS.items():
        if key in metrics["train"]:
            rows.append((title, *("undefined" if one[key] is None else write(one[key]) for one in metrics.values())))
    yield from _table(["", *metrics], rows)
    if "positive" in answer:
        yield f"The positive class is {answer['positive']}."
    for name, one in metrics.items() if len(labels) <= MAX_CONFUSION_CLASSES else ():
        counts = [(label, *row) for label, row in zip(labels, one["confusion"], strict=True)]
        yield from _table([f"{name}: actual ↓, predicted →", *labels], counts)


def _by_vector(answer: Answer, intercepts: ArrayLike, slopes: ArrayLike) -> list[list[float]]:
    """The intercept and the slopes of each weight vector that is shown."""
    table = np.column_stack([np.array(intercepts, dtype=float, ndmin=1), np.array(slopes, dtype=float, ndmin=2)])
    return list(shown_weights(table.T, answer.get("classes", ())).T.tolist())


def _vectors(answer: Answer) -> tuple[str, ...]:
    return shown_vectors(answer.get("vectors", ()), answer.get("classes", ()))


def _coefficients(answer: Answer) -> Iterator[str]:
    found, vectors = answer.get("inference"), _vectors(answer)
    estimates = _by_vector(answer, answer["intercept"], answer["coefficients"])
    if not found:
        rows = list(zip(["intercept", *answer["terms"]], *estimates, strict=True))
        yield from _table(["term", *(vectors or ["coefficient"])], rows)
        return
    ratios = [key for key in found if key.endswith("_ratios")]
    keys = ["standard_errors", "z" if "z" in found else "t", "p", "lower", "upper", *ratios]
    titles = [key.replace("_ratios", " ratio") for key in ratios]
    for index, name in enumerate(vectors or ["coefficient"]):
        columns = [found[key][index] if vectors else found[key] for key in keys]
        header = ["term", name, "std. error", keys[1], "p", "95% from", "to", *titles]
        if by_group := found.get("clustered"):
            header += "clustered error", "clustered p"
            columns += (by_group[key][index] if vectors else by_group[key] for key in ("standard_errors", "p"))
        if "vif" in found:
            header.append("VIF")
            columns.append([""] * (len(found["terms"]) - len(found["vif"])) + found["vif"])
        rows = list(zip(found["terms"], estimates[index][-len(found["terms"]) :], *columns, strict=False))
        yield from _table(header, rows)
    yield from [found["clustered"]["note"]] if "clustered" in found else []
    tests = found.get("clustered", found)["term_tests"]
    if any(test["degrees_of_freedom"] > 1 for test in tests):
        statistic = "clustered F" if "clustered" in found else "F" if "t" in found else "LR χ²"
        rows = [(test["term"], test["degrees_of_freedom"], test["statistic"], test["p"]) for test in tests]
        yield from ("", *_table(["whole term", "df", statistic, "p"], rows))
    yield from [found["undefined"]] if found["undefined"] else []


def _summary(answer: Answer) -> Iterator[str]:
    yield ""
    if answer["objective"] is not None:
        parts = f" (loss {_cell(answer['loss'])} + penalty {_cell(answer['penalty'])})" if answer.get("penalty") else ""
        yield f"Objective: {_cell(answer['objective'])}{parts}"
    if "trace" in answer:
        yield f"Steps: {len(answer['trace']) - 1}"
    for key in ("rank", "effective_degrees_of_freedom"):
        yield from [f"{key.replace('_', ' ').capitalize()}: {_cell(answer[key])}"] if key in answer else []
    if interval := (answer.get("inference") or {}).get("sigma_interval"):
        yield f"σ̂: {_cell(answer['inference']['sigma'])} (95% from {_cell(interval[0])} to {_cell(interval[1])})"
    if "adjusted_r2" in (found := answer.get("inference") or {}):
        yield f"Adjusted R²: {_cell(found['adjusted_r2'])}"
        yield f"F: {_cell(found['f'])}, p: {_cell(found['f_p'])}"
        yield f"AIC: {_cell(found['aic'])}, BIC: {_cell(found['bic'])}"
    if "deviance" in found:
        yield f"Deviance: {_cell(found['deviance'])} (null {_cell(found['null_deviance'])}); AIC: {_cell(found['aic'])}"
    if answer.get("scikit_learn"):
        scaling = ", on standardized columns" if answer["settings"].get(STANDARDIZE.name) else ""
        call, mark, versions = answer["scikit_learn"].partition("  # ")
        yield f"In scikit-learn: {call}{scaling}{mark}{versions}"


def path_report(answer: Answer) -> Iterator[str]:
    yield f"The {answer['model']} path, in the data's own units"
    terms = answer["terms"][:MOST_PATH_TERMS]
    fits = [_by_vector(answer, *fit) for fit in zip(answer["intercepts"], answer["coefficients"], strict=True)]
    for index, name in enumerate(_vectors(answer) or [""]):
        rows = [(lam, *fit[index]) for lam, fit in zip(answer["lambdas"], fits, strict=True)]
        yield from ["", f"Class {name}"] if name else []
        yield from _table(["λ", "intercept", *terms], [row[: 2 + len(terms)] for row in rows])
    if len(terms) < len(answer["terms"]):
        yield f"These are the first {len(terms)} of {len(answer['terms']):,} terms; --json gives all."
    if answer.get("events"):
        yield from _table(["λ", "term", ""], [tuple(event.values()) for event in answer["events"]])
    yield from _notes(answer)


def tune_report(answer: Answer) -> Iterator[str]:
    yield f"The {answer['error']} of {answer['model']} against {answer['over']}"
    yield dealing_sentence(answer["dealing"])
    marks = {answer["one_standard_error"]: "simplest within one standard error", answer["best"]: "best"}
    keys = ("values", "train_error", "validation_error", "standard_error")
    rows = [(*row, marks.get(row[0], "")) for row in zip(*(answer[key] for key in keys), strict=True)]
    yield from _table([answer["over"], "train", answer["method"], "std. error", ""], rows)
    yield from _notes(answer)


def compare_report(answer: Answer, listing: Listing) -> Iterator[str]:
    yield "Rows: " + ", ".join(f"{count:,} {name}" for name, count in answer["rows"].items() if count)
    rows = [
        (*("–" if cell is None else cell for cell in row), "best" if index == answer["best"] else "")
        for index, row in enumerate(listing.rows)
    ]
    yield from _table([*listing.header, ""], rows)
    noted = [notice["message"] for notice in answer["notices"]]
    yield from ["", *(note for note in listing.notes if note not in noted)]
    yield from _notes(answer)


def lessons_report(answer: Answer) -> Iterator[str]:
    for kind, entries in answer.items():
        yield f"{kind.capitalize()}:"
        width = max((len(entry["name"]) for entry in entries), default=0)
        yield from (f"  {entry['name']:{width}}  {entry['title']}" for entry in entries)
    yield "Open one with: linviz NAME"
