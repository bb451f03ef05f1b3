"""`fit` and its result."""

import html
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from linviz.analysis.evaluation.validation import Scoring
from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import fit as fitted
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.reports import answers, readable
from linviz.analysis.reports.answers import Answer
from linviz.api.figures import Figure
from linviz.api.frames import label_of, read_frame, values_by_label
from linviz.api.keywords import as_keyword, file_name, load_given, refusing_in_keywords, texts
from linviz.api.processes import run_to_end
from linviz.base.notices import Notice, Refusal, spelled
from linviz.base.text import displayed
from linviz.core.arrays import Array
from linviz.files.opening import Loaded, read_rows_to_predict
from linviz.files.scenes import encode
from linviz.jobs.requests import FitRequest
from linviz.options.declared import Options
from linviz.options.folds import given_folds, given_scoring
from linviz.options.reading import given_to_read, options_to_predict, read_options
from linviz.reading import Reading
from linviz.scene.scene import Lesson, LessonStep

TRUTHS = {"false": False, "true": True}
HARMLESS_NOTICES = {
    "columns-passed-over",
    "rows-skipped",
    "rows-filled",
    "missing-cells",
    "title-skipped",
    "units-skipped",
    "two-row-header",
    "uncentered-r2",
}
"""These notices cast no doubt on the numbers. Every other is a warning too, since a script may never print it."""


def fit(table: object, formula: str | None = None, **options: object) -> "Fit":
    """Fit a model, as the window and `linviz fit` do.

    `table` is a pandas or polars frame, a dict of arrays, a file's path or an example's name. `formula` is written as
    in R. `options` are those of `linviz fit --help`, with `_` for `-` and `lam` for λ:

        linviz.fit(cars, "mpg ~ poly(horsepower, 2) + origin", model="ridge", lam=0.5)

    Bad input raises `Refusal`, and whatever makes the numbers doubtful gives a warning.
    """
    given, loaded = load_given(table, {"formula": formula, **options})
    scene = loaded.scene
    has_labels = scene.task == "classification" and file_name(table) is None and not scene.columns.response
    made = Fit(given, loaded, values_by_label(table, str(scene.columns.target)) if has_labels else {})
    _warn(_not_routine([*made._notices, *made._result.notices]))
    return made


class Summary(str):
    """Text that a notebook shows without quotes or escapes."""

    def __repr__(self) -> str:
        return str(self)


