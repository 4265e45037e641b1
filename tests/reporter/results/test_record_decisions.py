"""How a decided field is filled, and the rule of each that a record decides from a few of its own values."""

import json
from datetime import date
from types import SimpleNamespace as Fields

import pytest
from pydantic import ValidationError

from reporter.results.analysis import StudyResults
from reporter.results.appendix import Departure
from reporter.results.computation import PriorCheckRecord
from reporter.results.estimates import Estimate
from reporter.results.evidence import DiagnosticTestRecord, Evidence
from reporter.results.monitoring import Conduct, Edition, OpenResults, Totals
from reporter.results.outcomes import OutcomeRecord, Threshold
from reporter.results.simulation import SimulationResults

DAY = date(2024, 4, 1)
DIED = Fields(reasons=[Fields(label="Moved", total=9), Fields(label="DIED", total=2)])
FITS = [Fields(iterations=1000, burn_in=100), Fields(iterations=4000, burn_in=500)]
HYPOTHESES = [Fields(key=key, posterior=p) for key, p in zip("abc", (0.2, 0.5, 0.3), strict=True)]
SEARCHED = {
    "scenarios": [Fields(name="null", kind="type_i_error"), Fields(name="hoped", kind="power")],
    "size": Fields(value=80, p_success={"null": (0.03, 0), "hoped": (0.8, 0)}),
}


def totals(enrolled, events, deaths):
    unused = {"cutoff": DAY, "participants_with_adverse_event": None, "serious_events": None}
    return Totals(enrolled=enrolled, adverse_events=events, deaths=deaths, **unused)


@pytest.mark.parametrize(
    ("record", "field", "values", "expected"),
    [
        (Estimate, "direction", {"measure": "odds_ratio", "point": 0.996, "decimals": 2}, None),
        (Estimate, "direction", {"measure": "odds_ratio", "point": 0.994, "decimals": 2}, "lower"),
        (Estimate, "direction", {"measure": "risk_difference", "point": 0.001, "decimals": 1}, "higher"),
        (Estimate, "direction", {"measure": "mean_difference", "point": -0.04, "decimals": 1}, None),
        (Estimate, "bf_favors", {"log10_bf10": -0.0002}, "neither"),
        (Estimate, "bf_favors", {"log10_bf10": -0.0003}, "no_difference"),
        (Estimate, "bf_favors", {"log10_bf10": 0.0003}, "difference"),
        (Estimate, "bf_favors", {"log10_bf10": None}, None),
        (Evidence, "favors", {"benefit_vs_harm": Fields(log10=0.1)}, "benefit"),
        (Evidence, "favors", {"benefit_vs_harm": Fields(log10=-0.1)}, "harm"),
        (Evidence, "most_probable", {"hypotheses": HYPOTHESES}, "b"),
        (DiagnosticTestRecord, "positive_is_mostly", {"values": {"after_positive": 0.51}}, "right"),
        (DiagnosticTestRecord, "positive_is_mostly", {"values": {"after_positive": 0.5}}, None),
        (DiagnosticTestRecord, "positive_is_mostly", {"values": {"after_positive": 0.49}}, "wrong"),
        (PriorCheckRecord, "clipped", {"outside": 0.02}, False),
        (PriorCheckRecord, "clipped", {"outside": 0.021}, True),
        (PriorCheckRecord, "off_scale", {"outside": 0.2}, False),
        (PriorCheckRecord, "off_scale", {"outside": 0.21}, True),
        (Departure, "holds", {"p": 0.96, "threshold": 0.95}, True),
        (Departure, "holds", {"p": 0.95, "threshold": 0.95}, False),
        (Threshold, "better", {"benefit": 0.8, "harm": 1.25}, "lower"),
        (Threshold, "better", {"benefit": 3, "harm": -3}, "higher"),
        (OutcomeRecord, "adjustment_leaves_out", {"sets": [Fields(n=50), Fields(n=49)]}, True),
        (OutcomeRecord, "adjustment_leaves_out", {"sets": [Fields(n=None)]}, False),
        (StudyResults, "extended_fits", {"settings": Fields(iterations=1000), "fits": FITS}, 1),
        (StudyResults, "extended_fits", {"settings": Fields(iterations=None), "fits": FITS}, 0),
        (StudyResults, "extended_burn_in", {"settings": Fields(burn_in=0), "fits": FITS}, True),
        (StudyResults, "extended_burn_in", {"settings": Fields(burn_in=500), "fits": FITS}, False),
        (SimulationResults, "size_exceeds_error_rate", SEARCHED | {"threshold": Fields(target=0.025)}, True),
        (SimulationResults, "size_exceeds_error_rate", SEARCHED | {"threshold": Fields(target=0.05)}, False),
        (SimulationResults, "size_exceeds_error_rate", SEARCHED | {"threshold": None}, False),
        (Conduct, "past_target_date", {"enrollment": Fields(by=DAY), "cutoff": DAY}, False),
        (Conduct, "past_target_date", {"enrollment": Fields(by=DAY), "cutoff": date(2024, 4, 2)}, True),
        (Conduct, "deaths_as_reason", {"status": DIED, "deaths": None}, [2]),
        (Conduct, "deaths_as_reason", {"status": DIED, "deaths": 2}, []),
        (OpenResults, "totals_changed", {"monitoring": totals(9, 4, 0), "edition": Edition()}, {}),
        (
            OpenResults,
            "totals_changed",
            {"monitoring": totals(9, 4, 0), "edition": Edition(previous=totals(7, 4, None))},
            {"enrolled": True, "adverse_events": False},
        ),
    ],
)
def test_known_answers(record, field, values, expected):
    assert record.model_fields[field].default_factory(values) == expected


def test_a_decision_is_made_where_it_is_absent_and_kept_where_it_is_stored():
    made = Threshold(measure="mean_difference", benefit=-3, harm=3)
    assert json.loads(made.to_json())["better"] == "lower"
    assert Threshold.model_validate_json(json.dumps(made.facts())) == made
    assert Threshold.model_validate_json(made.to_json().replace("lower", "higher")).better == "higher"


@pytest.mark.parametrize("damaged", ['{"measure": "mean"}', '{"measure": "mean", "benefit": "x", "harm": 1}'])
def test_a_damaged_record_is_refused_as_invalid(damaged):
    with pytest.raises(ValidationError):
        Threshold.model_validate_json(damaged)
