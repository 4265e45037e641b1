import numpy as np
import pytest
from scipy import stats

from analyses.methods.safety_signals import shrunken_log_odds_ratios


def test_one_term_has_the_conditional_likelihood_times_its_prior():
    x = np.linspace(-9, 9, 721)
    center, scale = np.linspace(-3, 3, 25)[:, None, None], np.arange(0.05, 3, 0.1)[:, None]
    prior = (stats.t.pdf(x, 4, center, scale) * stats.norm.pdf(center) * stats.norm.pdf(scale)).sum(axis=(0, 1))
    mass = prior * stats.nchypergeom_fisher.pmf(9, 110, 50, 12, np.exp(x))
    (found,) = shrunken_log_odds_ratios(np.array([9]), np.array([3]), (50, 60))
    assert found.mean == pytest.approx(np.average(x, weights=mass), abs=0.005)


def test_exchanging_the_arms_mirrors_every_term():
    treated, control = np.array([9, 0, 4, 9]), np.array([3, 2, 4, 3])
    ours, mirrored = (
        shrunken_log_odds_ratios(treated, control, (50, 60)),
        shrunken_log_odds_ratios(control, treated, (60, 50)),
    )
    assert [each.median for each in ours] == pytest.approx([-each.median for each in mirrored])


def test_null_terms_draw_in_a_weak_signal_but_not_a_strong_one():
    weak, strong, *_ = shrunken_log_odds_ratios(np.r_[4, 90, [20] * 30], np.r_[1, 10, [20] * 30], (300, 300))
    assert weak.median == pytest.approx(0, abs=0.15)
    assert strong.median == pytest.approx(np.log(90 / 210 * 290 / 10), rel=0.12)
