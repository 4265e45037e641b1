import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.engine.model import DerivedMeasure
from analyses.models.counts import NegativeBinomial, Poisson

RNG = np.random.default_rng(0)
ARM, EXPOSURE = np.arange(80) % 2, RNG.uniform(0.5, 2, 80)
Y = np.column_stack([RNG.poisson(EXPOSURE * RNG.gamma(2, 1 + ARM)), EXPOSURE])
DESIGN, MEANS = Design.of(ARM, 2), EXPOSURE * np.exp(0.3 + 0.8 * ARM)


def test_the_likelihoods_are_scipys():
    poisson, mixed = stats.poisson(MEANS), stats.nbinom(1 / 0.4, 1 / (1 + 0.4 * MEANS))
    assert Poisson(DESIGN, Y).log_likelihood(np.array([[0.7, 0.8]])) == pytest.approx(poisson.logpmf(Y[:, 0]).sum())
    assert NegativeBinomial(DESIGN, Y).log_likelihood(np.array([[0.7, 0.8, 0.4]])) == pytest.approx(
        mixed.logpmf(Y[:, 0]).sum()
    )


@pytest.mark.parametrize(("ours", "theirs"), [(Poisson, sm.Poisson), (NegativeBinomial, sm.NegativeBinomial)])
def test_the_classical_estimate_is_that_of_statsmodels(ours, theirs):
    found, result = (
        ours(DESIGN, Y).classical(0.95)[1],
        theirs(Y[:, 0], sm.add_constant(ARM), exposure=EXPOSURE).fit(disp=0),
    )
    assert (found.estimate, found.se) == pytest.approx((result.params[1], result.bse[1]), rel=1e-3)


def test_rates_are_for_one_unit_of_exposure():
    found = Poisson(DESIGN, Y).derived(np.array([[0.7, 0.8]]), RNG)
    assert found[DerivedMeasure("rate", 0, of_arm=True)] == pytest.approx(np.exp(0.3))
    assert found[DerivedMeasure("rate_difference", 1)] == pytest.approx(np.exp(1.1) - np.exp(0.3))


def test_simulated_counts_have_the_stated_variance():
    counts = NegativeBinomial(DESIGN, Y).simulate(np.tile([0.7, 0.8, 0.4], (1000, 1)), np.random.default_rng(1))[..., 0]
    assert ((counts - MEANS) ** 2 / (MEANS + 0.4 * MEANS**2)).mean() == pytest.approx(1, abs=0.03)
