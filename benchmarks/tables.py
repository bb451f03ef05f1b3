"""Generated tables of any size."""

import numpy as np

from linviz.catalog import model_named
from linviz.core.arrays import Indices, Matrix
from linviz.scene.scene import Dataset, Scene
from linviz.scene.sources import is_supervised, scene_of
from linviz.scene.tables.table import Column, Table


def scene_for(model: str, rows: int, columns: int) -> Scene:
    """A target of normal features and heavy-tailed noise. Classes are the thirds of it; counts grow with it."""
    random = np.random.default_rng(0)
    features = random.normal(size=(columns, rows))
    target = 2 * random.normal(size=columns) @ features / np.sqrt(columns) + random.standard_t(3, size=rows)
    cells = [Column(f"x{index}", values) for index, values in enumerate(features)]
    task = model_named(model).task
    if task == "classification":
        cells.append(Column("y", (3 * target.argsort().argsort() // rows).astype(float), "text", ("a", "b", "c")))
    elif model == "poisson":
        cells.append(Column("y", random.poisson(np.exp(target.clip(-5, 5) / 2)).astype(float)))
    elif is_supervised(task):
        cells.append(Column("y", target))
    return scene_of(Dataset("generated", Table.of(cells)), model=model)


def blobs(count: int, columns: int = 2) -> tuple[Matrix, Indices]:
    """Three classes that overlap."""
    labels, points = np.arange(count) % 3, np.random.default_rng(0).normal(size=(count, columns))
    points[:, :2] += np.array([[0.0, 0.0], [2.5, 0.5], [1.0, 2.5]])[labels]
    return points, labels
