"""The library's calls beside their peers, from a table in memory. Nothing is cached from an earlier run."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris
from sklearn.linear_model import ElasticNetCV, LassoCV, LogisticRegressionCV
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import linviz
from benchmarks.timing import Row, best_ms, once_ms, races
from linviz.analysis.data.unlabeled import elbow
from linviz.analysis.evaluation.validation import Folds, held_out_sets
from linviz.catalog.families.neighbors import NEIGHBORS
from linviz.cli import main
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import CACHE
from linviz.views.parts.tuning import curve_for

ROUGH_MS = 1000.0


def table() -> Iterator[tuple[str, ...]]:
    return races(rows())


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield from _picture_rows(Path(folder))
    inputs, target = _generated(100_000, 30)
    yield _summary_row(inputs, target)
    yield _sparse_row("lasso", LassoCV, inputs, target)
    yield _sparse_row("elastic-net", ElasticNetCV, inputs, target)
    yield _likelihood_row("logistic", "100,000 × 30", inputs, target > 0)
    yield _likelihood_row("softmax", "the digits", *load_digits(return_X_y=True))
    yield _kernel_svm_row("iris", *load_iris(return_X_y=True))
    inputs, target = _generated(20_000, 15)
    yield from _elbow_rows(inputs)
    yield from _neighbors_rows(inputs, target > 0)


def _generated(count: int, columns: int) -> tuple[Matrix, Vector]:
    random = np.random.default_rng(0)
    inputs = random.normal(size=(count, columns))
    return inputs, 2 * inputs @ random.normal(size=columns) / np.sqrt(columns) + random.normal(size=count)


def _fit(model: str, inputs: Matrix, target: Array | None = None) -> linviz.Fit:
    CACHE.clear()
    columns = {f"x{index}": column for index, column in enumerate(inputs.T)}
    if target is None:
        return linviz.fit(columns, model=model)
    return linviz.fit(columns | {"y": target}, target="y", model=model)


def _drawing_ms(draw: Callable[[int], object], count: int = 20) -> float:
    """The mean processor time after the first figure, with that of the process that draws."""

    def seconds() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    draw(count)
    began = seconds()
    for index in range(count):
        draw(index)
    return 1000 * (seconds() - began) / count


def _plotted(inputs: Matrix, target: Vector, size: tuple[float, float], panels: int = 1) -> Figure:
    figure = Figure(size, dpi=100)
    for axes in figure.subplots(1, panels, squeeze=False)[0]:
        axes.plot(inputs[:, 0], target, "o", label="training")
        axes.plot([-3, 3], np.polyval(np.polyfit(inputs[:, 0], target, 1), [-3, 3]), label="fit")
        axes.set(title="Data", xlabel="x", ylabel="y")
        axes.legend(loc="upper left")
    return figure


def _picture_rows(folder: Path) -> Iterator[Row]:
    for count in 100, 100_000:
        inputs, target = _generated(count, 1)
        ours = _drawing_ms(
            lambda index, x=inputs, y=target: _fit("ridge", x, y + index).figure("data").save(folder / "a.png")
        )
        peer = _drawing_ms(lambda index, x=inputs, y=target: _plotted(x, y + index, (8, 5.2)).savefig(folder / "b.png"))
        yield Row(f"A fit and its figure, after the first: {count:,} points", "matplotlib", ours, peer, 0.67, "")
    inputs, target = _generated(30, 1)

    def animate() -> None:
        CACHE.clear()
        main(["render", "weather", "--model=ridge", "--degree=8", f"--out={folder / 'a.gif'}"])

    def animate_peer() -> None:
        figure = _plotted(inputs, target, (12, 8), panels=3)
        line = figure.axes[0].lines[1]
        FuncAnimation(figure, lambda index: line.set_ydata([0, index / 37]), 37).save(folder / "b.gif", "pillow")

    yield Row(
        "A GIF of three plots, 37 frames", "matplotlib, moving one line", best_ms(animate), best_ms(animate_peer), 1, ""
    )


def _summary_row(inputs: Matrix, target: Vector) -> Row:
    ours = min(once_ms(_fit("least-squares", inputs, target).summary) for _ in range(5))
    return Row(
        "`summary()`: 100,000 × 30", "the fit", ours, best_ms(partial(_fit, "least-squares", inputs, target)), 1, ""
    )


def _timed_tune(model: str, inputs: Matrix, target: Array) -> tuple[float, dict]:
    fit = _fit(model, inputs, target)
    return once_ms(fit.tune), fit.tune()


def _sparse_row(model: str, estimator: type[LassoCV | ElasticNetCV], inputs: Matrix, target: Vector) -> Row:
    ours, curve = min((_timed_tune(model, inputs, target) for _ in range(2)), key=lambda run: run[0])
    peer = estimator(alphas=np.array(curve["values"]) / len(target), cv=10)
    peer_ms = best_ms(partial(peer.fit, scale(inputs), target))
    apart = abs(peer.mse_path_.mean(axis=1).min() / min(curve["validation_error"]) - 1)
    return Row(
        f"`tune()`, {model}: 100,000 × 30", estimator.__name__, ours, peer_ms, 1, f"least errors agree to {apart:.0e}"
    )


def _likelihood_row(model: str, name: str, inputs: Matrix, labels: Array) -> Row:
    ours, curve = _timed_tune(model, inputs, labels)
    peer = LogisticRegressionCV(
        Cs=1 / (2 * np.array(curve["values"][::-1])),
        cv=StratifiedKFold(10, shuffle=True, random_state=0),
        l1_ratios=(0,),
        scoring="neg_log_loss",
        use_legacy_attributes=False,
    )
    peer_ms = once_ms(partial(peer.fit, scale(inputs), labels))
    apart = abs(-peer.scores_.mean(axis=0).max() / min(curve["validation_error"]) - 1)
    return Row(
        f"`tune()`, {model}: {name}", "LogisticRegressionCV", ours, peer_ms, 1, f"least errors agree to {apart:.0e}"
    )


def _kernel_svm_row(name: str, inputs: Matrix, labels: Array) -> Row:
    """With three classes the peer solves a small problem for each pair of them, and linviz one for all."""
    fit, every, inputs = _fit("kernel-svm", inputs, labels), np.arange(len(labels)), scale(inputs)
    ours, costs = once_ms(fit.tune), 1 / np.array(fit.tune()["values"])
    parts = held_out_sets(fit._request.sample, Folds())[0]

    def peer() -> None:
        for seen, scored in [(every, every), *((np.delete(every, part), part) for part in parts)]:
            for cost in costs:
                SVC(C=cost, gamma="auto").fit(inputs[seen], labels[seen]).predict(inputs[scored])

    return Row(f"`tune()`, kernel SVM: {name}", "SVC", ours, once_ms(peer), 1, "")


def _elbow_rows(inputs: Matrix) -> Iterator[Row]:
    request, counts = _fit("kmeans", inputs)._request, tuple(range(1, 13))
    yield Row(
        "Elbow, rough: 20,000 × 15", "one second", once_ms(partial(elbow, request, counts, True)), ROUGH_MS, 1, ""
    )
    ours, peers = once_ms(partial(elbow, request, counts)), [KMeans(k, n_init=10, random_state=0) for k in counts]
    peer_ms = once_ms(lambda: [peer.fit(scale(inputs)) for peer in peers])
    apart = np.abs(elbow(request, counts) / [peer.inertia_ for peer in peers] - 1).max()
    yield Row("Elbow, whole", "KMeans, 10 starts", ours, peer_ms, 1, f"objectives agree to {apart:.0e}")


def _neighbors_rows(inputs: Matrix, labels: Array) -> Iterator[Row]:
    """The peer searches once for each fold and once for the training error, and counts the votes for every k."""
    fit, every = _fit("knn", inputs, labels), np.arange(len(labels))
    rough = once_ms(partial(curve_for, fit._scene, fit._request, NEIGHBORS, rough=True))
    yield Row("Neighbors' error curve, rough: 20,000 × 15", "one second", rough, ROUGH_MS, 1, "")

    def peer() -> None:
        for seen, scored in [(every, every), *KFold(10).split(every)]:
            nearest = NearestNeighbors(n_neighbors=100).fit(inputs[seen]).kneighbors(inputs[scored], None, False)
            np.mean((2 * labels[seen][nearest].cumsum(axis=1) > np.arange(1, 101)) != labels[scored, None], axis=0)

    yield Row("Neighbors' error curve, whole", "NearestNeighbors", once_ms(fit.tune), once_ms(peer), 1, "")
