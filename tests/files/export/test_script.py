"""Each script is run, and its numbers compared with the fit that it repeats. Any warning is a failure.

`./run scripts` runs these under the oldest scikit-learn that the scripts support.
"""

import ast
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest

from linviz.analysis.data.unlabeled import centers, components
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.clustered import clustered
from linviz.analysis.statistics.inference import has_likelihood, inference
from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.core.robust.potentials import POTENTIALS
from linviz.files.export.script import script_for
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_transform
from linviz.scene.scene import Split
from linviz.scene.sources import opening_scene, set_test_where, set_where
from tests.scenes import AWKWARD_NAMES, configured, noisy_cells, scene_with

MIXED = ("u", "color", "v")


def run(scene):
    script, found = script_for(scene), {}
    assert "import linviz" not in script
    assert "from linviz" not in script
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        exec(script, found)
    return found


def assert_repeats(scene, tolerance=1e-5):
    request, found = FitRequest.of(scene), run(scene)
    result = fit(request)
    if request.model.linear:
        wanted = result.solution.coefficients
        got = np.reshape([found["intercept"], *found["coefficients"]], wanted.shape)
        np.testing.assert_allclose(got, wanted, atol=tolerance * np.abs(wanted).max())
    if has_likelihood(request) and np.isfinite(inference(request).standard_errors).any():
        for name, wanted in (("standard_errors", inference(request)), ("clustered_errors", clustered(request))):
            if wanted:
                np.testing.assert_allclose(found[name][-len(wanted.standard_errors) :], wanted.standard_errors, 1e-4)
    else:
        assert "standard_errors" not in found
    if scene.task == "projection":
        np.testing.assert_allclose(found["weights"], result.solution.weights, atol=tolerance)
        np.testing.assert_allclose(found["variance_ratio"], components(request).ratios[: len(found["weights"])])
    else:
        predicted = result.solution.predict(usable_rows(request.sample).inputs)
        np.testing.assert_allclose(found["predicted"], predicted, atol=tolerance * np.abs(predicted).max())
    if scene.task == "clustering":
        np.testing.assert_allclose(found["centers"], centers(result.solution), atol=tolerance)
    return found


def mixed_scene(model, classes=3, **settings):
    cells = noisy_cells(classes if all_models()[model].task == "classification" else 0, rows=90)
    return scene_with(cells, model, features=MIXED, split=Split(0.2, 0.1), **settings)


@pytest.mark.parametrize("model", all_models())
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lam": 0.3, "degree": 2, "intercept": "penalized", "standardize": False, "k": 4, "metric": "manhattan"},
        {"lam": 2, "intercept": "none", "standardize": True, "k": 1},
    ],
    ids=["defaults", "textbook", "no intercept"],
)
def test_every_model(model, settings):
    assert_repeats(mixed_scene(model, **settings), 1e-4)


@pytest.mark.parametrize("basis", ["polynomial", "legendre", "fourier", "gaussian", "spline"])
@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize("standardize", [True, False])
def test_every_design(basis, intercept, standardize):
    cells = {"constant": np.full(60, 0.7)} | noisy_cells()
    settings = {"basis": basis, "degree": 4, "intercept": intercept, "standardize": standardize}
    scene = scene_with(cells, "ridge", features=(*MIXED, "constant"), split=Split(0.3), **settings)
    assert_repeats(set_transform(set_transform(scene, "u", "sqrt"), "y", "log"), 1e-7)


@pytest.mark.parametrize(
    ("model", "classes", "settings"),
    [
        ("least-squares", 0, {"degree": 3}),
        ("least-squares", 0, {"degree": 0}),
        ("least-squares", 0, {"basis": "gaussian", "degree": 60}),
        ("lasso", 0, {"lam": 0}),
        ("elastic-net", 0, {"l1_ratio": 0}),
        ("best-subset", 0, {"basis": "legendre", "degree": 12}),
        ("best-subset", 0, {"keep": 2}),
        ("softmax", 2, {}),
        ("softmax", 3, {"lam": 0}),
        ("lda", 2, {"threshold": 0.3}),
        ("qda", 2, {"threshold": 0.3}),
        ("softmax", 4, {"penalty": "l1"}),
        ("softmax", 3, {"degree": 0}),
        ("logistic", 2, {"lam": 0.5, "reference": "dog"}),
        ("logistic", 2, {"lam": 0.5, "penalty": "l1"}),
        ("svm", 2, {"margin": 2.5}),
        ("ls-classifier", 2, {"threshold": 0.7}),
        *(("robust", 0, {"potential": name, "kappa": 1.3, "lam": 0.1}) for name in POTENTIALS),
        ("robust", 0, {"potential": "tukey", "degree": 2, "standardize": False}),
    ],
    ids=str,
)
def test_variants(model, classes, settings):
    assert_repeats(mixed_scene(model, classes, **settings), 1e-4)


