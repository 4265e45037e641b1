import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import InverseGammaVariance, Normal
from analyses.engine.joint import JointPosterior
from analyses.models.linear import Linear
from analyses.models.one_parameter import Location
from analyses.sequential.trials.base import Schedule
from analyses.sequential.trials.normal import NormalTrials, SingleMeanTrials

ROWS, WIDE = np.arange(5), Normal(0, 1000)


def test_the_sufficient_statistics_have_their_sampling_distributions():
    trials = NormalTrials(
        np.tile([1.0, 3], (2000, 1)), 2, Schedule(30, (1 / 3, 2 / 3), (12,)), np.random.default_rng(0)
    )
    assert stats.kstest(trials.means[-1, :, 1], stats.norm(3, 2 / 20**0.5).cdf).pvalue > 0.01
    for squares, df in zip(trials.squares, (10, 28), strict=True):
        assert stats.kstest(squares / 4, stats.chi2(df).cdf).pvalue > 0.01


def test_flat_priors_give_the_two_sample_t():
    trials = NormalTrials(np.tile([1.0, 3], (5, 1)), 2, Schedule(30, (0.5, 0.5)), np.random.default_rng(0))
    joint = JointPosterior(
        Linear(Design.of(np.arange(4) % 2, 2), np.arange(4.0)), (WIDE, WIDE, InverseGammaVariance(1e-6, 1e-6))
    )
    exact = stats.t(28, np.diff(trials.means[0])[:, 0], np.sqrt(trials.squares[0] / 28 * 2 / 15))
    assert trials.posterior(joint, 0, ROWS).below(1) == pytest.approx(exact.cdf(1), abs=5e-4)


def test_a_flat_prior_gives_the_one_sample_t():
    trials = SingleMeanTrials(np.ones((5, 1)), 2, Schedule(10, (1,)), np.random.default_rng(0))
    exact = stats.t(9, trials.means[0, :, 0], np.sqrt(trials.squares[0] / 90))
    found = trials.posterior(JointPosterior(Location(0, 1, WIDE, 1, df=9), (WIDE,)), 0, ROWS)
    assert found.below(0.5) == pytest.approx(exact.cdf(0.5), abs=5e-4)
