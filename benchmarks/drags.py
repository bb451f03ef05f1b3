"""Drags in the real window, beside one in a bare pyqtgraph window."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.window import DENSE, USUAL, Screen, generated, launch, saved
from linviz.scene.edits import set_display
from linviz.scene.scene import Scene
from linviz.scene.sources import choose_generator, opening_scene, regenerate

PROJECTOR = Screen(1920, 1080, is_presenting=True)


class Case(NamedTuple):
    name: str
    scene: Scene
    what: str = "point"
    target: float = 1.1
    screen: Screen = USUAL


def cases() -> list[Case]:
    ridge, lasso = opening_scene(), generated("lasso", 30, degree=12, **{"lambda": 1e-2})
    softmax, svm = (generated(model, 300, degree=3, **{"lambda": 0.1}) for model in ("softmax", "svm"))
    neighbors, space = generated("knn", 300), choose_generator(ridge, "surface")
    two_classes = regenerate(choose_generator(generated("logistic", 300), "two-blobs"), size=300)
    return [
        Case("A point: the opening scene", ridge),
        Case("… at twice the density", ridge, screen=DENSE),
        Case("… presenting at 1920 × 1080", ridge, screen=PROJECTOR),
        Case("… presenting the lasso of degree 12", lasso, screen=PROJECTOR),
        Case("A point: softmax, degree 3, 300 points", softmax),
        Case("A point: neighbors, 300 points", neighbors, target=1.25),
        Case("A point: SVM, degree 3, 300 points", svm, target=1.25),
        Case("The slider: the opening scene", ridge, "slider"),
        Case("The slider: SVM", svm, "slider", 1.25),
        Case("The λ line: the lasso", lasso, "line"),
        Case("The brush: the opening scene", ridge, "brush"),
        Case("The brush: softmax", softmax, "brush"),
        Case("A threshold", set_display(two_classes, views=("data", "scores", "roc")), "line"),
        Case("Turning a 3-D view", set_display(space, views=("surface", "path", "error")), "backdrop"),
        *(
            Case(f"A point: {title}, {size:,} points", generated(model, size), target=1.25)
            for model, title in (("kernel-ridge", "kernel ridge"), ("kernel-svm", "kernel SVM"))
            for size in (200, 1000)
        ),
        Case("… with narrow bumps, γ = 30", generated("kernel-svm", 1000, gamma=30.0), target=1.25),
        Case("The slider: kernel SVM, 200 points", generated("kernel-svm", 200), "slider", 1.25),
    ]


def table() -> Iterator[tuple[str, ...]]:
    yield "Drag", "Between frames", "÷ the bare window's", "Processor time a move", "Slowest plot"
    bare = {screen: launch("benchmarks.bare_window", "bare", screen=screen) for screen in (USUAL, DENSE, PROJECTOR)}
    yield "Bare pyqtgraph", f"{bare[USUAL]['between']:.1f} ms", "", f"{bare[USUAL]['busy']:.1f} ms", ""
    for case in cases():
        with saved(case.scene) as path:
            ours = launch("linviz.cli", path, case.what, screen=case.screen)
        ratio = f"{ours['between'] / bare[case.screen]['between']:.2f}× (≤ {case.target:g})"
        slowest = f"{ours['slowest']:.0f} a second" if ours["slowest"] >= 1 else "dimmed"
        yield case.name, f"{ours['between']:.1f} ms", ratio, f"{ours['busy']:.1f} ms", slowest
