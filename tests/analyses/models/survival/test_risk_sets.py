import numpy as np
import pytest

from analyses.models.survival.risk_sets import RiskSets, in_time_order
from tests.analyses.support import slopes

Y = np.array([[1, 1], [2, 1], [2, 1], [2, 0], [3, 1], [4, 0.0]])
RISKS = np.array([[1, 2, 3, 4, 5, 6.0]])


def test_events_come_before_censorings_at_one_time():
    assert in_time_order(np.array([[2, 0], [2, 1], [1, 0]])).tolist() == [2, 1, 0]


def test_half_of_two_tied_events_has_left_before_the_second():
    sets = RiskSets(Y, np.ones(6))
    assert sets.at_risk(RISKS)[0] == pytest.approx([21, 20, 17.5, 11])
    assert sets.log_likelihood(np.log(RISKS)) == pytest.approx(np.log(1 / 21 * 2 / 20 * 3 / 17.5 * 5 / 11))


def test_heavy_ties_are_taken_in_both_orders():
    tied = 2 / 20 * 3 / 18 + 3 / 20 * 2 / 17
    found = RiskSets(Y, np.ones(6), fitted=RISKS).log_likelihood(np.log(RISKS))
    assert found == pytest.approx(np.log(1 / 21 * tied * 5 / 11), abs=0.005)


@pytest.mark.parametrize("risks", [None, RISKS])
def test_the_score_is_the_observed_events_less_those_expected(risks):
    sets = RiskSets(Y, np.array([1.0, 2, 1, 3, 1, 2]), fitted=risks)
    score = sets.events - sets.expected_events(RISKS)[0]
    assert score == pytest.approx(slopes(sets.log_likelihood, np.log(RISKS)), abs=0.005)
