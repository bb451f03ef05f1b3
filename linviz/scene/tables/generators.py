"""Seeded data from a known function. More points extend the sample, and more noise scales the same draws."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator as Random

from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.model import Task
from linviz.core.arrays import Matrix, Vector
from linviz.scene.tables.table import Column, Table

CLASS_NAMES = tuple("ABCDEFGHIJKL")
Limits: TypeAlias = tuple[float, float, float, float]
"""Left, right, bottom, top."""
LEAST_NOISE = 1e-3
"""Without noise there is no density. With this little, the Bayes rule is that of the nearest center."""


@dataclass(frozen=True, kw_only=True)
class Generator:
    name: str
    title: str
    tasks: tuple[Task, ...]
    size: int
    noise: float
    seed: int = 0
    max_size: int = 200_000
    features: tuple[str, ...] = ("x1", "x2")
    target: str
    classes: tuple[str, ...] = ()
    limits: Limits
    """The plot's axis limits, the same for every sample."""
    is_designed: bool = False
    """Whether its columns have a property that holding out rows or standardizing would spoil."""

    def draw(self, size: int, noise: float, seed: int) -> tuple[Matrix, Vector]:
        raise NotImplementedError

    def columns_in(self, task: Task) -> tuple[str | None, tuple[str, ...]]:
        """The target and the features."""
        return self.target if task in ("regression", "classification") else None, self.features

    def target_column(self, values: Vector) -> Column:
        return Column(self.target, values, "text" if self.classes else "number", self.classes)

    def table(self, size: int, noise: float, seed: int) -> Table:
        inputs, target = self.draw(size, noise, seed)
        return Table.of([*map(Column, self.features, inputs.T), self.target_column(target)])


@dataclass(frozen=True, kw_only=True)
class Curve(Generator):
    """y is the true function plus normal noise. A share of the rows may be outliers, shifted by a fixed amount."""

    tasks: tuple[Task, ...] = ("regression",)
    features: tuple[str, ...] = ("x",)
    target: str = "y"
    inputs: Callable[[Random, int], Matrix] = lambda random, size: random.random((size, 1))
    truth: Callable[[Matrix], Vector]
    outlier_share: Callable[[Matrix], Vector] = lambda x: np.zeros(len(x))
    outlier_shift: float = 0.0

    def draw(self, size: int, noise: float, seed: int) -> tuple[Matrix, Vector]:
        inputs = self.inputs(np.random.default_rng([seed, 0]), size)
        return inputs, self.targets_at(inputs, noise, seed)

    def targets_at(self, inputs: Matrix, noise: float, seed: int) -> Vector:
        errors = np.random.default_rng([seed, 1]).standard_normal(len(inputs))
        is_outlier = np.random.default_rng([seed, 2]).random(len(inputs)) < self.outlier_share(inputs)
        return self.truth(inputs) + noise * errors + self.outlier_shift * is_outlier

    def moments(self, inputs: Matrix, noise: float) -> tuple[Vector, Vector]:
        """The mean and the variance of y at these inputs, outliers included."""
        share = self.outlier_share(inputs)
        return self.truth(inputs) + share * self.outlier_shift, noise**2 + share * (1 - share) * self.outlier_shift**2


@dataclass(frozen=True, kw_only=True)
class Counts(Curve):
    """y is Poisson around the true function. Noise scatters each row's rate, which overdisperses the counts."""

    def targets_at(self, inputs: Matrix, noise: float, seed: int) -> Vector:
        errors = np.random.default_rng([seed, 1]).standard_normal(len(inputs))
        rates = self.truth(inputs) * np.exp(noise * errors - noise**2 / 2)  # log-normal, with the same mean
        return np.random.default_rng([seed, 2]).poisson(rates).astype(float)

    def moments(self, inputs: Matrix, noise: float) -> tuple[Vector, Vector]:
        means = self.truth(inputs)
        return means, means + means**2 * np.expm1(min(noise**2, 100))


