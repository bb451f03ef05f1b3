import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.catalog import all_models
from linviz.cli import main
from linviz.files.scenes import save_lesson
from tests.scenes import lesson_of, scene_with

FILES = {
    "weather.csv": "city,latitude,part,temperature\n"
    "Ann Arbor,42,train,33\nWashington,39,train,38\nAustin,30,train,62\n"
    "Mexico City,19,train,67\nPanama City,9,train,83\nSydney,-33,test,74\n",
    "pets.csv": "u,v,pet\n1,2,cat\n2,1,dog\n3,4,cat\n4,3,dog\n2,2.5,dog\n3,2.5,cat\n1,1,cat\n4,4,dog\n2,2,cat\n",
    "new.csv": "latitude,u,v\n-33,1,2\n,,\n0,NA,1\n",
    "empty.csv": "",
    "damaged.linviz": '{"format":"linviz","version":1,',
}
WEATHER = "weather.csv --split-column part"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture
def printed(capsys):
    def run(words):
        assert main(shlex.split(words)) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def answer(printed):
    return lambda words: json.loads(printed(f"{words} --json"), parse_constant=pytest.fail)


def test_the_text_report_gives_every_notice(printed, answer):
    words = "fit weather.csv --features latitude --degree 7 --k 3"
    notices, report = answer(words)["notices"], printed(words)
    assert len(notices) > 1
    assert all(f"Note: {notice['message']}" in report for notice in notices)


def test_fit(answer):
    found = answer(f"fit {WEATHER} --predict new.csv")
    assert found["rows"] == {"train": 5, "validation": 0, "test": 1, "skipped": 0}
    assert (found["terms"], found["rank"]) == (["latitude"], 2)
    assert [found["intercept"], *found["coefficients"]] == pytest.approx([97.396, -1.4675], abs=1e-3)
    assert found["predictions"] == pytest.approx([145.8, 97.4], abs=0.05)
    assert found["objective"] == pytest.approx(5 * found["metrics"]["train"]["mse"] / 2)
    assert found["metrics"]["test"] == {
        "mse": pytest.approx(71.82**2, 1e-3),
        "rmse": pytest.approx(71.82, 1e-3),
        "r2": None,
    }
    assert len(found["inference"]["standard_errors"]) == 2
    assert sum(found["inference"]["leverage"]) == pytest.approx(2)
    assert found["inference"]["sigma"] == pytest.approx(np.sqrt(2 * found["objective"] / 3))


@pytest.mark.parametrize(("model", "vectors"), [("softmax", 2), ("logistic", 1)])
def test_a_classifier(answer, model, vectors):
    found = answer(f"fit pets.csv --model {model} --predict new.csv")
    assert found["classes"] == ["cat", "dog"]
    assert (np.shape(found["intercept"]), np.shape(found["coefficients"])) == ((vectors,), (vectors, 2))
    assert found["predictions"] == ["cat", None]
    assert sum(found["probabilities"][0]) == pytest.approx(1)
    assert found["trace"][-1] == pytest.approx(found["objective"])
    assert 0 < found["metrics"]["train"]["error_rate"] < 0.5
    assert [notice["code"] for notice in found["notices"]].count("rows-skipped") == 1
    if model == "logistic":
        assert np.shape(found["inference"]["standard_errors"]) == (1, 3)


def test_without_labels(answer):
    centers = answer("fit pets.csv --model kmeans --k 2")["centers"]
    assert (np.shape(centers), centers) == ((2, 2), sorted(centers))
    found = answer("fit pets.csv --model pca --k 1")
    assert (np.shape(found["components"]), np.shape(found["variance_ratio"])) == ((1, 2), (1,))


@pytest.mark.parametrize("model", all_models().values(), ids=all_models())
def test_every_model_has_its_reports(printed, answer, model):
    source = f"{WEATHER if model.task == 'regression' else 'pets.csv'} --model {model.name}"
    assert printed(f"fit {source} --predict new.csv").startswith(model.title)
    assert answer(f"fit {source} --predict new.csv")["model"] == model.name
    if model.path:
        assert "intercept" in printed(f"path {source} --lambdas 2,1")
    if model.knob and model.task in ("regression", "classification"):
        assert "best" in printed(f"tune {source} --values 1,2 --folds 2")


def test_path(answer):
    found = answer(f"path {WEATHER} --model lasso")
    assert found["events"] == [{"lambda": found["lambdas"][0], "term": "latitude", "event": "enters"}]
    assert (found["terms"], found["lambdas"][1], found["coefficients"][0]) == (["latitude"], 0, [0])
    given = answer(f"path {WEATHER} --model ridge --lambdas 1,7,0")
    fitted = answer(f"fit {WEATHER} --model ridge --lambda 7")
    assert given["lambdas"] == [1, 7, 0]
    assert [given["intercepts"][1], *given["coefficients"][1]] == pytest.approx(
        [fitted["intercept"], *fitted["coefficients"]]
    )


