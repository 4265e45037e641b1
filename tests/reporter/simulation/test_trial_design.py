"""A design is simulated as the plan writes it, or refused."""

import pytest

import reporter
from tests.designs import design, simulate


def test_outcomes_still_awaited_count_toward_the_size_of_a_stopped_trial(tmp_path):
    text = design("mean", more="enrolled_per_month = 15\npower_curves = false").replace(
        "[outcomes.y]", "[outcomes.y]\ndue = 61"
    )
    assert simulate(tmp_path, text.replace("[40]", '[40]\nlooks_by = "outcomes"')).scenarios[0].enrolled == [70, 80]
    by_enrolled, at_once = simulate(tmp_path, text).scenarios[1], simulate(tmp_path, design("mean")).scenarios[1]
    assert by_enrolled.enrolled == at_once.enrolled == [40, 80]
    assert by_enrolled.expected_n > at_once.expected_n + 5


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("continuous", 'treatment = "drug"', 'treatment = ["low", "high"]', "arms.treatment: lists several arms"),
        ("continuous", "sd = 8, effect", "effect", "scenarios.null.sd: is missing"),
        ("continuous", "[40]", "[4]", "monitoring.looks: must come before"),
        ("continuous", "[40]", "[2024-01-01]", "are dates"),
        ("continuous", "[outcomes.y]", "[outcomes.y]\ndue = 30", "enrolled_per_month: is missing"),
        ("continuous", "[outcomes.y]", '[outcomes.y]\ncluster = "site"', "outcomes.y: cannot be simulated"),
        ("odds ratio", "control = 0.4, effect", "control = 40, effect", "control: must lie between 0.001 and 0.999"),
        ("odds ratio", "effect = 1", "effect = 0", "scenarios.null: "),
        ("risk ratio", "effect = 0.5", "effect = 2.1", "hoped: has an effect that is impossible"),
        ("Poisson", "effect = 1,", "design_prior = { mean = 2000, sd = 1 },", "null: has an effect that is impossible"),
        ("continuous", "participants = 80", "participants = 80, ratio = [1, 2, 3]", "ratio: needs one number for each"),
        (
            "continuous",
            "probability = 0.975",
            'probability = 0.9, aim = "equivalence", margin = 3',
            "stops for any benefit",
        ),
        ("ordinal", "0.4, 0.1], effect = 1", "0.4], effect = 1", "takes 4 shares"),
        ("time to event", "follow_up = 6", "", "follow_up: is missing"),
        ("mean", "treatment = 50", 'design_prior = "q"', "design_prior: is not a prior"),
        ("mean", "treatment = 50, sd = 8 }", "treatment = 40, sd = 8 }\nfind.power = 0.8", "find.scenario: must name"),
    ],
)
def test_what_would_not_be_simulated_as_written_is_refused(tmp_path, name, old, new, message):
    with pytest.raises(reporter.InputError, match=message):
        simulate(tmp_path, design(name).replace(old, new))


def test_a_margin_beyond_every_possible_risk_has_no_curve(tmp_path):
    success = 'probability = 0.9, aim = "non_inferiority", margin = { risk_difference = 0.7 }'
    assert simulate(tmp_path, design("odds ratio", rules="", success=success)).curves == []


def test_a_design_prior_is_autoscaled_as_a_prior_is(tmp_path):
    scaled = "{ mean = 0, sd = 0.25, autoscale = true }"
    more = "\n".join(
        f"scenarios.{name} = {{ control = 50, sd = 8, design_prior = {prior} }}"
        for name, prior in (("named", '"p"'), ("stated", scaled))
    )
    named, stated, *_ = simulate(
        tmp_path, design("continuous", 100, more=more).replace("{ mean = -1, sd = 4 }", scaled)
    ).scenarios
    assert named.design_prior.values == pytest.approx(stated.design_prior.values) == {"mean": 0, "sd": 4}
