"""A short run of the calibration study."""

import pytest

from tests.studies.calibration import ALPHA, MODELS, WRONG, calibrate, one


@pytest.mark.parametrize("name", MODELS)
def test_true_values_have_uniform_ranks(name):
    found = calibrate(name, 12 if "clustered" in name else 32)
    assert (found.refused, found.p > ALPHA) == (0, True)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_likelihood_is_caught(name):
    assert calibrate(name, 100).p < ALPHA


@pytest.mark.parametrize("seed", [20, 313, 362, 566])
def test_the_routes_agree_where_extrapolation_takes_a_dispersion_below_zero(seed):
    assert one("negative binomial", seed) is not None


@pytest.mark.parametrize("seed", [23, 38, 185, 367])
def test_repeated_measures_with_an_effect_some_twenty_sds_from_zero_are_fitted(seed):
    assert one("repeated", seed) is not None
