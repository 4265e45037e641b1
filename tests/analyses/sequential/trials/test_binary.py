import numpy as np
import pytest
from scipy import special, stats

from analyses.core.distributions import Beta, Normal
from analyses.engine.joint import JointPosterior
from analyses.models.one_parameter import Binomial
from analyses.sequential.trials.base import FinalAnalysis, Schedule
from analyses.sequential.trials.binary import BinaryTrials, ProportionTrials
from tests.analyses.support import table

ROWS = np.arange(6)
JOINT = JointPosterior(table((1, 2), (1, 2)), (Normal(0, 1.5), Normal(0, 1)), "written")
TRIALS = BinaryTrials(np.tile([0.5, 0.25], (6, 1)), Schedule(40, (0.5, 0.5), (32,)), np.random.default_rng(0))
AXIS = np.linspace(-6, 6, 241)
CONTROL, TREATED = AXIS[:, None], AXIS + 0.025
PRIOR = stats.norm.pdf(CONTROL, 0, 1.5) * stats.norm.pdf(TREATED - CONTROL)


def on_grid(events, size):
    """The posterior of the two arms' log odds."""
    mass = (
        PRIOR
        * stats.binom.pmf(events[0], size, special.expit(CONTROL))
        * stats.binom.pmf(events[1], size, special.expit(TREATED))
    )
    return mass / mass.sum()


def test_posteriors_agree_with_quadrature():
    exact = [on_grid(events, 20)[TREATED < CONTROL].sum() for events in TRIALS.tallies[-1, :, :, 1]]
    assert TRIALS.posterior(JOINT, -1, ROWS).below(0) == pytest.approx(exact, abs=5e-4)


def test_a_margin_on_the_risk_difference_agrees_with_quadrature():
    inside = special.expit(TREATED) - special.expit(CONTROL) < -0.1
    exact = [on_grid(events, 20)[inside].sum() for events in TRIALS.tallies[-1, :, :, 1]]
    assert TRIALS.exact_success(FinalAnalysis(JOINT, "risk_difference", (-np.inf, -0.1), 0.9), ROWS) == pytest.approx(
        exact, abs=0.005
    )


def test_the_predictive_probability_enumerates_the_last_outcomes():
    def exact(events):
        chances = (stats.binom.pmf(np.arange(5)[:, None], 4, special.expit(each)) for each in (AXIS, TREATED))
        future = next(chances) @ on_grid(events, 16) @ next(chances).T
        return sum(
            future[more] for more in np.ndindex(5, 5) if on_grid(events + more, 20)[TREATED < CONTROL].sum() > 0.9
        )

    found = TRIALS.exact_prediction(JOINT, FinalAnalysis(JOINT, "log_odds_ratio", (-np.inf, 0), 0.9), 0, ROWS)
    assert found == pytest.approx([exact(events) for events in TRIALS.tallies[0, :, :, 1]], abs=1e-4)


def test_a_single_proportion_is_beta_binomial():
    trials = ProportionTrials(np.full(6, 0.6), Schedule(40, (1,), (20,)), np.random.default_rng(0))
    joint, events, future = JointPosterior(Binomial(0, 1), (Beta(2, 3),)), trials.events[0], np.arange(21)[:, None]
    assert trials.posterior(joint, 0, ROWS).below(0.5) == pytest.approx(
        stats.beta.cdf(0.5, 2 + events, 23 - events), abs=1e-4
    )
    wins = stats.beta.sf(0.5, 2 + events + future, 43 - events - future) > 0.9
    exact = (stats.betabinom.pmf(future, 20, 2 + events, 23 - events) * wins).sum(axis=0)
    assert trials.exact_prediction(
        joint, FinalAnalysis(joint, "proportion", (0.5, np.inf), 0.9), 0, ROWS
    ) == pytest.approx(exact)