def test_tune(answer):
    found = answer(f"tune {WEATHER} --over degree --values 0,1,3 --folds loo")
    assert (found["values"], found["best"], found["method"]) == ([0, 1, 3], 1, "leave-one-out")
    assert all(np.less(found["train_error"], found["validation_error"]))
    assert answer("tune diabetes --model ridge --validation 0.3")["method"] == "validation"


def test_table_and_lessons(printed, answer):
    found = answer("table pets.csv")
    assert [found[key] for key in ("rows", "columns", "notices")] == [9, ["u", "v", "pet"], []]
    assert found["kinds"] == ["number", "number", "text"]
    listed = answer("lessons")
    assert {"diabetes", "digits"} <= {example["name"] for example in listed["examples"]}
    text = printed("lessons")
    assert all(entry["title"] in text for entry in listed["lessons"] + listed["examples"])


def test_code(printed, capsys):
    exec(printed(f"code {WEATHER}"), {})
    assert "-1.467488" in capsys.readouterr().out


def test_a_saved_scene_gives_the_same_answer_and_options_override_it(answer):
    first = answer(f"fit {WEATHER} --model ridge --degree 2 --transform temperature=log --save talk.linviz")
    Path("weather.csv").unlink()
    assert answer("fit talk.linviz") == first | {"notices": []}
    other = answer("fit talk.linviz --lambda 5")
    assert other["settings"] == first["settings"] | {"lambda": 5}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require names to be valid text")
def test_a_file_whose_name_is_not_valid_text_can_be_saved_as_a_scene(answer):
    Path("pets.csv").rename("caf\udce9.csv")
    assert answer("fit caf\udce9.csv --save talk.linviz") == answer("fit talk.linviz")


def test_exports(printed):
    latex = printed(f"fit {WEATHER} --export-predictions p.csv --export-coefficients c.csv --latex")
    assert latex == "\\hat{y} = 97.4 - 1.467\\,\\text{latitude}\n"
    assert "\nSydney,-33,test,74,test,145.8" in Path("p.csv").read_text()
    assert "\nlatitude,-1.467" in Path("c.csv").read_text()
    printed(f"fit {WEATHER} --predict new.csv --export-predictions p.csv")
    header, first, *_ = Path("p.csv").read_text().splitlines()
    assert header.startswith("latitude,u,v,predicted temperature,95% confidence from,")
    assert first.startswith("-33,1,2,145.8")
    printed(f"path {WEATHER} --model ridge --lambdas 3,1 --export path.csv")
    assert [line.split(",")[0] for line in Path("path.csv").read_text().split()] == ["lambda", "3", "1"]


@pytest.mark.parametrize("flag", ["--export-predictions", "--export-coefficients", "--save"])
def test_an_export_never_replaces_the_data(flag, capsys):
    assert main(["fit", "pets.csv", flag, "./pets.csv"]) == 2
    assert "another name" in capsys.readouterr().err
    assert Path("pets.csv").read_text() == FILES["pets.csv"]


def test_a_table_is_fitted_on_the_suggested_columns_and_the_others_are_named(answer):
    rows = [f"{row + 1},{row},{row > 4},,{2 * row - 30 * (row > 4)}" for row in range(10)]
    Path("shifts.csv").write_text("\n".join(["id,hours,night,remark,score", *rows]))
    found = answer("fit shifts.csv")
    assert dict(zip(found["terms"], found["coefficients"], strict=True)) == pytest.approx(
        {"hours": 2, "night=True": -30}
    )
    (notice,) = (one["message"] for one in found["notices"] if one["code"] == "columns-passed-over")
    assert "“id” (a row number); “remark” (empty)" in notice


def test_class_codes_are_classes(answer):
    Path("sick.csv").write_text("age,sick\n30,0\n41,1\n52,0\n63,1\n74,1\n")
    assert answer("fit sick.csv")["classes"] == answer("fit sick.csv --formula 'sick ~ age'")["classes"] == ["0", "1"]


