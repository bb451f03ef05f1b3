"""Mean imputation: what stands in for a missing number, and for a level that no training row has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.scene.scene import Transform


@dataclass(frozen=True, eq=False)
class Filling:
    """Completes inputs from some training rows. The default leaves them alone."""

    means: Vector | None = None
    """Of each input. Those of a text feature's 0/1 columns are the shares of its levels."""
    texts: Sequence[slice] = ()
    """The 0/1 columns of each text feature."""

    @staticmethod
    def learn(inputs: Matrix, texts: Sequence[slice], transforms: Mapping[int, Transform]) -> "Filling":
        """A cell gets its column's mean before any transform, as it does inside a formula's log(a)."""
        present = ~np.isnan(inputs)
        means = inputs.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
        for index, transform in transforms.items():
            if len(values := inputs[present[:, index], index]):
                means[index] = np.log(np.exp(values).mean()) if transform == "log" else np.sqrt((values**2).mean())
        return Filling(means, texts)

    def __call__(self, inputs: Matrix) -> Matrix:
        if self.means is None:
            return inputs
        filled = np.where(np.isnan(inputs), self.means, inputs)
        for columns in self.texts:  # a fold may lack a level that the training set has
            shares, levels = self.means[columns], filled[:, columns]
            is_unseen = levels[:, shares == 0].any(axis=1)
            if shares.sum() > 1 - 1e-12:  # the first level has no column, and no share either
                is_unseen |= ~levels.any(axis=1)
            levels[is_unseen] = shares
        return filled