@dataclass(frozen=True, kw_only=True)
class Mixture(Generator):
    """A Gaussian mixture for each class, so the Bayes rule is known exactly. Rows cycle through the classes."""

    tasks: tuple[Task, ...] = ("classification", "clustering")
    target: str = "class"
    classes: tuple[str, ...] = CLASS_NAMES
    limits: Limits = (-3.2, 3.2, -3.0, 3.0)
    centers: Callable[[], list[Matrix]]
    """The centers of each class. All classes have the same number."""

    def draw(self, size: int, noise: float, seed: int) -> tuple[Matrix, Vector]:
        centers = np.array(self.centers())
        labels = np.arange(size) % len(centers)
        chosen = (np.random.default_rng([seed, 0]).random(size) * centers.shape[1]).astype(int)
        errors = np.random.default_rng([seed, 1]).standard_normal((size, 2))
        return centers[labels, chosen] + noise * errors, labels.astype(float)

    def log_densities(self, points: Matrix, noise: float) -> Matrix:
        """Each class's log density, up to one constant: the Bayes rule takes the largest."""
        densities = []
        for centers in self.centers():
            checkpoint(15.0 * len(points) * len(centers))
            exponents = (points @ centers.T - 0.5 * (centers**2).sum(axis=1)) / max(noise, LEAST_NOISE) ** 2
            top = exponents.max(axis=1)  # the log-sum-exp shift, against overflow
            densities.append(top + np.log(np.exp(exponents - top[:, None]).sum(axis=1)))
        return np.column_stack(densities)


class EmptyPlane(Generator):
    """A generator of no points. The user's points have an x, a y and a class, so that they serve every task."""

    def draw(self, size: int, noise: float, seed: int) -> tuple[Matrix, Vector]:
        return np.empty((0, 2)), np.empty(0)

    def columns_in(self, task: Task) -> tuple[str | None, tuple[str, ...]]:
        return ("y", ("x",)) if task == "regression" else super().columns_in(task)


def _fixed_centers(*classes: list[tuple[float, float]]) -> Callable[[], list[Matrix]]:
    return lambda: [np.array(spots, dtype=float) for spots in classes]


def _arc(radius: float | Vector, start: float, end: float, x: float = 0.0, y: float = 0.0) -> Matrix:
    angle = np.pi * np.linspace(start, end, 80)
    return np.column_stack([x + radius * np.cos(angle), y + radius * np.sin(angle)])


def _with_far_cluster(random: Random, size: int) -> Matrix:
    x = random.random((size, 1))
    x[5::7] = 2.1 + 0.25 * x[5::7]
    return x


def _correlated(random: Random, size: int) -> Matrix:
    mixing: Matrix = np.array([[1, 0.95], [0, np.sqrt(1 - 0.95**2)]])
    return np.asarray(random.standard_normal((size, 2)) @ mixing)


