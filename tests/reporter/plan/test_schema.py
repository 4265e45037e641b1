"""A faulty plan is refused with the place and the mend."""

import pytest

from tests.support import binary, continuous, measurements

ROWS = measurements(20)


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (continuous("importent = 3"), ["outcomes.y.importent", 'Did you mean "important"']),
        (continuous(study='desing = "cohort"'), ["study.desing", 'Did you mean "design"']),
        (continuous("priors.a.effect = { mean = 0, variance = -1 }"), ["priors.a.effect.variance", "greater than 0"]),
        (
            continuous("priors.a.effect = { mean = 0, sd = 1, variance = 1 }"),
            ["priors.a.effect", "mean, sd; or mean, variance"],
        ),
        (continuous("priors.a.effect = [0, 1]"), ["priors.a.effect", "must be a table"]),
        (continuous("priors.a.residual_sd = { mean = 0, sd = 1 }"), ["priors.a.residual_sd", "half_normal"]),
        (continuous("priors.a.effect = { mean = nan, sd = 1 }"), ["effect.mean", "finite"]),
        (continuous("success = { prior = 'week', probability = 0.9 }"), ["success.prior", '"weak"']),
        (continuous(better="less"), ["outcomes.y.better", '"lower" or "higher"']),
        (continuous().replace('better = "lower"', ""), ["outcomes.y.better", "is missing"]),
        (continuous().replace("continuous", "continous"), ["outcomes.y.type", '"continuous"']),
        (continuous("[report]\nlevel = 95"), ["report.level", "0.999"]),
        (continuous("label = “pain”"), ["not valid TOML", "curly"]),
        (binary("important = 0.05"), ["outcomes.y.important", "risk_difference"]),
        (binary("important = { risk_difference = 5 }"), ["write 0.05"]),
        (
            binary("priors.a.residual_sd = { dist = 'exponential', mean = 1 }"),
            ["no prior on this outcome's residual sd"],
        ),
        (continuous('adjust = ["agee"]'), ["outcomes.y.adjust", 'no column "agee"', 'Did you mean "age"']),
        (continuous('adjust = ["y"]'), ["the outcome itself"]),
        (continuous(arms='control = "plasebo"'), ["arms.control", 'Did you mean "placebo"']),
        (continuous(data='where = { sex = "X" }'), ["data.where.sex", "does not occur"]),
        (continuous().replace("data.csv", "date.csv"), ["does not exist", 'Did you mean "data.csv"']),
        ("", ["is empty"]),
        (continuous('adjust = ["age"]\ncandidates = ["age"]'), ['outcomes.y.candidates: must be "all", or lists']),
        (continuous("[monitoring]\nlooks = [0]"), ["monitoring.looks.0: must be a number from 1, or a date"]),
        (continuous('distribution = "lognormal"\nexpected = { sd = 1 }'), ["expected.mean", "above 0"]),
        (
            continuous('adjust = ["age", "id"]\n[variables]\nage.label = "score"\nid.label = "score"'),
            ["age and id have the same label"],
        ),
    ],
)
def test_a_faulty_plan(refusal, plan, words):
    message = refusal(plan, ROWS)
    assert [word for word in words if word not in message] == [], message


def test_all_faults_of_a_plan_are_listed_at_once(refusal):
    message = refusal(continuous("importent = 3\npriors.a.effect = { mean = 0, sd = 0 }", study="seed = 1.5"), ROWS)
    assert {line.split(":")[0] for line in message.splitlines()} == {
        "study.seed",
        "outcomes.y.importent",
        "outcomes.y.priors.a.effect.sd",
    }
