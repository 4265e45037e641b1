"""Time-to-event, ordinal, count, repeated and skewed outcomes, from plan to manuscript."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

import reporter
from reporter.commands.validate.reference_models import simulate
from tests.support import assert_agrees, assert_sound, continuous, plan, read_page

ROWS = simulate(160)[0]
SURVIVAL = 'type = "time_to_event"\nlabel = "death"\nunit = "days"\nstatus = { column = "status", event = 1 }'
COUNT = 'type = "count"\nlabel = "falls"\nexposure = "weeks"'
ORDINAL = 'type = "ordinal"\nlabel = "grade"\nlevels = [0, 1, 2, 3, 4, 5, 6]'
REPEATED = 'type = "repeated"\nfile = "data.csv"\nvisit = "week"\nprimary_visit = 2'


def rows(column, **changes):
    return ROWS.assign(y=ROWS[column]).assign(**changes)


@pytest.mark.parametrize("name", ["streptomycin", "progabide", "beat-the-blues", "cdisc-pilot"])
def test_a_real_trial_agrees_with_its_reference(shared_report, name):
    assert_agrees(shared_report(name).results, name)


def test_the_rates_that_a_prior_expects_are_drawn_on_a_log_scale(shared_report):
    assert "Overall rate (log scale)" in (shared_report("progabide").folder / "manuscript.html").read_text("utf-8")


def test_indomethacin_runs_as_written(shared_report):
    report = shared_report("indomethacin")
    assert report.results.subgroups
    assert "differed between subgroups" in report.text


def test_the_classical_hazard_ratio_is_that_of_cox_regression(write):
    data = rows("time", y=np.ceil(ROWS.time))
    theirs = sm.PHReg(data.y, data[["t"]], data.status, ties="efron").fit()
    ours = write(plan(SURVIVAL), data).results.classical[0]
    assert (np.log(ours.point), ours.se) == pytest.approx((theirs.params[0], theirs.bse[0]), rel=1e-3)


def test_every_censoring_code_of_a_transport_file_is_censoring(run, tmp_path):
    data = pd.DataFrame({"arm": ["placebo", "drug"] * 2 + ["drug"], "y": [5.0, 8, 9, 12, 20], "CNSR": [0, 0, 0, 1, 2]})
    pyreadstat.write_xport(data, tmp_path / "adtte.xpt")
    text = plan('type = "time_to_event"\nstatus = { column = "CNSR", event = 0 }').replace("data.csv", "adtte.xpt")
    report = run(text, (tmp_path / "adtte.xpt").read_bytes(), name="adtte.xpt")
    assert sum(arm.values["events"] for arm in report.results.outcomes[0].sets[0].observed) == 3


def test_empty_ordinal_levels_barely_move_the_odds_ratio(write):
    padded, bare = (
        write(plan(each), rows("level")) for each in (ORDINAL, ORDINAL.replace("0, ", "").replace(", 6", ""))
    )
    assert padded.estimate().median == pytest.approx(bare.estimate().median, rel=0.02)


@pytest.mark.parametrize(
    ("outcome", "data"),
    [(SURVIVAL, rows("time", status=0)), (COUNT, rows("count", y=0)), (ORDINAL, rows("level", y=2))],
    ids=["no deaths", "no falls", "one grade"],
)
def test_data_that_say_nothing_are_reported_as_such(write, outcome, data):
    report = write(plan(outcome), data)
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
    ("outcome", "column", "value", "words"),
    [
        (SURVIVAL, "time", -1, "negative time"),
        (COUNT, "count", -1, "not a count"),
        ('type = "continuous"\ndistribution = "lognormal"', "positive", 0, "log"),
    ],
)
def test_an_impossible_value_is_refused_with_its_row(refusal, outcome, column, value, words):
    message = refusal(plan(outcome), rows(column, y=ROWS[column].mask(ROWS.index == 5, value)))
    assert words in message
    assert " 7" in message


def test_a_repeated_visit_is_refused_with_its_rows(refusal, tmp_path):
    visits = pd.DataFrame({"id": [*np.repeat(ROWS.id, 2), 0], "week": [1, 2] * len(ROWS) + [2]})
    visits.assign(y=np.arange(len(visits)) % 7).to_csv(tmp_path / "visits.csv", index=False)
    message = refusal(plan(REPEATED.replace("data.csv", "../visits.csv"), data='id = "id"'), ROWS)
    assert "repeated" in message
    assert "322" in message


def test_an_arm_with_no_outcomes_is_refused(refusal):
    assert "drug" in refusal(plan(COUNT), rows("count", y=ROWS["count"].mask(ROWS.t == 1)))


@pytest.mark.parametrize(
    ("column", "remedy", "distribution"), [("positive", "log-normal", "lognormal"), ("heavy", "Student t", "student_t")]
)
def test_a_poor_fit_names_the_model_that_mends_it(write, column, remedy, distribution):
    data = simulate(600, seed=2)[0].assign(y=lambda d: d[column])
    poor = write(continuous(), data)
    assert poor.findings("poor_fit")
    assert remedy in poor.text
    assert not write(continuous(f'distribution = "{distribution}"'), data).findings("poor_fit")


def test_broken_assumptions_are_found(write):
    rng = np.random.default_rng(0)
    data = simulate(400)[0].assign(status=1)
    crossing = rng.weibull(np.where(data.t, 0.6, 2.5)) * 100
    spread = np.digitize(rng.logistic(size=400) * np.where(data.t, 3, 0.7), [-3, -1.5, -0.5, 0.5, 1.5, 3])
    assert write(plan(SURVIVAL), data.assign(y=crossing)).findings("poor_fit")
    assert write(plan(ORDINAL), data.assign(y=spread)).findings("poor_fit")
    assert write(plan(COUNT, 'distribution = "poisson"'), data.assign(y=data.overdispersed)).findings("poor_fit")
    assert not write(plan(COUNT), data.assign(y=data.overdispersed)).findings("poor_fit")


@pytest.mark.parametrize("outcome", [SURVIVAL, COUNT, ORDINAL, REPEATED + "\nexpected = { mean = 5, sd = 2 }"])
def test_the_priors_are_documented_before_there_are_data(outcome, tmp_path):
    (tmp_path / "plan.toml").write_text(plan(outcome, data='id = "id"'))
    reporter.priors(tmp_path / "plan.toml", out=tmp_path, formats="html")
    assert_sound(read_page(tmp_path / "priors.html"))
