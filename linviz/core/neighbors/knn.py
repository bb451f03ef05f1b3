"""k nearest neighbors, for classes and for numbers.

Rows tied at the k-th distance share the remaining places equally: if three are tied for two places, each counts
for ⅔. The weights still add up to k, and the order of the rows cannot matter.
"""

from collections.abc import Sequence

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.neighbors.search import TIE, candidate_blocks, distances, nearest_first

TIE_BREAK = 1e-12
"""What the winner of a tied vote gets on top of its share: more than rounding, and far less than one vote."""


class Neighbors:
    """Training rows that answer a query with the mean target of the k nearest, or with their vote if given `classes`.

    A tied vote goes to the tied class with the nearest member, and only then to the first class.
    """

    def __init__(self, design: Matrix, target: Vector | Indices, classes: int = 0) -> None:
        checkpoint(100 * design.size)
        # Rows at one place are searched as one point, or a table of few distinct values would be all ties.
        self.points, places = np.unique(design, axis=0, return_inverse=True)
        self.votes = classes > 0
        if self.votes:
            cells = np.bincount(places * classes + target.astype(np.intp), minlength=len(self.points) * classes)
            sums = cells.reshape(-1, classes).T
        else:
            sums = np.bincount(places, weights=target)[None]
        self._counts = np.bincount(places)
        self._totals = np.vstack([self._counts, sums]).astype(float)

    def predict(self, queries: Matrix, k: int, metric: str = "euclidean") -> Array:
        """For each query its mean, or a row of vote shares whose arg max is the winner. k is capped at the rows."""
        outputs: Array = self.sweep(queries, [k], metric)[0]
        return outputs

    def sweep(self, queries: Matrix, ks: Sequence[int], metric: str = "euclidean") -> Array:
        """The predictions for each k, from one search."""
        ks = [min(k, int(self._counts.sum())) for k in ks]
        queries = np.ascontiguousarray(queries)  # or each `take` would copy them all
        means = np.empty((len(ks), len(self._totals) - 1, len(queries)))
        for batch, candidates in candidate_blocks(self.points, queries, max(ks), metric):
            if len(ks) > 1:
                nearest, ordered = nearest_first(self.points, queries[batch], candidates, max(ks), metric)
                totals = self._totals.take(nearest, axis=1) * (nearest >= 0)
                means[:, :, batch] = _means_along(ordered, totals, ks, self.votes)
                continue
            # One k needs no running totals, which is two to three times as fast on a grid of queries.
            shared = candidates if candidates.ndim == 1 else np.unique(candidates[candidates >= 0])
            totals, counts = self._totals[:, shared], self._counts[shared]
            apart = distances(self.points[shared], queries.take(batch, axis=0), metric)
            ranked = (apart if counts.max() == 1 else np.repeat(apart, np.minimum(counts, ks[0]), axis=0)).T.copy()
            ranked.sort()
            block = _means_within(apart, totals, ranked[:, ks[0] - 1].copy(), ks[0])
            if self.votes:
                _break_ties(block, apart, totals[1:])
            means[0][:, batch] = block
        return means.transpose(0, 2, 1) if self.votes else means[:, 0]


def vote_shares(scores: Matrix) -> Matrix:
    """The scores of a vote without the trace that settles ties."""
    leading = scores >= scores.max(axis=-1, keepdims=True) - 2 * TIE_BREAK
    return np.where(leading, np.where(leading, scores, 1.0).min(axis=-1, keepdims=True), scores)


def voters(design: Matrix, query: Vector, k: int, metric: str = "euclidean") -> tuple[Indices, float]:
    """The rows that have a say at one query, nearest first, and the k-th distance. Ties can make them more than k."""
    apart = distances(design, query[None], metric)[:, 0]
    place = min(k, len(apart)) - 1
    radius = float(np.partition(apart, place)[place])
    rows = np.flatnonzero(apart <= radius * (1 + TIE))
    return rows[np.argsort(apart[rows], kind="stable")], radius


def votes_of(voting: Matrix, query: Vector, k: int, metric: str = "euclidean") -> Vector:
    """How much each of a query's `voters` counts: 1, or its share of the last places."""
    apart, k = distances(voting, query[None], metric)[:, 0], min(k, len(voting))
    inside = apart < np.sort(apart)[k - 1] * (1 - TIE)
    return np.where(inside, 1.0, (k - inside.sum()) / (~inside).sum())


def _means_within(apart: Matrix, totals: Matrix, radii: Vector, k: int) -> Matrix:
    """The first row of `totals` counts the rows at each point; the others add up their targets."""
    reached = totals @ (apart <= radii * (1 + TIE)).astype(float)
    crowded = np.flatnonzero(reached[0] > k)
    if len(crowded):
        inside = totals @ (apart[:, crowded] < radii[crowded] * (1 - TIE)).astype(float)
        on_edge = reached[:, crowded] - inside
        reached[:, crowded] = inside + on_edge * (k - inside[0]) / on_edge[0]
    means: Matrix = reached[1:] / k
    return means


def _means_along(ordered: Matrix, totals: Array, ks: Sequence[int], votes: bool) -> Array:
    """The same for several k, from running totals. Each query has a row of ascending distances, and of each total."""
    queries, count = np.arange(len(ordered))[:, None], ordered.shape[1]
    running = np.zeros((len(totals), len(ordered), count + 1))
    np.cumsum(totals, axis=2, out=running[:, :, 1:])
    reached = running[:, :, np.minimum(ks, count)]
    has_ties = (ordered[:, :-1] >= ordered[:, 1:] * (1 - 2 * TIE)).any(axis=1) | (running[0, :, -1] > count)
    if len(tied := np.flatnonzero(has_ties)):
        kth = (running[0, tied, None, 1:] < np.array(ks)[:, None]).sum(axis=2)
        away, radius = ordered[tied, None], ordered[tied[:, None], kth][:, :, None]
        inside = running[:, tied[:, None], (away < radius * (1 - TIE)).sum(axis=2)]
        on_edge = running[:, tied[:, None], (away <= radius * (1 + TIE)).sum(axis=2)] - inside
        reached[:, tied] = inside + on_edge * (ks - inside[0]) / on_edge[0]
    means: Array = reached[1:] / ks
    if votes:
        first_members = (running[1:, :, 1:] > 0).argmax(axis=2)
        means += TIE_BREAK * _tie_winners(means, ordered[queries.T, first_members][:, :, None])
    return means.transpose(2, 0, 1)


def _break_ties(shares: Matrix, apart: Matrix, members: Matrix) -> None:
    tied = np.flatnonzero(_leading(shares).sum(axis=0) > 1)
    if len(tied):
        apart = apart[:, tied]
        closest = np.array([apart[has].min(axis=0, initial=np.inf) for has in members > 0])
        shares[:, tied] += TIE_BREAK * _tie_winners(shares[:, tied], closest)


def _leading(shares: Array) -> Mask:
    return np.asarray(shares >= shares.max(axis=0) - TIE_BREAK / 2)


def _tie_winners(shares: Array, closest: Array) -> Mask:
    """Classes lie along the first axis, and `closest` is the distance of each one's nearest member."""
    leading = _leading(shares)
    nearest = leading & (closest <= np.where(leading, closest, np.inf).min(axis=0) * (1 + TIE))
    return np.asarray(nearest & (nearest.cumsum(axis=0) == 1) & (leading.sum(axis=0) > 1))
