import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from analyses.engine.convergence import autocorrelation, diagnose


def autoregressive(rho, seed=0):
    return lfilter([1], [1, -rho], np.random.default_rng(seed).standard_normal((4, 200_000)))


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_an_autoregressive_chain_has_its_known_effective_size(rho):
    draws = autoregressive(rho)
    found, known = diagnose(draws), draws.size * (1 - rho) / (1 + rho)
    assert found.ess == pytest.approx(known, rel=0.08)
    assert found.mcse == pytest.approx((1 - rho**2) ** -0.5 / known**0.5, rel=0.08)
    assert autocorrelation(draws, 2) == pytest.approx([1, rho, rho**2], abs=0.015)


def test_ranking_once_gives_what_arviz_gives_even_with_ties():
    draws = np.repeat(np.exp(autoregressive(0.6)[:, :2000]), 2, axis=1) * [[1], [1], [1.2], [1]]
    found = diagnose(draws)
    assert found.rhat == pytest.approx(array_stats.rhat(draws, method="rank"), abs=1e-4)
    assert found.ess == pytest.approx(array_stats.ess(draws, method="bulk"), rel=0.005)
    assert found.mcse == pytest.approx(array_stats.mcse(draws, method="mean"), rel=0.005)


@pytest.mark.parametrize("fault", [lambda x: x + 0.5, lambda x: 2 * x, lambda x: 0 * x])
def test_a_shifted_a_wider_or_a_stuck_chain_is_caught(fault):
    draws = autoregressive(0)
    draws[0] = fault(draws[0])
    assert diagnose(draws).rhat > 1.01
