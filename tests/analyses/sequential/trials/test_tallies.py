from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.models.counts import NegativeBinomial
from analyses.models.ordinal import ProportionalOdds
from analyses.sequential.trials.base import Schedule
from analyses.sequential.trials.tallies import CategoricalTrials, CountTrials

ROWS, SCHEDULE, STAND_IN = np.arange(3), Schedule(80, (0.5, 0.5)), Design.of(np.arange(4) % 2, 2)


def assert_agrees_with_integration(trials, model):
    joint = JointPosterior.with_defaults(model)
    found = trials.posterior(joint, 0, ROWS).below(0)
    for probability, tally in zip(found, trials.tallies[0], strict=True):
        arm, value = np.divmod(np.repeat(np.arange(tally.size), tally.ravel()), tally.shape[1])
        own = replace(joint, model=replace(model, design=Design.of(arm, 2), y=trials.values[value]).compact)
        exact = integrate(own, 1, [joint.priors[1]], guiding=False).curve.posterior(joint.priors[1])[0].below(0)
        assert probability == pytest.approx(exact, abs=0.003)


def test_categories_agree_with_the_full_integration():
    trials = CategoricalTrials(
        np.tile([[0.4, 0.3, 0.3], [0.3, 0.3, 0.4]], (3, 1, 1)), SCHEDULE, np.random.default_rng(0)
    )
    assert_agrees_with_integration(trials, ProportionalOdds(STAND_IN, np.array([0, 1, 2, 1.0]), 3))


@pytest.mark.parametrize("rates", [(2, 1.5), (1, 1e-9)], ids=["usual", "no event in one arm"])
def test_counts_agree_with_the_full_integration(rates):
    trials = CountTrials(np.tile(rates, (3, 1)), 1.5, 0.5, SCHEDULE, np.random.default_rng(0))
    assert_agrees_with_integration(trials, NegativeBinomial(STAND_IN, np.ones((4, 2))))


def test_simulated_counts_are_negative_binomial():
    trials = CountTrials(np.tile([2, 1.0], (1000, 1)), 1.5, 0.5, SCHEDULE, np.random.default_rng(0))
    assert trials.tallies[0, :, 0, :4].mean(axis=0) / 40 == pytest.approx(stats.nbinom.pmf(range(4), 2, 0.4), abs=0.006)


def test_arms_that_share_at_most_their_nearest_level_are_sparse():
    trials = CategoricalTrials(np.full((1, 2, 3), 1 / 3), SCHEDULE, np.random.default_rng(0))
    tallies = np.array([[[3, 2, 0], [0, 1, 4]], [[0, 0, 5], [2, 3, 0]], [[3, 2, 0], [1, 0, 4]]])
    assert trials.is_sparse(tallies).tolist() == [True, True, False]
