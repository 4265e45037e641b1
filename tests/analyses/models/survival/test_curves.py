import numpy as np
import pytest

from analyses.models.survival.curves import ArmHazard, SurvivalCurves

CURVES = SurvivalCurves(np.array([1.0, 3]), np.array([[0.8, 0.5]]))


def test_a_curve_has_fallen_at_the_time_of_its_step():
    assert CURVES.at(np.array([0.5, 1, 2.9, 9]))[0].tolist() == [1, 0.8, 0.8, 0.5]


@pytest.mark.parametrize(("horizon", "area"), [(0.5, 0.5), (2, 1.8), (4, 3.1)])
def test_the_restricted_mean_is_the_area_up_to_the_horizon(horizon, area):
    assert CURVES.restricted_mean(horizon) == pytest.approx(area)


def test_the_mean_cumulative_hazard_is_nelson_and_aalens_with_a_third_of_an_event():
    y = np.column_stack([np.r_[1:6, [20] * 5], np.arange(10) < 5]) * 1.0
    hazard = ArmHazard(y, np.ones(10), np.ones(10, dtype=bool), y[:5, 0], 10)
    draws = hazard.draw(np.ones((20_000, 10)), np.full(20_000, 5.0), np.random.default_rng(0))
    observed, imagined = 1 / (np.arange(10, 5, -1) - 2 / 3), 1 / np.array([9, 7, 5, 5]) / 12
    assert draws[:, -1].mean() == pytest.approx(observed.sum() + imagined.sum(), rel=0.005)
