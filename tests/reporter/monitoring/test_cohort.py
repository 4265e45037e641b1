"""What is known at a cut-off."""

import json
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import reporter
from reporter.commands.demo.simulated_trial import PLAN
from tests.monitored import EVENTS, Trial
from tests.support import shared


@pytest.fixture
def cdisc(tmp_path):
    """The CDISC pilot, as CSV files that a test can edit."""
    text = shared("plans", "cdisc-pilot.toml").read_text()
    (tmp_path / PLAN).write_text(text.replace("../data/cdisc-pilot/", "").replace(".xpt", ".csv"))
    for name in ("adsl", "adae", "adtte", "adqscibc"):
        rows = pyreadstat.read_xport(shared("data", "cdisc-pilot", f"{name}.xpt"), encoding="latin1")[0]
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    return Trial(tmp_path)


def test_deleting_what_follows_the_cutoff_changes_no_estimate(cdisc):
    cutoff = "2013-06-28"
    before = cdisc.report(cutoff)
    shutil.rmtree(cdisc.out)
    cdisc.edit(lambda d: d[cutoff >= d.TRTSDT], "adsl.csv")
    cdisc.edit(lambda d: d.assign(**{c: d[c].mask(cutoff < d.RFENDT, "") for c in ("RFENDT", "DCREASCD")}), "adsl.csv")
    enrolled = cdisc.rows("adsl.csv").USUBJID
    cdisc.edit(lambda d: d[(cutoff >= d.ASTDT) & d.USUBJID.isin(enrolled)], "adae.csv")
    cdisc.edit(lambda d: d[cutoff >= d.ADT], "adqscibc.csv")

    def censored(d):
        d = d[d.USUBJID.isin(enrolled)]
        later = (pd.to_datetime(d.ADT) - pd.Timestamp(cutoff)).dt.days.clip(lower=0)
        return d.assign(
            AVAL=d.AVAL.astype(float) - later, CNSR=d.CNSR.mask(later > 0, "1"), ADT=d.ADT.clip(upper=cutoff)
        )

    cdisc.edit(censored, "adtte.csv")
    after = cdisc.report(cutoff)
    assert before["estimates"]
    assert [after[key] for key in ("estimates", "readings", "looks")] == [
        before[key] for key in ("estimates", "readings", "looks")
    ]


def test_an_event_never_vanishes_for_lack_of_a_date(demo):
    person = demo.rows().id[0]
    extra = pd.DataFrame(
        {"id": person, "term": ["Rash", "", "Fall", "Gout"], "onset": ["", "2024-02", "UN-FEB-2024", "2024-03"]}
    )
    before = demo.report("2024-02-01", "open")["monitoring"]["adverse_events"]
    demo.edit(lambda d: pd.concat([d, extra, extra[:1].assign(id="nobody")]), EVENTS)
    after = demo.report("2024-02-01", "open-revision-1")["monitoring"]
    assert after["adverse_events"] == before + 3
    assert ["event_undated", "", 3] in after["quality"]
    assert "A further 1 event could not be matched" in demo.text("2024-02-01", "closed-revision-1")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("2024-03", "03-01"),
        ("UNMAR2024", "03-01"),
        ("--/03/2024", "03-01"),
        ("2024---03", "01-01"),
        ("03-UNK-2024", "01-01"),
        ("UNUNK2024", "01-01"),
    ],
)
def test_a_partial_date_counts_from_its_earliest_day(demo, text, first):
    demo.edit(lambda d: d[:1].assign(id="SIM-001", onset=text), EVENTS)
    demo.report("2024-03-01")
    records = json.loads((demo.out / "2024-03-01/closed/records.json").read_text())
    assert records["participants"]["SIM-001"]["events"][0]["onset"] == f"2024-{first}"


def test_an_event_that_has_not_yet_happened_is_no_error(demo):
    demo.replan('event = "yes"\nlabel', 'event = "rescued"\nlabel')
    demo.edit(lambda d: d.assign(rescue="coping"))
    assert [arm["values"]["events"] for arm in demo.report("2024-09-06")["outcomes"][1]["observed"]] == [0, 0]


