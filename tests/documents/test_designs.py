"""Several arms, clusters, subgroups, missing data and historical controls, from plan to manuscript."""

import numpy as np
import pandas as pd
import pytest

from reporter.commands.validate.reference_models import simulate
from tests.support import WEAK, assert_inside_margins, binary, continuous, measurements, pdf_text, plan, two_by_two


@pytest.mark.slow
def test_six_arms_with_long_labels_stay_inside_the_margins(run):
    names = [f"arm {k} given as a slow intravenous infusion twice every week" + "ly" for k in range(6)]
    data = measurements(180).assign(arm=names * 30)
    report = run(continuous(arms=f'control = "{names[0]}"'), data, ("html", "pdf"))
    assert [c.arm for c in report.results.conclusions] == names[1:]
    assert_inside_margins(report.folder / "manuscript.pdf")
    text = pdf_text(report.folder / "manuscript.pdf").replace(" ", "")
    assert all(cell.replace(" ", "") in text for row in report.table("main")[1:] for cell in row[1:] if "(" in cell)


def test_a_subgroup_with_one_arm_rests_on_the_others(write):
    data = simulate(200)[0].assign(y=lambda d: d.event)
    data = data[(data.region != "A") | (data.t == 0)]
    report = write(binary('subgroups = ["region"]'), data)
    assert [g.comparable for g in report.results.subgroups[0].groups] == [False, True, True, True]
    assert "had too few data for a comparison of its own" in report.text


@pytest.mark.parametrize(
    "prior",
    [
        "intercept = { between = [0.24, 0.37], probability = 0.95 }",
        'borrow = { method = "power", weight = 0.5, studies = [{ events = 120, total = 400 }] }',
    ],
)
def test_a_prior_on_the_intercept_invents_no_subgroup_effect(word, prior):
    data = pd.concat([two_by_two((events, 100), (events, 100)).assign(risk=f"r{events}") for events in (10, 50)])
    report = word(binary(f'subgroups = ["risk"]\npriors.p.{prior}'), data)
    within = [each.median for each in report.results.estimates if each.subgroup and each.measure == "odds_ratio"]
    assert within == pytest.approx([1, 1], abs=0.01)
    assert "with the default prior on its intercept" in report.text


def test_a_skeptical_prior_does_not_turn_early_benefit_into_late_harm(word, tmp_path):
    """The arms' means are equal at the primary visit."""
    rng, data = np.random.default_rng(0), measurements(100)
    noise = np.repeat(rng.normal(0, 9, (50, 1)) + rng.normal(0, 4, (50, 3)), 2, axis=0)
    y = noise - np.outer(data.arm == "drug", [8, 6, 0])
    visits = pd.DataFrame({"id": np.repeat(data.id, 3), "visit": ["Week-4", "Week-8", "Week-12"] * 100, "y": y.ravel()})
    visits.to_csv(tmp_path / "visits.csv", index=False)
    keys = 'type = "repeated"\nfile = "../visits.csv"\nvisit = "visit"\nprimary_visit = "Week-12"'
    report = word(plan(keys, data='id = "id"'), data)
    assert report.results.outcomes[0].visits == ["Week-4", "Week-8", "Week-12"]
    at_last = [each.p_benefit for each in report.results.estimates if each.visit == "Week-12"]
    assert at_last == pytest.approx([0.5, 0.5], abs=0.02)
    assert "At the other visits the mean difference had a wide default prior" in report.text


def test_a_prior_that_moves_an_arm_through_the_shared_control_is_named(word):
    noise = np.repeat(np.random.default_rng(0).normal(50, 10, 40), 3)
    data = pd.DataFrame({"arm": ["placebo", "low", "high"] * 40, "y": noise - [0, 0, 18] * 40})
    report = word(continuous("priors.p.effect = { mean = 0, sd = 2 }"), data)
    assert "low" in [each.arm for each in report.findings("shared_control")]
    assert "The result for low was moved by the prior on the other comparisons" in report.text
    assert not word(continuous("priors.p.effect = { mean = 0, sd = 20 }"), data).findings("shared_control")


IMPUTE = 'missing = { method = "impute", imputations = 5 }\n'
MEASURED = measurements(90).assign(site=lambda d: d.id % 10, y=lambda d: d.y.mask(d.id % 10 == d.id // 10))
COUNTED = two_by_two((15, 50), (8, 50)).assign(y=lambda d: d.y.mask(d.index % 7 == 0))
HISTORY = "studies = [{ events = 23, total = 107 }, { events = 12, total = 44 }, { events = 19, total = 51 }]"
MARGIN = 'success = { probability = 0.975, aim = "non_inferiority", margin = { risk_difference = 0.1 } }\n'
DESIGNS = {
    "meta-analytic prior in conflict": (
        binary(f'priors.p.borrow = {{ method = "meta_analytic", {HISTORY} }}'),
        two_by_two((55, 60), (10, 60)),
    ),
    "imputed covariate and outcome, three arms": (
        continuous(f'{WEAK}{IMPUTE}adjust = ["age"]'),
        MEASURED.assign(arm=["placebo", "low", "high"] * 30, age=lambda d: d.age.mask(d.id == 50)),
    ),
    "imputed, equivalence, two priors": (
        continuous(IMPUTE + 'success = { probability = 0.975, aim = "equivalence", margin = 12 }'),
        MEASURED,
    ),
    "imputed, clusters": (continuous(f'{WEAK}{IMPUTE}cluster = "site"'), MEASURED),
    "imputed, power prior": (
        binary(f'{IMPUTE}priors.p.borrow = {{ method = "power", weight = 0.5, {HISTORY} }}'),
        COUNTED,
    ),
    "imputed, margin on another measure": (binary(f'{WEAK}{IMPUTE}{MARGIN}measure = "risk_ratio"'), COUNTED),
}


@pytest.mark.usefixtures("largest_shift")
@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_each_design_gives_a_sound_manuscript(write, name):
    """Their numbers are tested in `tests/reporter/estimation`."""
    report = write(*DESIGNS[name])
    assert ("Tipping-point analysis of missing data" in report.text) == name.startswith("imputed")
