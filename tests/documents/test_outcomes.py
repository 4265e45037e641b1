"""Time-to-event, ordinal, count, repeated and skewed outcomes, from plan to manuscript."""

import numpy as np
import pytest

import reporter
from reporter.commands.validate.reference_models import simulate
from tests.outcomes import COUNT, ORDINAL, REPEATED, ROWS, SURVIVAL, rows
from tests.support import WEAK, assert_agrees, assert_sound, continuous, plan, read_page


@pytest.mark.parametrize("name", ["veteran", "laryngoscope"])
def test_hazards_that_are_not_proportional(shared_report, name):
    assert_agrees(shared_report(name).results, name)


@pytest.mark.parametrize("name", ["streptomycin", "progabide", "beat-the-blues", "cdisc-pilot"])
def test_a_real_trial_agrees_with_its_reference(shared_report, name):
    assert_agrees(shared_report(name).results, name)


def test_the_rates_that_a_prior_expects_are_drawn_on_a_log_scale(shared_report):
    assert "Overall rate (log scale)" in (shared_report("progabide").folder / "manuscript.html").read_text("utf-8")


def test_indomethacin_runs_as_written(shared_report):
    report = shared_report("indomethacin")
    assert report.results.subgroups
    assert "differed between subgroups" in report.text


@pytest.mark.parametrize(
    ("outcome", "data"),
    [(SURVIVAL, rows("time", status=0)), (COUNT, rows("count", y=0)), (ORDINAL, rows("level", y=2))],
    ids=["no deaths", "no falls", "one grade"],
)
@pytest.mark.slow
def test_data_that_say_nothing_are_reported_as_such(write, outcome, data):
    report = write(plan(outcome, WEAK), data)
    assert report.findings("little_information")
    assert report.results.conclusions[0].verdict == "uncertain"


@pytest.mark.parametrize(
    ("outcome", "data"),
    [
        (SURVIVAL, rows("time", status=ROWS.status * (1 - ROWS.t))),
        (COUNT, rows("count", y=ROWS["count"] * (1 - ROWS.t))),
    ],
    ids=["deaths", "falls"],
)
def test_an_arm_with_no_events_has_no_classical_estimate(write, outcome, data):
    report = write(plan(outcome), data)
    assert report.findings("separation")
    assert report.estimate().p_benefit > 0.999


@pytest.mark.parametrize(
    ("column", "remedy", "distribution"), [("positive", "log-normal", "lognormal"), ("heavy", "Student t", "student_t")]
)
def test_a_poor_fit_names_the_model_that_mends_it(word, column, remedy, distribution):
    data = simulate(600, seed=2)[0].assign(y=lambda d: d[column])
    poor = word(continuous(WEAK), data)
    assert poor.findings("poor_fit")
    assert remedy in poor.text
    assert not word(continuous(f'{WEAK}distribution = "{distribution}"'), data).findings("poor_fit")


def test_broken_assumptions_are_found(word):
    rng = np.random.default_rng(0)
    data = simulate(400)[0].assign(status=1)
    crossing = rng.weibull(np.where(data.t, 0.6, 2.5)) * 100
    spread = np.digitize(rng.logistic(size=400) * np.where(data.t, 3, 0.7), [-3, -1.5, -0.5, 0.5, 1.5, 3])
    assert word(plan(SURVIVAL, WEAK), data.assign(y=crossing)).findings("poor_fit")
    assert word(plan(ORDINAL, WEAK), data.assign(y=spread)).findings("poor_fit")
    assert word(plan(COUNT, WEAK + 'distribution = "poisson"'), data.assign(y=data.overdispersed)).findings("poor_fit")
    assert not word(plan(COUNT, WEAK), data.assign(y=data.overdispersed)).findings("poor_fit")


@pytest.mark.parametrize("outcome", [SURVIVAL, COUNT, ORDINAL, REPEATED + "\nexpected = { mean = 5, sd = 2 }"])
def test_the_priors_are_documented_before_there_are_data(outcome, tmp_path):
    (tmp_path / "plan.toml").write_text(plan(outcome, data='id = "id"'))
    reporter.priors(tmp_path / "plan.toml", out=tmp_path, formats="html")
    assert_sound(read_page(tmp_path / "priors.html"))
