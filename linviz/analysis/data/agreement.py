"""A plot's agreement: the share of training rows that are drawn in the region of their predicted class."""

from itertools import combinations

import numpy as np

from linviz.analysis.data.slices import Slice, input_means, inputs_on
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.directions import class_separation
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

MIN_AGREEMENT = 0.98
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 2000, 10_000, 500_000
MOST_COLUMNS = 32
ROUNDS = ((8, 400), (24, 96), (160, 16), (1000, 3), (MOST_ROWS, 1))
"""Successive halving: each round tries the pairs on so many rows, and keeps so many pairs."""
ROWS_AT_ONCE = 1000


@analysis
def checked_rows(sample: Sample) -> tuple[Matrix, Vector]:
    """The inputs and labels of the training rows in a seeded order; of a large table, only the first of them."""
    rows = usable_rows(sample)
    most = int(np.clip(MOST_CELLS // max(rows.inputs.shape[1], 1), FEWEST_ROWS, MOST_ROWS))
    checkpoint(20.0 * len(rows.ids) + 10.0 * min(most, len(rows.ids)) * rows.inputs.shape[1])
    chosen = np.random.default_rng(0).permutation(rows.of_set(TRAIN))[:most]
    return rows.inputs[chosen], rows.target[chosen]


@analysis
def checked_outputs(source: Job, sample: Sample) -> Array:
    solution: Solution = source.result()
    return solution.outputs(checked_rows(sample)[0])


def agreement_of(source: Job, sample: Sample, outputs: Array) -> float:
    """The agreement of a plot whose outputs at the positions of the `checked_rows` are `outputs`."""
    solution: Solution = source.result()
    return float(np.mean(solution.answers(outputs) == solution.answers(checked_outputs(source, sample))))


@analysis
def slice_agreement(source: Job, at: Slice) -> float:
    inputs = checked_rows(at.sample)[0]
    shown = inputs_on(at, inputs[:, at.x], None if at.y is None else inputs[:, at.y])
    return agreement_of(source, at.sample, source.result().outputs(shown))


@analysis
def best_pair(source: Job, sample: Sample, among: tuple[int, ...]) -> tuple[int, int]:
    """The two inputs with the highest agreement. Ties go to the pair that separates the classes best."""
    solution: Solution = source.result()
    inputs, labels = checked_rows(sample)
    answers = solution.answers(checked_outputs(source, sample))
    separation = class_separation(inputs, answers) + class_separation(inputs, labels)
    columns = sorted(sorted(among, key=lambda column: -separation[column])[:MOST_COLUMNS])
    pairs = np.array(sorted(combinations(columns, 2), key=lambda pair: -separation[list(pair)].sum()))
    places = np.arange(len(pairs))
    for count, kept in ROUNDS:
        if len(places) > kept:
            hits = _agreement_counts(solution, input_means(sample), pairs[places], inputs[:count], answers[:count])
            best = np.argsort(-hits, kind="stable")[:kept]
            can_qualify = min(count, len(inputs)) - hits[best] <= _max_disagreements(count)
            places = np.sort(places[best[can_qualify]]) if can_qualify.any() else places[best[:1]]
    across, up = pairs[places[0]]
    return int(across), int(up)


def _max_disagreements(rows: int) -> float:
    """A pair with more disagreements than this (three SDs above the expected) will not reach enough agreement."""
    expected = (1 - MIN_AGREEMENT) * rows
    return float(expected + 3 * np.sqrt(expected) + 1)


def _agreement_counts(solution: Solution, means: Vector, pairs: Array, inputs: Matrix, answers: Vector) -> Array:
    """For each pair, how many rows keep their answer when their other inputs are set to the means."""
    step, hits = max(ROWS_AT_ONCE // len(inputs), 1), []
    for first in range(0, len(pairs), step):
        some = pairs[first : first + step]
        checkpoint(4.0 * len(some) * inputs.size)
        is_shown = (some[:, :, None] == np.arange(len(means))).any(axis=1)
        shown = np.where(is_shown[:, None], inputs, means).reshape(-1, len(means))
        hits.append((solution.predict(shown).reshape(len(some), -1) == answers).sum(axis=1))
    return np.concatenate(hits)
