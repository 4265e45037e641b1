import numpy as np
import pytest
from scipy import special, stats

from analyses.core.density import Density
from analyses.core.distributions import Beta, Normal
from analyses.core.posterior_batch import PosteriorBatch
from analyses.sequential.predictive_probability import (
    information_ratio,
    share_in_region,
    success_by_information,
    success_by_one_count,
    success_by_two_counts,
)
from tests.analyses.support import fitted, table


def test_one_proportion_sums_the_beta_binomial_over_the_counts_that_win():
    future = np.arange(21)
    wins = stats.beta.sf(0.5, 13 + future, 9 + 20 - future) > 0.9
    found = success_by_one_count(Density.of(Beta(20, 10)), Density.of(Beta(13, 9)), 20, (0.5, np.inf), 0.9)
    assert found == pytest.approx(stats.betabinom.pmf(future, 20, 20, 10) @ wins, abs=1e-4)


def test_two_arms_sum_over_every_pair_of_counts():
    """Under wide priors on the log odds, each arm's risk is beta with its own counts."""
    result = fitted(table((12, 30), (7, 30)), effect=Normal(0, 100), intercept=Normal(0, 100))
    future, risk = np.arange(16)[:, None], (np.arange(1000) + 0.5) / 1000
    final = stats.beta.pdf(risk, 12 + future, 33 - future) @ stats.beta.cdf(risk, 7 + future, 38 - future).T / 1000
    exact = stats.betabinom.pmf(future.T, 15, 12, 18) @ (final > 0.95) @ stats.betabinom.pmf(future, 15, 7, 23)
    assert success_by_two_counts(result, result, 1, (15, 15), "log_odds_ratio", (-np.inf, 0), 0.95) == pytest.approx(
        exact.item(), abs=1e-3
    )


def test_a_normal_likelihood_gives_the_formula_for_predictive_power():
    z, ones = np.array([-1, 0.5, 1.5, 3]), np.ones(4)
    batch = PosteriorBatch.from_likelihoods(lambda x: -((x - z[:, None]) ** 2) / 2, z, ones, Normal(0, 1000))
    exact = special.ndtr((z - special.ndtri(0.975) * 0.4**0.5) / 0.6**0.5)  # at an information fraction of 0.4
    assert success_by_information(batch, batch, ones / 0.4, (0, np.inf), 0.975) == pytest.approx(exact, abs=0.005)


def test_information_grows_with_the_harmonic_mean_of_the_arms():
    assert information_ratio(np.array([10.0, 30]), np.array([60.0, 60])) == pytest.approx(4)


@pytest.mark.parametrize(
    ("measure", "value"), [("risk_difference", 0.3), ("log_risk_ratio", np.log(2.5)), ("log_odds_ratio", np.log(4))]
)
def test_a_cell_on_the_edge_of_the_region_counts_half(measure, value):
    logits = special.logit([[0.2], [0.5]]) + np.array([-0.01, 0, 0.01])
    assert share_in_region(logits, measure, (value, np.inf))[1] == pytest.approx([0, 0.5, 1])
