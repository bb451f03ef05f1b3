"""The library against other people's code, since the command shares its own."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score

import linviz
from linviz.cli import main
from tests.scenes import noisy_cells

FRAME, NEW = pd.DataFrame(noisy_cells()), pd.DataFrame(noisy_cells(rows=8, seed=1))


def test_a_formula_on_chosen_rows_agrees_with_statsmodels():
    fit = linviz.fit(FRAME, "y ~ log(u) * v + color", where="v > 1")
    oracle = smf.ols("y ~ np.log(u) * v + color", FRAME[FRAME.v > 1]).fit()
    assert sorted([fit.intercept, *fit.coefficients.values()]) == pytest.approx(sorted(oracle.params))
    assert fit.predict(NEW) == pytest.approx(oracle.predict(NEW).to_numpy())


def test_ridge_and_its_error_curve_agree_with_scikit_learn():
    x, y = FRAME[["v", "u"]].assign(u=np.sqrt(FRAME.u)), FRAME.y
    fit = linviz.fit(FRAME, features=["v", "u"], transform={"u": "sqrt"}, model="ridge", lam=3, standardize=False)
    assert list(fit.coefficients.values()) == pytest.approx(Ridge(3).fit(x, y).coef_)
    errors = -cross_val_score(Ridge(3), x, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
    assert fit.tune("lam", [3], folds="loo")["validation_error"] == pytest.approx([errors.mean()])


def test_logistic_regression_agrees_with_scikit_learn():
    frame = pd.DataFrame(noisy_cells(2))
    fit = linviz.fit(frame, "y ~ u + v", model="logistic", lam=0)
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(frame[["u", "v"]], frame.y)
    assert list(fit.coefficients.values()) == pytest.approx(oracle.coef_[0])
    assert fit.predict(NEW).tolist() == oracle.predict(NEW[["u", "v"]]).tolist()


def test_the_seed_chooses_the_test_rows(tmp_path):
    FRAME.to_csv(source := tmp_path / "table.csv", index=False)

    def training_rows(seed):
        words = ["--features=u,v", "--test=0.25", f"--seed={seed}", f"--export-predictions={tmp_path / 'rows.csv'}"]
        assert main(["fit", str(source), *words]) == 0
        return pd.read_csv(tmp_path / "rows.csv")["set"].eq("train").tolist()

    rows = training_rows(1)
    assert sum(rows) == 45
    assert rows == training_rows(1) != training_rows(2)
    oracle = LinearRegression().fit(FRAME[rows][["u", "v"]], FRAME.y[rows])
    fit = linviz.fit(FRAME, features=["u", "v"], test=0.25, seed=1)
    assert list(fit.coefficients.values()) == pytest.approx(oracle.coef_)
