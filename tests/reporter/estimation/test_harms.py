"""Signals among many adverse events."""

import numpy as np
import pytest

from analyses.methods.safety_signals import shrunken_log_odds_ratios


def test_shrinkage_damps_a_chance_excess_and_spares_a_real_one():
    rng = np.random.default_rng(0)
    treated, control = (np.r_[first, rng.binomial(100, 0.04, 60)] for first in ([4, 40], [0, 5]))
    chance, real = shrunken_log_odds_ratios(treated, control, (100, 100))[:2]
    assert 1 - chance.below(0) < 0.9
    assert real.median == pytest.approx(np.log(40 / 60 / (5 / 95)), abs=0.5)