def _orthonormal(random: Random, size: int) -> Matrix:
    """Every 40 rows are 8 columns that are centered, perpendicular and of length 1."""
    blocks = random.standard_normal((size // 40 + 1, 40, 8))
    return np.concatenate([np.linalg.qr(block - block.mean(axis=0))[0] for block in blocks])[:size]


_ALL = (
    Curve(
        name="sine",
        seed=128,
        title="Noisy sine",
        size=38,
        noise=0.25,
        limits=(0, 1, -1.7, 1.7),
        truth=lambda x: np.sin(2 * np.pi * x[:, 0]),
    ),
    Counts(
        name="counts",
        seed=3,
        title="Counts",
        size=90,
        noise=0.0,
        target="count",
        limits=(0, 1, -4, 26),
        truth=lambda x: np.exp(4.5 * x[:, 0] - 1.5),
    ),
    Curve(
        name="line",
        seed=1,
        title="Line",
        size=30,
        noise=0.25,
        limits=(0, 1, -1.7, 1.7),
        truth=lambda x: 2 * x[:, 0] - 1,
    ),
    Curve(
        name="step", title="Step", size=60, noise=0.15, limits=(0, 1, -1.7, 1.7), truth=lambda x: np.sign(x[:, 0] - 0.5)
    ),
    Curve(
        name="outliers",
        seed=6,
        title="Line with outliers",
        size=40,
        noise=0.12,
        limits=(0, 1, -3.2, 1.5),
        truth=lambda x: 2 * x[:, 0] - 1,
        outlier_share=lambda x: 0.4 * x[:, 0],
        outlier_shift=-2.5,
    ),
    Curve(
        name="leverage",
        title="Leverage points",
        size=28,
        noise=0.12,
        limits=(0, 2.4, -1.8, 2.0),
        inputs=_with_far_cluster,
        truth=lambda x: 2 * x[:, 0] - 1,
        outlier_share=lambda x: (x[:, 0] > 2).astype(float),
        outlier_shift=-4.5,
    ),
    Curve(
        name="surface",
        title="Two features: a saddle",
        size=80,
        noise=0.2,
        features=("x1", "x2"),
        limits=(-2, 2, -2, 2),
        inputs=lambda random, size: random.uniform(-2, 2, (size, 2)),
        truth=lambda x: 0.6 * x[:, 0] + 0.5 * x[:, 0] * x[:, 1],
    ),
    Curve(
        name="correlated",
        title="Correlated features",
        tasks=("regression", "projection"),
        size=40,
        noise=0.8,
        features=("x1", "x2"),
        limits=(-3, 3, -3, 3),
        inputs=_correlated,
        truth=lambda x: 1.5 * x[:, 0] + 0.3 * x[:, 1],
    ),
    Curve(
        name="sparse",
        title="Sparse truth, 200 features",
        tasks=("regression", "projection"),
        size=60,
        max_size=5000,
        noise=0.5,
        features=tuple(f"x{index}" for index in range(1, 201)),
        limits=(-3, 3, -3, 3),
        inputs=lambda random, size: random.standard_normal((size, 200)),
        truth=lambda x: x[:, :4] @ np.array([3, -2, 1.5, 1]),
    ),
    Curve(
        name="orthonormal",
        title="Orthonormal features",
        size=40,
        noise=0.25,
        features=tuple(f"x{index}" for index in range(1, 9)),
        limits=(-0.5, 0.5, -0.5, 0.5),
        is_designed=True,
        inputs=_orthonormal,
        truth=lambda x: x @ np.array([4, -3.2, 2.5, -1.9, 1.2, -0.7, 0.3, 0]),
    ),
    Mixture(
        name="blobs",
        title="Three blobs",
        tasks=("classification", "clustering", "projection"),
        size=90,
        noise=0.7,
        centers=_fixed_centers([(-1.5, -0.8)], [(1.5, -0.7)], [(0, 1.4)]),
    ),
    Mixture(
        name="two-blobs",
        seed=4,
        title="Two blobs",
        tasks=("classification", "clustering", "projection"),
        size=60,
        noise=0.8,
        centers=_fixed_centers([(-1, -0.6)], [(1, 0.6)]),
    ),
    Mixture(
        name="moons",
        title="Moons",
        size=120,
        noise=0.35,
        centers=lambda: [_arc(1.8, 0, 1, -0.9, -0.45), _arc(1.8, 1, 2, 0.9, 0.45)],
    ),
    Mixture(
        name="circles",
        title="Circles",
        size=120,
        noise=0.3,
        centers=lambda: [_arc(0.8, 0, 1.975), _arc(2.1, 0, 1.975)],
    ),
    Mixture(
        name="xor",
        title="XOR",
        size=120,
        noise=0.6,
        centers=_fixed_centers([(-1.3, -1.3), (1.3, 1.3)], [(-1.3, 1.3), (1.3, -1.3)]),
    ),
    Mixture(
        name="spiral",
        title="Spiral",
        size=200,
        noise=0.15,
        centers=lambda: [_arc(np.linspace(0.3, 2.6, 80), turn, turn + 2.5) for turn in (0, 1)],
    ),
    Mixture(
        name="three-in-a-row",
        title="Three classes in a row",
        tasks=("classification", "clustering", "projection"),
        size=90,
        noise=0.4,
        centers=_fixed_centers([(-1.9, -1.5)], [(0, 0)], [(1.9, 1.5)]),
    ),
)
GENERATORS = {generator.name: generator for generator in _ALL}
EMPTY_PLANE = EmptyPlane(
    name="own",
    title="My points",
    tasks=("regression", "classification", "clustering", "projection"),
    size=0,
    noise=0.0,
    features=("x", "y"),
    target="class",
    classes=CLASS_NAMES,
    limits=(0, 10, 0, 10),
)


def generator_named(name: str) -> Generator:
    if name == EMPTY_PLANE.name:
        return EMPTY_PLANE
    if name not in GENERATORS:
        raise Refusal(f"There is no generator called {name!r}.")
    return GENERATORS[name]
