"""What `fit`, `path` and `tune` answer, as the objects that `--json` prints."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from linviz.analysis.data.unlabeled import centers, components
from linviz.analysis.evaluation.rates import class_metrics
from linviz.analysis.evaluation.validation import Folds, Scoring, error_curve, scoring_name, tuned
from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import Score, fit, solution_of, training_for
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.fitting.ranges import sweep_values
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.clustered import clustered
from linviz.analysis.statistics.inference import groups_caveat, inference, intervals_for
from linviz.analysis.statistics.influence import influence
from linviz.analysis.statistics.term_tests import TOO_MANY_REFITS, NestedTest, clustered_term_tests, term_tests
from linviz.analysis.statistics.whole_fit import SANDWICH, deviances, variance_inflation, whole_fit
from linviz.analysis.text.dealing import dealing_answer
from linviz.analysis.weights.path import coefficients_along, knots, lambda_of, path_lambdas, path_request
from linviz.base.notices import Notice, Refusal
from linviz.catalog.abilities.class_weights import is_balanced
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import Job
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Scene
from linviz.scene.tables.table import Table

Answer: TypeAlias = dict[str, Any]
READABLE_DIGITS = 9
"""A readable report prints six, and these few more settle how those round."""


def strict(value: Any) -> Any:
    """Plain Python values, with None for whatever is not a finite number."""
    if type(value) is float:  # by far the commonest
        return value if math.isfinite(value) else None
    if isinstance(value, np.ndarray) and value.dtype == float and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        return strict(value.tolist())
    if isinstance(value, Notice):
        return {"code": value.code, "message": str(value.message)}
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def fit_answer(scene: Scene, to_predict: Table | None, digits: int | None = None) -> Answer:
    """With `digits`, the coefficients need be no more exact than that."""
    request = FitRequest.of(scene)
    result, model = fit(request), request.model
    solution = result.solution
    answer: Answer = {
        "model": model.name,
        "settings": dict(solution.settings.pairs),
        "target": scene.columns.response or scene.columns.target,
        "rows": result.counts,
        "dealing": dealing_answer(request.table, request.dealing),
        "terms": solution.features.names(),
        "objective": None if result.loss is None else result.loss + result.penalty,
        "metrics": {name: _metrics(score, scene) for name, score in result.scores.items()},
        "notices": list(result.notices),
        **result.facts,
    }
    if result.classes:
        answer |= {"classes": result.classes, "labels": usable_rows(request.sample).labels}
        answer |= {"positive": result.classes[solution.positive]} if len(result.classes) == 2 else {}
        for name, metrics in answer["metrics"].items():
            metrics |= class_metrics(Job(solution_of, (request,)), request.sample, name)
    if model.linear:
        coefficients = exact_coefficients(request, digits)
        answer |= {"intercept": coefficients[0], "coefficients": coefficients[1:].T}
        answer |= {"vectors": result.vector_names} if result.classes else {}
        answer |= {"loss": result.loss, "penalty": result.penalty, "scikit_learn": result.equivalent or None}
        answer["definitions"] = solution.features.raw.definitions(15)
    if model.is_iterative(solution.settings):
        answer["trace"] = result.trace
    if model.has_inference(solution.settings):
        _add_inference(answer, request, digits)
    if scene.task == "clustering":
        placed = sorted((center, str(number)) for number, center in enumerate(centers(solution).tolist(), 1))
        answer["centers"], answer["clusters"] = zip(*placed, strict=True)
    if scene.task == "projection":
        found = components(request)
        answer |= {"components": found.directions, "variance_ratio": found.ratios[: len(found.directions)]}
    if to_predict is not None:
        _add_predictions(answer, request, to_predict)
    return answer


def _metrics(score: Score, scene: Scene) -> Answer:
    if scene.task == "classification":
        return {"error_rate": score.error, "errors": round(score.error * score.rows), "accuracy": 1 - score.error}
    return {"mse": score.error, "rmse": math.sqrt(score.error), "r2": score.r2}


def _add_inference(answer: Answer, request: FitRequest, digits: int | None) -> None:
    try:
        found = inference(request, digits)
    except Refusal as refusal:
        answer["inference"] = None
        answer["notices"].append(Notice("no-inference", str(refusal)))
        return
    is_regression = request.model.task == "regression"
    tables = {
        "standard_errors": found.standard_errors,
        "z" if found.freedom is None else "t": found.statistics,
        "p": found.p_values,
        "lower": found.estimates - found.half_widths,
        "upper": found.estimates + found.half_widths,
    }
    answer["inference"] = {key: table[:, 0] if is_regression else table.T for key, table in tables.items()}
    answer["inference"] |= {"terms": found.terms, "undefined": found.reason or None}
    tests = term_tests(request)
    answer["inference"]["term_tests"] = _by_term(tests or {})
    answer["notices"] += [Notice("no-term-tests", TOO_MANY_REFITS)] if tests is None else []
    if by_group := clustered(request):
        errors, p = (table[:, 0] if is_regression else table.T for table in (by_group.standard_errors, by_group.p))
        answer["inference"]["clustered"] = {
            "standard_errors": errors,
            "p": p,
            "term_tests": _by_term(clustered_term_tests(request)),
            "groups": by_group.groups,
            "note": by_group.note,
        }
    if not (glm := request.model.glm):
        answer["inference"] |= {"sigma": found.sigma, "sigma_interval": found.sigma_interval}
        answer["inference"] |= {"degrees_of_freedom": found.freedom} | _diagnostics(request)
    else:
        with np.errstate(over="ignore"):
            ratios = np.exp(found.estimates[:, 0] if is_regression else found.estimates.T)
        answer["inference"] |= {f"{glm.ratio_of}_ratios": ratios, **deviances(request)._asdict()}
        answer["notices"] += [Notice("weighted-inference", SANDWICH)] if is_balanced(request.settings) else []


def _by_term(tests: dict[str, NestedTest]) -> list[Answer]:
    return [{"term": name, **test._asdict()} for name, test in tests.items()]


def _diagnostics(request: FitRequest) -> Answer:
    whole, rows = whole_fit(request), influence(request)
    return {
        "leverage": rows.leverage,
        "studentized": rows.studentized,
        "cooks_distance": rows.cooks_distance,
        "vif": variance_inflation(request),
        "adjusted_r2": whole.adjusted_r2,
        "f": whole.f,
        "f_p": whole.f_p,
        "aic": whole.aic,
        "bic": whole.bic,
    }


def _add_predictions(answer: Answer, request: FitRequest, table: Table) -> None:
    predicted = predict_table(request, table)

    def where_answered(values: Iterable[object]) -> list[object]:
        return [value if known else None for value, known in zip(values, predicted.answered, strict=True)]

    values = [predicted.labels[int(index)] for index in predicted.values] if predicted.labels else predicted.values
    answer["predictions"] = where_answered(values)
    answer["reasons"] = [predicted.reasons.text(code) or None for code in predicted.reasons.values]
    if predicted.probabilities is not None:
        answer["probabilities"] = where_answered(predicted.probabilities)
    answer["notices"] += predicted.notices
    if intervals := intervals_for(request, table):
        for key, ends in (("confidence", intervals.confidence), ("prediction", intervals.prediction)):
            answer[f"{key}_intervals"] = [None] * len(ends) if intervals.reason else where_answered(ends.tolist())
        answer["notices"] += [Notice("no-intervals", intervals.reason)] if intervals.reason else []
        if not intervals.reason and (caveat := groups_caveat(request)):
            answer["notices"].append(Notice("intervals-ignore-groups", caveat))


def path_answer(scene: Scene, given: list[str] | None) -> Answer:
    request = path_request(scene)
    parameter = lambda_of(request)
    trained, path_knots = training_for(request), knots(request)
    lambdas = path_lambdas(scene) if given is None else _numbers(parameter, given)
    along = coefficients_along(request, lambdas)
    answer: Answer = {
        "model": request.model.name,
        "terms": trained.features.names(),
        "lambdas": lambdas,
        "intercepts": along[:, 0],
        "coefficients": np.moveaxis(along[:, 1:], 1, -1),
        "notices": list(fit(request.setting(parameter, min(lambdas))).notices),
    }
    if trained.problem.classes:
        vectors = request.model.vector_names(trained.problem, request.settings)
        answer |= {"classes": trained.problem.classes, "vectors": vectors}
    if path_knots:
        # What enters is a column of the design: for a standardized polynomial, a power of z.
        columns = trained.features.design_names()
        answer["events"] = [
            {"lambda": lam, "term": columns[at], "event": event} for lam, at, event in path_knots.events
        ]
    return answer


def tune_answer(
    scene: Scene, over: str | None, given: list[str] | None, folds: Folds, scoring: Scoring | None
) -> Answer:
    request = FitRequest.of(scene)
    parameter = tuned(request.model, over)
    values = sweep_values(scene, parameter) if given is None else _numbers(parameter, given)
    curve = error_curve(request.across(parameter), parameter.name, values, folds, scoring)
    return {
        "model": request.model.name,
        "over": parameter.name,
        "method": curve.method,
        "dealing": dealing_answer(request.table, request.dealing),
        "error": scoring_name(scene.task, curve.scoring),
        "values": values,
        "train_error": curve.train,
        "validation_error": curve.validation,
        "standard_error": curve.standard_error,
        "best": values[curve.best],
        "one_standard_error": values[curve.one_standard_error],
        "notices": list(curve.notices),
    }


def _numbers(parameter: Parameter[Value], texts: list[str]) -> tuple[float, ...]:
    checked = (parameter.check(text) for text in texts)
    return tuple(value for value in checked if isinstance(value, int | float))
