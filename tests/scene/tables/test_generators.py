import numpy as np
import pytest

from linviz.scene.tables.generators import GENERATORS, Curve, Mixture


def each(kind=object):
    chosen = {name: generator for name, generator in GENERATORS.items() if isinstance(generator, kind)}
    return pytest.mark.parametrize("generator", chosen.values(), ids=chosen)


@each()
def test_the_seed_decides_the_sample_and_more_points_extend_it(generator):
    table = generator.table(20, 0.3, 7)
    assert table == generator.table(20, 0.3, 7)
    assert table != generator.table(20, 0.3, 8)
    longer = generator.table(50, 0.3, 7)
    for column in table.columns:
        np.testing.assert_allclose(longer[column.name].values[:20], column.values, atol=1e-12)


@each(Curve)
def test_a_curve_has_the_moments_that_it_states(generator):
    inputs, target = generator.draw(4000, 0.5, 0)
    mean, variance = generator.moments(inputs, 0.5)
    standardized = (target - mean) / np.sqrt(variance)
    assert (standardized.mean(), standardized.std()) == pytest.approx((0, 1), abs=0.06)


@each(Mixture)
def test_without_noise_the_bayes_rule_is_always_right(generator):
    inputs, labels = generator.draw(200, 0, 0)
    assert (generator.log_densities(inputs, 0).argmax(axis=1) == labels).all()