@pytest.mark.parametrize(
    ("model", "classes", "settings"),
    [
        ("logistic", 2, {"threshold": 0.8, "reference": "dog"}),
        ("logistic", 3, {"lam": 0.5}),
        ("softmax", 2, {"threshold": 0.3, "penalty": "l1"}),
        ("svm", 2, {"threshold": -0.6}),
        ("svm", 3, {}),
        ("ls-classifier", 3, {"lam": 2}),
        ("ls-classifier", 3, {}),
        ("knn", 2, {"threshold": 0.2}),
    ],
    ids=str,
)
def test_thresholds_and_balanced_classes(model, classes, settings):
    cells = noisy_cells(4, rows=90)
    cells["y"] = np.where(np.isin(cells["y"], ["dog", "fox"][: classes - 1]), cells["y"], "cat")
    assert_repeats(scene_with(cells, model, features=MIXED, class_weights="balanced", **settings), 1e-4)


@pytest.mark.parametrize("model", ["ridge", "lasso", "least-squares"])
def test_nearly_dependent_powers(model):
    assert_repeats(configured(scene_with(noisy_cells(), model, features=["u"]), degree=12, lam=1e-3), 1e-4)


def test_raw_powers_of_years():
    years = np.arange(1990.0, 2020)
    assert_repeats(scene_with({"year": years, "y": np.sin(years / 5)}, degree=4, standardize=False), 1e-8)


@pytest.mark.parametrize("model", ["knn", "knn-regression"])
def test_neighbors_that_tie(model):
    cells = noisy_cells(3 * (model == "knn"))
    assert_repeats(scene_with(cells | {"u": cells["u"].round(), "v": cells["v"].round()}, model, k=4))


def test_it_prints_the_coefficients_and_errors(capsys):
    scene = opening_scene()
    run(scene)
    result, lines = fit(FitRequest.of(scene)), capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["intercept", "x", "x²"]
    printed = [float(line.split()[-1]) for line in lines]
    np.testing.assert_allclose(printed, [*result.solution.coefficients, *(s.error for s in result.scores.values())])


def test_skipped_rows_are_left_out():
    scene = scene_with({"x": [1, 2, np.nan, 4, -1, 7], "y": [1, 3, 2, np.nan, 5, 4]})
    assert len(assert_repeats(set_transform(scene, "x", "log"))["y"]) == 3


def test_row_rules():
    scene = set_test_where(set_where(scene_with(noisy_cells()), "u < 3.5"), "v > 2.5")
    u, v = noisy_cells()["u"], noisy_cells()["v"]
    assert len(assert_repeats(scene)["y"]) == np.sum((u < 3.5) & (v <= 2.5))


def test_it_survives_a_western_console_and_a_closed_pipe(tmp_path):
    script = tmp_path / "fit.py"
    script.write_text(script_for(scene_with({"λ": [1, 2, 3, 5], "y": [1, 3, 2, 4]}, "pcr")), encoding="utf-8")
    how = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    assert rb"\u03bb" in subprocess.run([sys.executable, script], check=True, **how).stdout
    with subprocess.Popen([sys.executable, script], **how) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(("fault", "status"), [("EINVAL", 0), ("ENOSPC", 1)])
def test_it_survives_a_closed_pipe_as_windows_reports_it(fault, status):
    failing = f"import errno\ndef print(*_, **__): raise OSError(errno.{fault}, '')\n"
    script = failing + script_for(scene_with({"x": [1, 2, 3, 5], "y": [1, 3, 2, 4]}))
    assert subprocess.run([sys.executable, "-"], input=script.encode(), capture_output=True).returncode == status


def test_large_data_is_packed():
    cells = {f"x{index}": column for index, column in enumerate(np.random.default_rng(0).random((20, 500)))}
    scene = scene_with(cells | {"y": noisy_cells(3, rows=500)["y"]})
    assert len(script_for(scene).splitlines()) < 80
    assert assert_repeats(scene)["terms"] == list(cells)


@pytest.mark.parametrize("rows", [30, 600])
def test_the_users_text_stays_text(rows):
    random = np.random.default_rng(0)
    cells = {name: random.random(rows) for name in AWKWARD_NAMES[2:]}
    cells[AWKWARD_NAMES[3]][0] = np.nan  # a notice then quotes the name in a comment
    cells |= {name: random.choice(AWKWARD_NAMES, rows).tolist() for name in AWKWARD_NAMES[:2]}
    scene = scene_with(
        cells, "logistic", features=list(cells)[:-1], lam=1, basis="gaussian", reference="two\nimport lines"
    )
    found = assert_repeats(scene, 1e-4)
    assert list(found["data"]) == list(cells)
    assert found["classes"] == sorted(AWKWARD_NAMES)
    imported = {node.names[0].name for node in ast.walk(ast.parse(script_for(scene))) if isinstance(node, ast.Import)}
    assert imported <= {"numpy", "cvxpy", "base64", "errno", "io", "os", "sys", "warnings"}


def test_a_fit_with_nothing_in_it_is_refused():
    with pytest.raises(Refusal, match="no terms"):
        script_for(scene_with(noisy_cells(), degree=0, intercept="none"))
