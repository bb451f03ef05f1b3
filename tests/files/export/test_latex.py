import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.files.export.latex import equation_latex, text_latex
from linviz.scene.terms import with_formula
from tests.scenes import noisy_cells, scene_with

X = np.arange(5.0)


def test_a_line():
    assert equation_latex(scene_with({"x": X, "y": 3 - 2 * X})) == r"\hat{y} = 3 - 2\,x"


def test_powers_of_ten_and_of_a_column():
    scene = scene_with({"age": X, "y": -1.5e-7 * (1 + X + X**2)}, degree=2, standardize=False)
    size = r"1.5 \times 10^{-7}"
    assert equation_latex(scene) == rf"\hat{{y}} = -{size} - {size}\,\text{{age}} - {size}\,\text{{age}}^{{2}}"


def test_z_is_defined_below_the_equation():
    lines = equation_latex(scene_with({"x": X, "y": X**2}, degree=2)).splitlines()
    assert lines == [
        r"\begin{aligned}",
        r"\hat{y} &= 4 + 5.66\,z + 2\,z^{2} \\",
        "z &= (x - 2) / 1.414",
        r"\end{aligned}",
    ]


@pytest.mark.parametrize(
    ("name", "escaped"),
    [
        ("50% of $a_b & #1", r"50\% of \$a\_b \& \#1"),
        (r"}\input{x", r"\}\textbackslash{}input\{x"),
        ("<0>^~", r"\textless{}0\textgreater{}\textasciicircum{}\textasciitilde{}"),
        ("sin(x) =\n\n[m²]", "sin(x) = [m${}^{2}$]"),
    ],
)
def test_names_and_classes_stay_text(name, escaped):
    latex = equation_latex(scene_with({name: X, "class": ["", "!", name, "!", name]}, "logistic", lam=1))
    assert latex.startswith(rf"\operatorname{{score}}(\text{{{escaped}}}) = ")
    assert latex.endswith(rf"\,\text{{{escaped}}}")


@pytest.mark.parametrize("basis", ["polynomial", "legendre", "fourier", "gaussian", "spline"])
def test_every_basis_is_plain_balanced_latex(basis):
    latex = equation_latex(scene_with(noisy_cells(3), features=["u", "v", "color"], basis=basis, degree=3))
    assert latex.isascii()
    assert latex.count("{") == latex.count("}")
    assert all(line.count("&") == 1 for line in latex.splitlines()[1:-1])


def test_a_model_without_an_equation_is_refused():
    with pytest.raises(Refusal, match="no equation"):
        equation_latex(scene_with(noisy_cells(), "knn-regression"))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("terms", ["poly(u, 4) * color", "poly(u, 4):v", "bs(u, df=4) + ns(v, df=2)"])
def test_the_terms_of_a_formula_are_plain_latex(terms, standardize):
    assert equation_latex(with_formula(scene_with(noisy_cells(), standardize=standardize), f"y ~ {terms}")).isascii()


def test_the_names_of_compared_models_are_plain_latex():
    symbols = {parameter.short for model in all_models().values() for parameter in model.parameters}
    assert text_latex(f"“… + x”: {' '.join(sorted(symbols))}").isascii()
