import numpy as np
import pytest

from analyses.classical.kaplan_meier import kaplan_meier, median_time, survival_at

# The 6-mercaptopurine arm of Freireich and others (1963), in weeks
TIMES = np.array([6, 6, 6, 7, 10, 13, 16, 22, 23, 6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35.0])
EVENTS = (np.arange(21) < 9) * 1.0


def test_the_leukemia_trial_has_its_published_curve_and_median():
    found = survival_at(np.array([5, 6, 7, 10, 13, 16, 22, 23, 40]), TIMES, EVENTS)
    assert found == pytest.approx([1, 0.857, 0.807, 0.753, 0.690, 0.627, 0.538, 0.448, 0.448], abs=5e-4)
    assert median_time(TIMES, EVENTS) == 23


def test_weights_count_as_repeated_rows():
    weights = 1 + np.arange(21) % 3
    repeated = kaplan_meier(np.repeat(TIMES, weights), np.repeat(EVENTS, weights))
    assert np.array(kaplan_meier(TIMES, EVENTS, weights * 1.0)) == pytest.approx(np.array(repeated))


@pytest.mark.parametrize(("events", "median"), [([1, 1, 1, 1], 3), ([1, 1, 0, 1], 5), ([1, 1, 0, 0], None)])
def test_a_stretch_at_exactly_one_half(events, median):
    assert median_time(np.array([1.0, 2, 4, 8]), np.array(events)) == median
