"""A short part of the study of option pairs."""

import pytest

from reporter.plan.outcomes import SCHEMAS
from reporter.plan.outcomes.base import REGRESSION_KEYS
from tests.studies import awkward, options
from tests.studies.options import Design

pytestmark = pytest.mark.slow

ADJUSTED = [Design(outcome, ("adjust",) * (outcome != "risk ratio")) for outcome in awkward.OUTCOMES]
OTHERS = [
    Design("time to event"),
    Design("time to event", ("sites",)),
    Design("odds ratio", ("adjust", "subgroups")),
    Design("normal", ("randomized clusters", "three arms")),
]
BORROWING = [
    Design("odds ratio", ("adjust", "power prior")),
    Design("odds ratio", ("sites", "power prior")),
    Design("Student t", ("power prior",)),
]


def test_every_model_and_option_is_in_the_study():
    regressions = {name for name, kind in SCHEMAS.items() if "adjust" in kind.options}
    assert {each["type"] for each in awkward.OUTCOMES.values()} == regressions
    assert {key for each in awkward.OPTIONS.values() for key in each} >= REGRESSION_KEYS


@pytest.mark.parametrize("design", ADJUSTED + OTHERS, ids=str)
def test_the_estimate_is_near_the_established_tools(design):
    assert options.gap_from_tool(design) < options.TOOL_LIMIT


@pytest.mark.parametrize("design", [*BORROWING, *OTHERS[::2]], ids=str)
def test_copied_arms_give_no_effect(design):
    assert options.copied_effect(design) < design.copied_limit


@pytest.mark.parametrize("design", [Design("normal", ("adjust", "power prior")), Design("time to event")], ids=str)
def test_null_trials_are_seldom_positive(design):
    assert min(options.chance_of(*each) for each in options.false_positives(design, 60).values()) > 0.01
