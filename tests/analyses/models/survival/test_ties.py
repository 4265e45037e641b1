from itertools import permutations

import numpy as np
import pytest
from scipy import special

from analyses.models.survival.ties import TiedEvents


@pytest.mark.parametrize(("risks", "others"), [([1, 2], 10), ([0.5, 1, 4], 3), ([2, 2, 1, 3], 40)])
def test_the_likelihood_is_the_sum_over_every_order_of_the_events(risks, others):
    exact = sum(
        np.prod(order / (others + np.cumsum(order[::-1])[::-1])) for order in map(np.array, permutations(risks))
    )
    ties = TiedEvents(np.zeros(len(risks), dtype=int), np.ones(len(risks)))
    assert ties.log_likelihood(np.array([risks], float), np.array([[others]], float)) == pytest.approx(
        np.log(exact), abs=0.005
    )


def test_with_equal_risks_every_set_of_participants_is_as_likely():
    ties = TiedEvents(np.array([0, 1]), np.array([8.0, 3]))
    found = ties.log_likelihood(np.ones((1, 2)), np.array([[12.0, 9]]))
    assert found == pytest.approx(-np.log(special.comb(20, 8) * special.comb(12, 3)), abs=0.005)
