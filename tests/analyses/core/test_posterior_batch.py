import numpy as np
import pytest
from scipy import stats

from analyses.core.density import Density
from analyses.core.distributions import Gamma, Normal
from analyses.core.posterior_batch import PosteriorBatch

ESTIMATES, ERRORS = np.array([-2, 0.1, 5]), np.array([0.1, 1, 3])
BATCH = PosteriorBatch.from_likelihoods(
    lambda x: stats.norm.logpdf(x, ESTIMATES[:, None], ERRORS[:, None]), ESTIMATES, ERRORS, Normal(1, 2)
)
VARIANCES = 1 / (ERRORS**-2 + 1 / 4)
EXACT = stats.norm(VARIANCES * (ESTIMATES / ERRORS**2 + 1 / 4), VARIANCES**0.5)


@pytest.mark.parametrize("batch", [BATCH, BATCH.resampled()])
def test_each_trial_has_its_conjugate_posterior(batch):
    assert batch.between(-2, 1) == pytest.approx(EXACT.cdf(1) - EXACT.cdf(-2), abs=2e-4)
    assert batch.quantile(0.9) == pytest.approx(EXACT.ppf(0.9), abs=1e-3)
    assert batch.precision == pytest.approx(ERRORS**-2)


def test_the_shortest_interval_of_a_falling_density_starts_at_its_bound():
    batch = PosteriorBatch.of_one(Density.of(Gamma(1, 1)), np.negative)
    assert np.ravel(batch.interval(0.9, shortest=True)) == pytest.approx([0, np.log(10)], abs=1e-4)
    assert np.ravel(batch.interval(0.9, shortest=False)) == pytest.approx(stats.expon.interval(0.9), abs=1e-4)