class Fit:
    """A fitted model, made by `fit`. It holds a copy of its table, and displays in Jupyter."""

    def __init__(self, options: Options, loaded: Loaded, label_values: Mapping[str, object]) -> None:
        self._options, self._scene, self._notices = options, loaded.scene, loaded.notices
        self._request, self._label_values = FitRequest.of(self._scene), label_values
        self._result = fitted(self._request)
        self._source = loaded.opened.path.absolute() if loaded.opened.path else options.source or "-"

    @property
    def intercept(self) -> float | Array:
        """A number or, if a classifier has several weight vectors, an array in the order of `report()["vectors"]`."""
        return self._weights()[0]

    @property
    def coefficients(self) -> dict[str, float | Array]:
        """Each term's coefficient in the data's own units: a number or an array, as `intercept` is."""
        terms = self._result.solution.features.names()
        return dict(zip(terms, self._weights()[1:], strict=True))

    def predict(self, table: object) -> NDArray[Any]:
        """One answer for each row, in order: a number, a label, a cluster from 1, or a row of components' scores.

        The table holds the features by name. Where a row gets no answer, a number is NaN and a label is None.
        """
        reading = self._read(table)
        predicted = predict_table(self._request, reading.table)
        _warn([*_not_routine(reading.notices), *predicted.notices])
        if not predicted.labels:
            numbers = np.array(predicted.values, dtype=float)
            numbers[~predicted.answered] = np.nan
            return numbers
        values = self._values_of(predicted.labels)
        pairs = zip(predicted.values.astype(int), predicted.answered, strict=True)
        found = [values[index] if is_answered else None for index, is_answered in pairs]
        return np.array(found) if all(np.isscalar(value) for value in values) else np.fromiter(found, object)

    def report(self, predict: object = None) -> Answer:
        """What `linviz fit --json` prints. With a table to `predict`, that has its probabilities or intervals too."""
        reading = None if predict is None else self._read(predict)
        answer = answers.fit_answer(self._scene, reading.table if reading else None)
        return self._plain(answer, reading.notices if reading else ())

    @refusing_in_keywords()
    def path(self, lambdas: Iterable[float] | None = None) -> Answer:
        """The coefficients as λ changes: what `linviz path --json` prints."""
        return self._plain(answers.path_answer(self._scene, _listed("lambdas", lambdas)))

    @refusing_in_keywords()
    def tune(
        self,
        over: str | None = None,
        values: Iterable[float] | None = None,
        *,
        folds: int | str | None = None,
        score: Scoring | None = None,
    ) -> Answer:
        """The held-out error against lambda, degree, k, delta or keep: what `linviz tune --json` prints."""
        if score not in (None, *get_args(Scoring)):
            raise Refusal(f"score must be {' or '.join(get_args(Scoring))}, not {score!r}.")
        held_out = given_folds(None if folds is None else label_of(folds), self._options, self._scene)
        over = "lambda" if over == "lam" else over
        scoring = given_scoring(score, [self._scene])
        return self._plain(answers.tune_answer(self._scene, over, _listed("values", values), held_out, scoring))

    def summary(self) -> str:
        """What `linviz fit` prints. A sign that standard output cannot encode is escaped, so that printing is safe."""
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return Summary(self._text().encode(encoding, "backslashreplace").decode(encoding))

    def figure(self, view: str | None = None, *, size: tuple[int, int] = (800, 520), theme: str = "light") -> Figure:
        """One view, such as "data", "path" or "error"; by default, those that the window would show."""
        return Figure(self._scene, view, size, theme)

    def report_page(self, path: str | os.PathLike[str], *, reveal: bool = False) -> None:
        """Write the analysis up as one .html or .pdf file. The test rows stay out unless you `reveal` them."""
        if not (name := file_name(path)):
            raise Refusal(f"A report is saved under a file's name, such as fit.html, not {path!r}.")
        reading = Options.of(None, given_to_read(read_options(self._options))).as_flags()
        words = [f"--out={Path(name).absolute()}", f"--origin={self._source}", *reading, *["--reveal"] * reveal]
        run_to_end(["report", "-", *words], encode(Lesson((LessonStep(self._scene),))))

    def __repr__(self) -> str:
        target = self._scene.columns.response or self._scene.columns.target
        return f"<linviz.Fit: {self._request.model.name}{f' for {target}' if target else ''}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text())}</pre>"

    def _text(self) -> str:
        answer = answers.fit_answer(self._scene, None, answers.READABLE_DIGITS)
        notices = [Notice(code, spelled(text, as_keyword)) for code, text in (*self._notices, *answer["notices"])]
        report = answers.strict(answer | {"notices": notices})
        return displayed("\n".join(readable.fit_report(report, self._scene)))

    def _plain(self, answer: Answer, later: Iterable[Notice] = ()) -> Answer:
        plain: Answer = answers.strict(answer | {"notices": [*self._notices, *answer["notices"], *later]})
        return plain

    def _weights(self) -> list[float | Array]:
        if not self._request.model.linear:
            raise Refusal(f"{self._request.model.name} has no coefficients. See summary() and report().")
        return [row.item() if row.size == 1 else row for row in np.array(exact_coefficients(self._request))]

    @refusing_in_keywords()
    def _read(self, table: object) -> Reading:
        if name := file_name(table):
            return read_rows_to_predict(Path(name), self._scene, options_to_predict(self._options))
        return read_frame(table, [self._scene.data.table[name] for name in self._scene.columns.features])

    def _values_of(self, labels: tuple[str, ...]) -> list[Any]:
        """The labels in the target's own type, so that they can be compared with it."""
        if all(label in self._label_values for label in labels):
            return [_int_if_whole(self._label_values[label]) for label in labels]
        if all(label.lower() in TRUTHS for label in labels):
            return [TRUTHS[label.lower()] for label in labels]
        target = self._scene.columns.target
        if target is None or (self._scene.data.table[target].kind == "number" and not self._scene.columns.response):
            return [_int_if_whole(float(label)) for label in labels]
        return list(labels)


def _not_routine(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.code not in HARMLESS_NOTICES]


def _warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        warnings.warn(displayed(spelled(notice.message, as_keyword)), stacklevel=3)


def _int_if_whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _listed(name: str, values: object) -> list[str] | None:
    if (listed := None if values is None else texts(values)) == []:
        raise Refusal(f"{name} is empty. Give at least one, or leave it out.")
    return listed
