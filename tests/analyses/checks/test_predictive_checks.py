import numpy as np
import pytest
from scipy import stats

from analyses.checks.predictive_checks import PRIOR_REPLICATES, check_posterior, check_prior, prior_draws
from analyses.core.design_matrix import Design
from analyses.core.distributions import Beta, Normal
from analyses.engine.joint import JointPosterior
from analyses.models.counts import Poisson
from analyses.models.linear import Linear
from analyses.models.one_parameter import Binomial
from tests.analyses.support import table

ARM = np.arange(100) % 2
QUANTILES = np.repeat((np.arange(50) + 0.5) / 50, 2)


def test_the_p_value_of_zeros_is_the_binomial_tail():
    counts = np.where(np.arange(100) < 42, 0, 1 + np.arange(100) % 3 // 2)
    model = Poisson(Design.of(ARM, 2), np.column_stack([counts, np.ones(100)]))
    found = check_posterior(model, np.zeros((1, 2)), np.random.default_rng(0))
    assert found.p_values["zeros"] == pytest.approx(stats.binom.sf(41, 100, np.exp(-1)), abs=0.025)
    assert found.observed[:, 0].tolist() == [21, 21]
    assert found.predicted[:, 0, 0] == pytest.approx(stats.binom.ppf([0.025, 0.5, 0.975], 50, np.exp(-1)), abs=1)


@pytest.mark.parametrize(
    ("y", "misfits"),
    [
        (stats.norm.ppf(QUANTILES), []),
        (-stats.beta.ppf(QUANTILES, 1, 4), ["skewness"]),
        (stats.t.ppf(QUANTILES, 2), ["kurtosis"]),
        (QUANTILES * (1 + 1.5 * ARM) - 0.75 * ARM, ["unequal_spread"]),
    ],
)
def test_each_fault_is_named_alone(y, misfits):
    found = check_posterior(Linear(Design.of(ARM, 2), y), np.array([[y.mean(), 0, y.std()]]), np.random.default_rng(0))
    assert found.misfits == misfits


def test_prior_draws_take_one_value_from_each_stratum():
    joint = JointPosterior(table((5, 30), (5, 10)), (Normal(1, 2), Normal(0, 3)), "written")
    written = prior_draws(joint, 50, np.random.default_rng(0)) @ joint.model.as_written.T
    assert np.sort(written, axis=0) == pytest.approx(stats.norm([1, 0], [2, 3]).ppf(QUANTILES.reshape(50, 2)))


def test_the_prior_predictive_of_a_proportion_is_beta_binomial():
    found = check_prior(JointPosterior(Binomial(0, 200), (Beta(2, 5),)), np.random.default_rng(0))
    assert found.central_80 == pytest.approx(stats.betabinom.ppf([0.1, 0.9], 200, 2, 5) / 200, abs=0.012)
    assert found.counts.sum() == pytest.approx(PRIOR_REPLICATES * (1 - found.outside))
