from dataclasses import replace

import numpy as np
import pytest

from tests.analyses.support import two_visits

MODEL = two_visits(missed=slice(0, None, 5))
THETA = np.array([[1, 2, 0.5, 1.5, 1.2, 2, 0.6]])


def test_trajectories_are_each_arms_mean_at_each_visit():
    assert MODEL.trajectories(THETA)[0] == pytest.approx(np.array([[0, 2], [-0.25, 1.25]]))
    assert MODEL.standardized_means(THETA)[0] == pytest.approx([-0.25, 1.25])


def test_replicates_have_the_covariance_and_miss_the_same_visits():
    y = MODEL.simulate(np.repeat(THETA, 5000, axis=0), np.random.default_rng(0))
    assert (np.isnan(y) == np.isnan(MODEL.y)).all()
    assert np.cov(y[:, 1].T) == pytest.approx(np.array([[1.44, 1.44], [1.44, 4]]), rel=0.06)


def test_a_visit_that_follows_from_another_is_found():
    y = np.column_stack([MODEL.y, 2 * MODEL.y[:, 0] + MODEL.design.arm])
    assert replace(MODEL, y=y).determined_visits() == [0, 2]
    assert MODEL.determined_visits() is None
