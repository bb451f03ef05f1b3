import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linviz.core.descent import descend

RANDOM = np.random.default_rng(0)
DESIGN, TARGET = RANDOM.normal(size=(20, 3)), RANDOM.normal(size=20)
CURVATURE = np.linalg.norm(DESIGN, 2) ** 2
OPTIMUM = np.linalg.lstsq(DESIGN, TARGET)[0]


def run(**options):
    def objective(weights):
        return np.sum((DESIGN @ weights - TARGET) ** 2) / 2

    def gradient(weights, batch):
        rows = np.arange(20) if batch is None else batch
        return 20 / len(rows) * (DESIGN[rows] @ weights - TARGET[rows]) @ DESIGN[rows]

    return list(descend(objective, gradient, np.ones(3), rows=20, curvature=CURVATURE, **options))


def test_full_steps_fall_all_the_way_to_the_minimum():
    steps = run()
    assert [step.status for step in steps] == ["running"] * (len(steps) - 1) + ["converged"]
    assert (np.diff([step.objective for step in steps]) <= 1e-13).all()
    assert_allclose(steps[-1].weights, OPTIMUM, atol=1e-6)


def test_a_step_is_the_step_size_times_the_gradient():
    start, second = run(step_size=0.01)[:2]
    assert_array_equal(start.weights, 1)
    assert_allclose(second.weights, 1 - 0.01 * (DESIGN.sum(axis=1) - TARGET) @ DESIGN)


@pytest.mark.parametrize(
    ("factor", "status"), [(1e-7, "not-converged"), (1.9, "converged"), (2.1, "diverged"), (1e300, "diverged")]
)
def test_the_status_follows_the_step_size(factor, status):
    final = run(step_size=factor / CURVATURE)[-1]
    assert final.status == status
    assert np.isfinite([final.objective, *final.weights]).all()


def test_minibatches_pass_over_every_row_and_follow_the_seed():
    steps = run(batch_size=5, seed=1)
    assert sorted(np.concatenate([step.batch for step in steps[1:5]])) == list(range(20))
    assert steps[-1].status == "converged"
    assert_allclose(steps[-1].weights, OPTIMUM, atol=0.02)
    assert_array_equal(run(batch_size=5, seed=1)[-1].weights, steps[-1].weights)
    assert (run(batch_size=5, seed=2)[1].weights != steps[1].weights).all()


def test_a_batch_of_all_rows_is_plain_descent():
    assert_allclose(run(batch_size=50)[-1].weights, run()[-1].weights)
