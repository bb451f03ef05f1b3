"""`linviz compare`, against statsmodels and scikit-learn."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score

from linviz.cli import main


@pytest.fixture
def cars(tmp_path):
    """The first row has no `b`."""
    a, b, noise = np.random.default_rng(3).normal(size=(3, 40))
    y = 20 + a + a**2 + b + noise
    lines = [f"{a[row]},{b[row] if row else ''},{'up' if y[row] > 21 else 'down'},{y[row]}" for row in range(40)]
    (tmp_path / "cars.csv").write_text("\n".join(["a,b,side,y", *lines]))
    return str(tmp_path / "cars.csv"), a[1:], b[1:], y[1:]


def compared(capsys, path, *models, flags=()):
    assert main(["compare", path, "--json", *flags, *(word for one in models for word in ("--with", one))]) == 0
    return json.loads(capsys.readouterr().out)


def test_least_squares_fits_share_their_rows_and_get_the_textbook_numbers(cars, capsys):
    path, a, b, y = cars
    options = "--features b", "--features a", "--features a --degree 2", "--features a,b --degree 2 --name full"
    answer = compared(capsys, path, *options, flags=("--folds", "loo"))
    designs = [np.column_stack(columns) for columns in ([b], [a], [a, a * a], [a, b, a * a, a * b, b * b])]
    fits = [sm.OLS(y, sm.add_constant(design)).fit() for design in designs]
    assert (answer["rows"]["train"], answer["rows"]["skipped"], answer["best"]) == (39, 1, 3)
    assert [one["name"] for one in answer["models"]] == ["b, degree 1", "a, degree 1", "a, degree 2", "full"]
    for found, design, fit in zip(answer["models"], designs, fits, strict=True):
        losses = -cross_val_score(LinearRegression(), design, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
        expected = {
            "terms_used": design.shape[1],
            "train_error": fit.ssr / 39,
            "validation_error": losses.mean(),
            "standard_error": losses.std(ddof=1) / np.sqrt(39),
            "adjusted_r2": fit.rsquared_adj,
            "aic": fit.aic + 2,  # statsmodels does not count σ
            "bic": fit.bic + np.log(39),
        }
        assert {key: found[key] for key in expected} == pytest.approx(expected)
    tests = [pytest.approx(fits[at].compare_f_test(fits[at - 1])[:2]) for at in (2, 3)]
    assert [(one["f"], one["f_p"]) for one in answer["models"]] == [(None, None), (None, None), *tests]


def test_only_an_unpenalized_fit_has_an_aic(cars, capsys):
    path, a, b, y = cars
    answer = compared(capsys, path, "--model logistic", "--model knn", flags=("--target", "side", "--features", "a,b"))
    expected = sm.Logit(y > 21, sm.add_constant(np.column_stack([a, b]))).fit(disp=0)
    assert [one["aic"] for one in answer["models"]] == [pytest.approx(expected.aic), None]


@pytest.mark.parametrize("flags", [(), ("--validation", "0.3")])
def test_errors_are_those_of_tune_and_outer_options_reach_each_model(cars, capsys, flags):
    flags = ("--lambda", "7", "--features", "a", *flags)
    ridge, _ = compared(capsys, cars[0], "--model ridge", "--no-standardize", flags=flags)["models"]
    main(["tune", cars[0], "--json", "--model", "ridge", "--values", "7", *flags])
    tuned = json.loads(capsys.readouterr().out)
    for key in ("train_error", "validation_error", "standard_error"):
        assert [ridge[key]] == pytest.approx(tuned[key])


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("--transform y=log", "different targets"),
        ("--target side", "different targets"),
        ("--validation 0.3", "different rows"),
        ("--model pca", "no target"),
        ("--folds 3", "In --with"),
        ("--name 'open", "cannot be read"),
    ],
)
def test_what_cannot_be_compared_is_refused(cars, capsys, second, cause):
    assert main(["compare", cars[0], "--with", "--degree 2", "--with", second]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("terms", ["poly(a, 9) + side * b", "ns(a, df=3)", "poly(a, 2):b", "a + I(a > 3.3)"])
def test_leaving_one_out_equals_refitting_without_each_row(cars, capsys, terms):
    """The elastic net at λ = 0 is the same fit, but takes no shortcut."""
    flags = "--formula", f"y ~ {terms}", "--folds", "loo"
    quick, refitted = compared(capsys, cars[0], "", "--model elastic-net --l1-ratio 0 --lambda 0", flags=flags)[
        "models"
    ]
    assert refitted["aic"] is None
    assert quick["validation_error"] == pytest.approx(refitted["validation_error"])


def test_a_formula_and_the_options_that_it_stands_for_replace_each_other(cars, capsys):
    outer_formula = compared(capsys, cars[0], "", "--degree 2", flags=("--formula", "a ~ log(y)"))
    outer_options = compared(capsys, cars[0], "--formula 'a ~ log(y)'", flags=("--target", "b", "--degree", "3"))
    assert [one["terms_used"] for one in outer_formula["models"]] == [1, 2]
    assert outer_options["models"][0]["aic"] == pytest.approx(outer_formula["models"][0]["aic"])


def test_rows_that_one_models_rule_drops_are_not_skipped(cars, capsys):
    path, a, _, _ = cars
    answer = compared(capsys, path, "--features a", "--features a --degree 2 --where 'a < 1'")
    assert (answer["rows"]["train"], answer["rows"]["skipped"]) == ((a < 1).sum(), 0)
    assert {"rows-shared", "rows-skipped"} & {one["code"] for one in answer["notices"]} == {"rows-shared"}


def test_names_give_the_size_of_a_subset_and_no_default_switch(cars, capsys):
    options = "--model best-subset --keep 1", "--model ridge --lambda 7", "--model knn-regression"
    names = [one["name"] for one in compared(capsys, cars[0], *options)["models"]]
    assert names == ["best subset, N = 1", "ridge, λ = 7", "nearest neighbors"]


def test_each_models_notices_are_passed_on_once(cars, capsys):
    origin = "--features a,b --intercept none"
    options = "--name plain", f"{origin} --name origin", f"{origin} --model pcr --k 9 --name all"
    notices = {one["code"]: one["message"] for one in compared(capsys, cars[0], *options)["notices"]}
    assert notices["uncentered-r2"].startswith("“origin”, “all”: Without an intercept")
    assert notices["k-capped"].startswith("“all”: k = 9")
    shared = [one["message"] for one in compared(capsys, cars[0], *options[1:])["notices"] if "R²" in one["message"]]
    assert [message[:7] for message in shared] == ["Without"]


def test_a_class_weighted_fit_has_no_aic_or_bic(cars, capsys):
    flags = "--formula", "side ~ a", "--model", "logistic"
    plain, weighted = compared(capsys, cars[0], "", "--class-weights balanced", flags=flags)["models"]
    assert (plain["aic"] > 0, weighted["aic"], weighted["bic"]) == (True, None, None)


def test_names_say_that_it_is_the_intercept_that_differs(cars, capsys):
    models = compared(capsys, cars[0], "--formula 'y ~ a - 1'", "--formula 'y ~ a + b'")["models"]
    assert [one["name"] for one in models] == ["a, no intercept", "a + b, free intercept"]


def test_the_f_test_is_the_same_with_the_larger_model_first(cars, capsys):
    path, a, b, y = cars
    larger, smaller = (sm.OLS(y, sm.add_constant(np.column_stack(columns))).fit() for columns in ([a, b], [a]))
    second = compared(capsys, path, "--features a,b", "--features a")["models"][1]
    assert (second["f"], second["f_p"]) == pytest.approx(larger.compare_f_test(smaller)[:2])