def test_an_option_without_effect_is_pointed_out(answer):
    assert [notice["code"] for notice in answer("fit pets.csv --k 3")["notices"]] == ["unused-option"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit", "SOURCE"),
        ("fit nowhere.csv", "nowhere.csv"),
        ("fit .", "folder|irectory"),
        ("fit empty.csv", "empty"),
        ("fit damaged.linviz", "damaged"),
        ("fit pets.csv --colour red", "--colour"),
        ("fit pets.csv --target age", "“age”"),
        ("fit pets.csv --target pet --features u,pet", "is the target"),
        ("fit pets.csv --model forest", "forest"),
        ("fit pets.csv --target pet --model ridge", "holds text"),
        ("fit pets.csv --lambda nan", "lambda must"),
        ("fit pets.csv --model svm --lambda 0", "above 0"),
        ("fit pets.csv --degree 21", "limited to 20"),
        ("fit pets.csv --transform u=exp", "--transform"),
        ("fit pets.csv --validation 0.6 --test 0.6", "less than 1"),
        ("fit pets.csv --split-column u", "split column"),
        ("fit pets.csv --predict weather.csv", "“u”"),
        ("fit pets.csv --step 2", "step must"),
        ("fit pets.csv --save missing/talk.linviz", "Cannot write"),
        ("fit pets.csv --model knn --export-coefficients c.csv", "no coefficients"),
        ("fit digits --degree 20", "the limit is"),
        ("path weather.csv", "no path"),
        ("path pets.csv --lambdas 1,,2", "lambda must"),
        ("tune pets.csv --over k", "cannot be tuned"),
        ("tune pets.csv --folds 1", "--folds"),
        ("tune pets.csv --model pca", "cannot be tuned"),
        ("table nowhere.csv", "nowhere.csv"),
        ("code pets.csv --target pet --model lasso", "holds text"),
        ("lessons more", "unrecognized"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(words, cause, capsys):
    assert main(shlex.split(words)) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert any(wording in error for wording in cause.split("|"))


@pytest.mark.parametrize("command", ["", "fit", "path", "tune", "table", "code", "lessons"])
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert capsys.readouterr().out.startswith(f"usage: linviz {command}")


def test_the_program_exits_with_2_and_no_traceback():
    ended = subprocess.run([sys.executable, "-m", "linviz", "fit", "nowhere.csv"], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (2, "linviz: There is no file called nowhere.csv.\n")


def test_reports_never_import_qt():
    program = """
import sys
from linviz.cli import main
for words in ("fit pets.csv", "path pets.csv", "tune pets.csv --folds 2", "table pets.csv", "code pets.csv", "lessons"):
    assert main(words.split()) == 0
print(sorted({"PySide6", "pyqtgraph", "sklearn", "linviz.gui"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).splitlines()[-1] == b"[]"


@pytest.mark.parametrize("seed", range(3))
def test_a_predicted_cluster_names_its_center(answer, printed, seed):
    Path("spots.csv").write_text("x\n0\n10\n20\n")
    words = f"fit spots.csv --model kmeans --seed {seed} --predict spots.csv"
    found = answer(words)
    assert (found["centers"], found["clusters"]) == ([[0], [10], [20]], found["predictions"])
    assert "  ".join(f"center {label}" for label in found["predictions"]) in printed(words)


def test_rows_to_predict_have_the_kinds_of_the_fitted_columns(answer):
    Path("old.csv").write_text("zip,day,y\n01,20240101,1\n02,20240102,12\n01,20240103,3\n")
    Path("new.csv").write_text("ZIP,day\n02,20240201\n")
    found = answer("fit old.csv --features zip,day --kind zip=text --kind day=date --kind y=number --predict new.csv")
    assert found["predictions"] == pytest.approx([42])


def test_a_number_too_large_to_predict_from_is_refused(capsys):
    Path("new.csv").write_text("u,v\n1e300,1\n")
    assert main(["fit", "pets.csv", "--model", "knn", "--predict", "new.csv"]) == 2
    assert "too large" in capsys.readouterr().err


def test_a_scene_is_saved_only_under_a_name_that_opens(capsys):
    assert main(["fit", "pets.csv", "--save", "pets.json"]) == 2
    assert ".linviz" in capsys.readouterr().err
    assert not Path("pets.json").exists()


def test_a_new_k_overrules_placed_centers(answer):
    scene = replace(scene_with({"x": [0, 1, 5, 9]}, "kmeans"), start=((0.0,), (5.0,), (9.0,)))
    save_lesson(lesson_of(scene), Path("placed.linviz"))
    assert len(answer("fit placed.linviz --k 2")["centers"]) == 2


@pytest.mark.parametrize(("words", "key"), [("path --lambdas", "coefficients"), ("tune --values", "train_error")])
def test_a_sweep_holds_the_optimum_at_zero_whatever_the_solver(answer, words, key):
    exact = f"{words} 0 {WEATHER} --model ridge --degree 3"
    np.testing.assert_allclose(answer(f"{exact} --solver gd --step-size 1e-5")[key], answer(exact)[key])


def test_equal_rows_have_no_variance_to_share(answer):
    Path("equal.csv").write_text("a,b\n" + "0.1,0.7\n" * 3)
    assert answer("fit equal.csv --model pca")["variance_ratio"] == [0, 0]