def test_dated_events_wait_for_the_non_events_beside_them(demo):
    before = demo.report("2024-09-06")["outcomes"][1]
    demo.edit(lambda d: d.assign(rescued=d.enrolled.where(d.rescue == "yes", "")))
    demo.replan("[outcomes.rescue.estimand]", 'date = "rescued"\n[outcomes.rescue.estimand]')
    assert demo.report("2024-09-06", "closed-revision-1")["outcomes"][1] == before
    demo.replan("due = 84\n\ndate", "date")
    with pytest.raises(reporter.InputError, match="Most non-events have no date"):
        demo.report("2024-09-06")


def test_every_spelling_of_yes_marks_an_event_serious(demo):
    demo.edit(lambda d: d[:4].assign(serious=["yes", "Y", "Yes.", "no"]), EVENTS)
    assert demo.report("2025-06-01", "open", open_only=True)["monitoring"]["serious_events"] == 3


def closed_outcome(results, key):
    return [
        (each["n"], each["values"].get("events"))
        for o in results["outcomes"]
        if o["key"] == key
        for each in o["observed"]
    ]


def test_one_dated_non_event_does_not_bring_the_events_forward(demo):
    expected = closed_outcome(demo.report("2024-05-24"), "rescue")
    shutil.rmtree(demo.out)
    last = (rows := demo.rows()).index[rows.rescue == "no"][-1]
    demo.edit(lambda rows: rows.assign(day=rows.enrolled.where((rows.rescue == "yes") | (rows.index == last), "")))
    demo.replan('column = "rescue"', 'column = "rescue"\ndate = "day"')
    assert closed_outcome(demo.report("2024-05-24"), "rescue") == expected


@pytest.mark.parametrize(
    ("column", "value"), [("serious", "1"), ("serious", "Serious"), ("severity", "life-threatening")]
)
def test_an_events_unknown_mark_is_not_taken_for_a_mild_one(demo, column, value):
    demo.edit(lambda rows: rows.assign(**{column: rows[column].mask(rows.index == 3, value)}), EVENTS)
    with pytest.raises(reporter.InputError, match=f'row 5, column {column}: "{value}" is n'):
        demo.report("2024-09-06")


def test_a_filter_that_matches_no_event_does_not_mean_that_there_was_none(demo):
    demo.replan("serious = {", 'where = { severity = "mild", serious = "yes" }\nserious = {')
    with pytest.raises(reporter.InputError, match=r"adverse_events\.where: no row"):
        reporter.check(demo.plan)


def test_a_partial_enrollment_date_stops_no_command_and_is_not_made_exact(demo):
    demo.edit(lambda rows: rows.assign(enrolled=rows.enrolled.mask(rows.index == 0, "2024-01")))
    assert reporter.analyze(demo.plan, out=demo.out).flow.enrolled is None


def test_events_that_are_dated_sooner_than_non_events_wait_for_them(demo):
    expected = closed_outcome(demo.report("2024-05-24"), "rescue")
    shutil.rmtree(demo.out)
    waits = pd.to_timedelta(np.where(demo.rows().rescue == "yes", 20, 84), "D")
    demo.edit(lambda rows: rows.assign(day=pd.to_datetime(rows.enrolled) + waits))
    demo.replan('column = "rescue"', 'column = "rescue"\ndate = "day"')
    assert closed_outcome(demo.report("2024-05-24"), "rescue") == expected


def test_a_death_under_another_word_is_not_taken_for_none(demo):
    demo.edit(lambda rows: rows.assign(fate=np.where(rows.index == 3, "Death", "Recovered")), EVENTS)
    demo.replan("serious = {", 'fatal = { column = "fate", event = "Fatal" }\nserious = {')
    with pytest.raises(reporter.InputError, match='"Fatal" does not occur'):
        demo.report("2024-09-06")


@pytest.mark.parametrize(("mark", "other"), [("Serious", "Non-serious"), ("2", "1"), ("yes", "unknown")])
def test_reports_come_before_the_first_serious_event(demo, mark, other):
    demo.edit(lambda rows: rows.assign(serious=other), EVENTS)
    demo.replan('"serious", event = "yes"', f'"serious", event = "{mark}"')
    assert demo.report("2024-09-06", "open", open_only=True)["monitoring"]["serious_events"] == 0
