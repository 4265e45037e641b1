import numpy as np
import pytest
from scipy import special, stats

from analyses.core.density import Density
from analyses.core.design_matrix import Design
from analyses.core.distributions import Beta, Normal
from analyses.engine.joint import JointPosterior
from analyses.methods.pattern_mixture import LEVELS, PatternMixture
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from analyses.models.one_parameter import Binomial, Location
from analyses.models.relative_risk import RelativeRisk
from analyses.models.survival.cox import Cox
from tests.analyses.support import table

ARM, POSTERIOR = np.arange(40) % 2, Density.of(Normal(1, 0.4))
LINEAR = JointPosterior.with_defaults(Linear(Design.of(ARM, 2), np.random.default_rng(0).normal(ARM)))
COUNTS = table((200, 1000), (400, 1000))


def at_median(analysis):
    """The effect in everyone for each shift, at the posterior's median and the expected number missing."""
    return analysis.everyone[len(analysis.everyone) // 2, :, len(LEVELS) // 2]


def mixed(risk, shifts):
    return 0.75 * risk + 0.25 * special.expit(special.logit(risk) + shifts)


@pytest.mark.parametrize(
    ("joint", "in_control"),
    [(LINEAR, False), (LINEAR, True), (JointPosterior.with_defaults(Location(1, 0.4, Normal(0, 5), 1)), False)],
)
def test_a_mean_tips_where_share_times_shift_uses_up_its_lead(joint, in_control):
    analysis = PatternMixture.of(joint, joint.model.effects[0], POSTERIOR, in_control, 0.25, 0)
    shift = (1 - special.ndtri(0.95) * 0.4) / 0.25
    assert analysis.tipping_point((0, np.inf), 0.95) == pytest.approx(shift if in_control else -shift, abs=0.005)


def test_the_error_in_the_share_missing_widens_the_posterior():
    analysis = PatternMixture.of(LINEAR, 1, POSTERIOR, False, 0.25, 0.2)
    moves = 0.25 * analysis.shifts[60:180]
    exact = stats.norm.sf(0, 1 + moves, np.hypot(0.4, 0.2 * moves))
    assert analysis.probabilities((0, np.inf))[60:180] == pytest.approx(exact, abs=1e-3)


def test_a_share_too_small_to_matter_has_no_tipping_point():
    assert PatternMixture.of(LINEAR, 1, POSTERIOR, False, 0.01, 0).tipping_point((0, np.inf), 0.95) is None


def test_a_single_proportion_mixes_two_risks():
    analysis = PatternMixture.of(
        JointPosterior.with_defaults(Binomial(9, 18)), 0, Density.of(Beta(10, 10)), False, 0.25, 0.1
    )
    assert at_median(analysis) == pytest.approx(mixed(0.5, analysis.shifts))


@pytest.mark.parametrize("in_control", [False, True])
@pytest.mark.parametrize(("kind", "link"), [(Logistic, special.logit), (RelativeRisk, np.log)])
def test_two_risks_are_compared_after_one_is_mixed(kind, link, in_control):
    joint = JointPosterior.with_defaults(kind(COUNTS.design, COUNTS.y))
    posterior = Density.of(Normal(link(0.4) - link(0.2), 0.1))
    effect = PatternMixture.of(joint, 1, posterior, in_control, 0.25, 0.1)
    derived = "risk_difference", np.full(len(LEVELS), 0.2)
    difference = PatternMixture.of(joint, 1, posterior, in_control, 0.25, 0.1, derived)
    control, treated = (mixed(0.2, effect.shifts), 0.4) if in_control else (0.2, mixed(0.4, effect.shifts))
    assert at_median(effect) == pytest.approx(link(treated) - link(control), abs=0.005)
    assert at_median(difference) == pytest.approx(treated - control, abs=0.002)


@pytest.mark.parametrize(("in_control", "sign"), [(False, 1), (True, -1)])
def test_a_time_to_an_event_follows_the_missing_at_a_shifted_hazard(in_control, sign):
    times = np.repeat(stats.expon.ppf((np.arange(1000) + 0.5) / 1000), 2)
    joint = JointPosterior.with_defaults(
        Cox(Design.of(np.arange(2000) % 2, 2), np.column_stack([times, np.ones(2000)]), 1)
    )
    derived = "survival_difference", np.zeros(len(LEVELS))
    analysis = PatternMixture.of(joint, 0, Density.of(Normal(0, 0.05)), in_control, 0.25, 0.1, derived)
    assert at_median(analysis) == pytest.approx(
        sign * 0.25 * (np.exp(-np.exp(analysis.shifts)) - np.exp(-1)), abs=0.001
    )
