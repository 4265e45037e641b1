"""The region that each aim, direction and margin claims, on the model's scale."""

from math import inf, log

import numpy as np
import pytest

from reporter.base.measures import MEASURES
from reporter.plan.claims import Claim
from reporter.plan.outcomes import SCHEMAS

SURVIVAL = {"type": "time_to_event", "status": {"column": "died", "event": 1}, "at": 12}
BINARY = {"type": "binary", "event": 1}


def outcome(better="lower", **keys):
    keys = {"type": "continuous", "column": "y", "better": better} | keys
    return SCHEMAS[keys["type"]].model_validate(keys)


def test_a_claim_is_met_only_above_its_threshold():
    claim = Claim("benefit", MEASURES["mean_difference"], (-inf, 0))
    assert claim.is_met(np.array([0.949, 0.95, 0.951])).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("better", "success", "region"),
    [
        ("lower", {}, (-inf, 0)),
        ("higher", {}, (0, inf)),
        ("lower", {"aim": "superiority", "margin": 3}, (-inf, -3)),
        ("higher", {"aim": "superiority", "margin": 3}, (3, inf)),
        ("lower", {"aim": "non_inferiority", "margin": 3}, (-inf, 3)),
        ("higher", {"aim": "non_inferiority", "margin": 3}, (-3, inf)),
        ("lower", {"aim": "equivalence", "margin": 3}, (-3, 3)),
        ("higher", {"aim": "equivalence", "margin": 3}, (-3, 3)),
    ],
)
def test_the_criterion_of_each_aim(better, success, region):
    criterion = outcome(better, success={"probability": 0.9} | success).criterion
    assert criterion == Claim("criterion", MEASURES["mean_difference"], region, 0.9, has_margin=bool(success))


@pytest.mark.parametrize(
    ("keys", "margin", "region"),
    [
        (BINARY, {"odds_ratio": 1.25}, (-inf, log(1.25))),
        (BINARY, {"odds_ratio": 0.8}, (-inf, log(1.25))),  # a ratio and its reciprocal are one distance
        (BINARY, {"risk_difference": 0.1}, (-inf, 0.1)),
        (SURVIVAL, {"hazard_ratio": 1.3}, (-inf, log(1.3))),
        (SURVIVAL, {"survival_difference": 0.1}, (-0.1, inf)),  # survival rises as the hazard falls
    ],
)
def test_a_margin_of_non_inferiority_is_on_its_own_measure(keys, margin, region):
    criterion = outcome(**keys, success={"probability": 0.9, "aim": "non_inferiority", "margin": margin}).criterion
    assert ([criterion.measure.name], criterion.region) == (list(margin), pytest.approx(region))


def test_a_single_group_is_judged_against_its_benchmark():
    single = outcome("higher", type="proportion", event=1, benchmark=0.3, success={"probability": 0.9})
    assert (single.criterion.region, single.claim("harm").region) == ((0.3, inf), (-inf, 0.3))


def test_an_important_benefit_and_harm_mirror_each_other_and_are_no_criterion():
    plain = outcome(important=2)
    regions = [plain.claim(side, plain.margin(plain.important)).region for side in ("benefit", "harm")]
    assert (regions, plain.criterion) == ([(-inf, -2), (2, inf)], None)
