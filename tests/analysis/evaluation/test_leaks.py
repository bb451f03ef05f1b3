import numpy as np
import pytest

import linviz
from linviz.analysis.evaluation.leaks import leaks_in
from tests.scenes import scene_with

X, NOISE = np.random.default_rng(0).normal(size=(2, 60))
SIGNS = np.where(X > 0, "up", "down").tolist()


@pytest.mark.parametrize(
    ("feature", "target", "leaks"),
    [
        (X, SIGNS, True),
        (np.round(X), SIGNS, False),
        ([sign.upper() + "!" for sign in SIGNS], SIGNS, True),
        ([f"name {row}" for row in range(60)], SIGNS, False),
        (X, np.array(["a", "b", "c"])[np.where(X > 0, 2, NOISE > 0)].tolist(), False),
        (X, 5 - 2 * X + 0.01 * NOISE, True),
        (X, 5 - 2 * X + 0.1 * NOISE, False),
        (X[:49], SIGNS[:49], False),
    ],
)
def test_the_rule(feature, target, leaks):
    model = "softmax" if isinstance(target, list) else "least-squares"
    scene = scene_with(
        {"x": feature, "noise": NOISE[: len(feature)], "y": target}, model=model, features=["x", "noise"]
    )
    assert [leak.feature for leak in leaks_in(scene)] == ["x"] * leaks


def test_the_library_warns_and_keeps_the_feature():
    with pytest.warns(Warning, match="“x” alone gives the answer"):
        made = linviz.fit({"x": X, "noise": NOISE, "y": 2 * X})
    assert made.predict({"x": [3], "noise": [0]}) == pytest.approx([6])
