"""What each measure of effect knows of its scale."""

import math

import pytest

from reporter.base.measures import BY_MODEL_NAME, MEASURES


@pytest.mark.parametrize(
    ("name", "model_name", "null", "factor", "shown"),
    [
        ("odds_ratio", "log_odds_ratio", 1, 1, 0.5),
        ("geometric_mean_ratio", "log_geometric_mean_ratio", 1, 1, 0.5),
        ("log_odds_ratio", "log_odds_ratio", 0, 1, -math.log(2)),
        ("mean_difference", "mean_difference", 0, 1, -math.log(2)),
        ("risk_difference", "risk_difference", 0, 100, -math.log(2)),
    ],
)
def test_the_scale_of_a_measure(name, model_name, null, factor, shown):
    measure = MEASURES[name]
    assert (measure.model_name, measure.null, measure.factor) == (model_name, null, factor)
    assert measure.to_reader_scale(-math.log(2)) == pytest.approx(shown)
    assert measure.to_model_scale(shown) == pytest.approx(-math.log(2))


def test_a_models_quantity_leads_to_the_ratio_that_readers_see():
    assert BY_MODEL_NAME["log_hazard_ratio"] == MEASURES["hazard_ratio"] != MEASURES["log_hazard_ratio"]


def test_an_extreme_ratio_stays_finite_and_above_zero():
    assert [math.log(MEASURES["odds_ratio"].to_reader_scale(each)) for each in (-1e6, 1e6)] == pytest.approx(
        [-690, 690]
    )


def test_only_the_measures_of_survival_rise_as_the_effect_falls():
    opposed = {name for name, each in MEASURES.items() if each.orientation == -1}
    assert opposed == {name for name, each in MEASURES.items() if not each.shares_sign}
    assert opposed == {"survival_difference", "rmst_difference"}
