import numpy as np
import pytest
from scipy import special
from statsmodels.miscmodels.ordinal_model import OrderedModel

from analyses.core.design_matrix import Design
from analyses.models.ordinal import ProportionalOdds

ARM = np.arange(80) % 2
Y = np.digitize(np.random.default_rng(0).logistic(ARM), [-1, 0.3, 1.5]) * 1.0
MODEL = ProportionalOdds(Design.of(ARM, 2), Y, 4)
THETA = MODEL.from_written(np.array([[0.2, 0.9, 1, 2]]))  # the cutpoints are -4/3, -1/3 and 5/3
CHANCES = np.diff(special.expit(np.array([-np.inf, -4, -1, 5, np.inf]) / 3 - [[0.2], [1.1]]))


def test_each_level_lies_between_two_cutpoints():
    assert MODEL.log_likelihood(THETA) == pytest.approx(np.log(CHANCES[ARM, Y.astype(int)]).sum())
    assert MODEL.standardized_means(THETA)[0] == pytest.approx(CHANCES @ [1, 2, 3, 4])


def test_simulated_levels_have_those_probabilities():
    treated = MODEL.simulate(np.repeat(THETA, 1000, axis=0), np.random.default_rng(0))[:, ARM == 1]
    assert np.bincount(treated.astype(int).ravel()) / treated.size == pytest.approx(CHANCES[1], abs=0.008)


def test_the_classical_estimate_is_that_of_statsmodels():
    theirs = OrderedModel(Y, ARM[:, None], distr="logit").fit(method="newton", disp=0)
    found = MODEL.classical(0.95)[1]
    assert (found.estimate, found.se) == pytest.approx((theirs.params[0], theirs.bse[0]), rel=1e-3)


@pytest.mark.parametrize("treated", [[0, 0, 0, 4, 6], [0, 0, 2, 4, 4]])
def test_ordinal_arms_that_do_not_overlap_have_no_classical_estimate(treated):
    y = np.repeat(np.tile(np.arange(5.0), 2), [1, 4, 5, 0, 0, *treated])
    assert ProportionalOdds(Design.of(np.arange(20) // 10, 2), y, 5).classical(0.95)[1] is None
