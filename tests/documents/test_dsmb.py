"""Monitoring reports: the cut-off, blinding, guidelines and history."""

import json
import logging
import shutil
import signal
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import reporter
from reporter.commands.demo.simulated_trial import PLAN, demo_files
from tests.support import ROOT, assert_inside_margins, assert_sound, pdf_text, read_page, shared, text_of

PEOPLE, EVENTS = "simulated-trial.csv", "simulated-events.csv"


class Trial:
    """A folder with a plan and its data, to be edited between reports."""

    def __init__(self, folder, plan=PLAN):
        self.folder, self.plan, self.out = folder, folder / plan, folder / "out"

    def rows(self, name=PEOPLE):
        return pd.read_csv(self.folder / name, dtype=str, keep_default_na=False)

    def edit(self, change, name=PEOPLE):
        change(self.rows(name)).to_csv(self.folder / name, index=False)

    def replan(self, old, new):
        assert old in self.plan.read_text()
        self.plan.write_text(self.plan.read_text().replace(old, new))

    def report(self, cutoff, session="closed", formats=(), **options):
        reporter.dsmb(self.plan, cutoff, out=self.out, formats=formats, **options)
        return json.loads((self.out / cutoff / session / "results.json").read_text())

    def text(self, cutoff, session="closed", page_one=False):
        self.report(cutoff, session, "html")
        page = read_page(self.out / cutoff / session / "report.html")
        assert_sound(page)
        return text_of(page.find(".//section") if page_one else page.body)

    def files(self, pattern="2*/**/*"):
        return {str(p.relative_to(self.out)): p.read_bytes() for p in self.out.glob(pattern) if p.is_file()}


@pytest.fixture
def demo(tmp_path):
    for name, content in demo_files().items():
        (tmp_path / name).write_bytes(content)
    return Trial(tmp_path)


@pytest.fixture
def cdisc(tmp_path):
    """The CDISC pilot, as CSV files that a test can edit."""
    text = shared("plans", "cdisc-pilot.toml").read_text()
    (tmp_path / PLAN).write_text(text.replace("../data/cdisc-pilot/", "").replace(".xpt", ".csv"))
    for name in ("adsl", "adae", "adtte", "adqscibc"):
        rows = pyreadstat.read_xport(shared("data", "cdisc-pilot", f"{name}.xpt"), encoding="latin1")[0]
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    return Trial(tmp_path)


def real(tmp_path):
    return Trial(tmp_path, shared("plans", "cdisc-pilot.toml"))


@pytest.mark.parametrize(
    ("cutoff", "counts"),
    [("2012-07-20", [2, 0, 0]), ("2013-06-28", [131, 112, 552]), ("2013-07-05", [134, 114, 574])],
)
def test_the_counts_at_a_cutoff(tmp_path, cutoff, counts):
    trial = real(tmp_path)
    for session in ("open", "closed"):
        seen = trial.report(cutoff, session)["monitoring"]
        assert [seen[key] for key in ("enrolled", "participants_with_adverse_event", "adverse_events")] == counts
        assert ("not yet estimable" in trial.text(cutoff, session)) == (session == "closed" and counts[0] == 2)
    assert "estimates" not in trial.report(cutoff, "open")


def test_the_last_report_shows_the_deaths_and_the_harm(tmp_path):
    trial = real(tmp_path)
    results, page_one = trial.report("2015-12-31"), trial.text("2015-12-31", page_one=True)
    assert [results["monitoring"][key] for key in ("enrolled", "adverse_events", "deaths")] == [254, 1126, 3]
    assert results["monitoring"]["participants_with_adverse_event"] == 218
    itching = next(term for term in results["harms"]["terms"] if term["label"] == "APPLICATION SITE PRURITUS")
    assert itching["participants"] == [6, 22, 22]
    assert "harm guideline was reached" in page_one
    assert "Nobody has enrolled since September 2, 2014" in page_one
    assert all(name in page_one for name in ("01-701-1211", "01-704-1445", "01-710-1083"))
    assert [look["day"] for look in results["looks"]] == ["2013-02-27", "2013-09-23", "2015-03-05"]
    assert "Fatal or hospitalizing event not marked serious" in trial.text("2015-12-31")


def test_shuffling_the_arms_changes_nothing_that_is_open(demo, caplog):
    caplog.set_level(logging.INFO, "reporter")

    def opened(**options):
        shutil.rmtree(demo.out, ignore_errors=True)
        caplog.clear()
        demo.report("2024-09-06", "open", **options)
        demo.report("2024-09-13", "open", "html,docx", **options)
        return demo.files("2*/open/*"), [each.getMessage() for each in caplog.records if each.name == "reporter"]

    before = opened()
    demo.edit(lambda d: d.assign(arm=np.random.default_rng(0).permutation(d.arm)))
    assert opened() == before
    demo.edit(lambda d: d.drop(columns="arm"))
    assert opened(open_only=True)[0] == before[0]
    assert not demo.files("2*/closed/*")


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


def test_the_first_files_of_a_trial_lack_an_arm_and_every_outcome(demo):
    demo.edit(lambda d: d[d.arm == "active"][:2].assign(pain_week_12="", rescue="", ended="", reason=""))
    demo.edit(lambda d: d[:0], EVENTS)
    assert "cannot be judged yet" in demo.text("2024-02-01")
    assert demo.report("2024-02-01")["estimates"] == []
    assert "Nobody has enrolled" in demo.text("2023-01-01")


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


def test_a_look_is_judged_as_of_its_day_however_late_the_report(demo):
    early, late = demo.report("2024-08-01"), demo.report("2024-12-01")
    assert early["looks"][0] == late["looks"][0]
    assert late["new_looks"] == [2]
    assert [look["readings"][0]["threshold"] for look in late["looks"]] == [0.999, 0.995]
    assert {each["rule"] for each in late["readings"] if each["applies"]} == {"harm"}
    assert late["path"][0]["readings"] == early["readings"]


def test_a_charter_can_withhold_efficacy_and_code_the_arms(demo):
    demo.replan('looks_by = "outcomes"', 'looks_by = "outcomes"\nwithhold_efficacy = true\ncoded = true')
    demo.replan('harm = { outcome = "pain"', '# { outcome = "pain"')
    first, second = demo.report("2024-08-01"), demo.report("2024-08-08")
    assert first["estimates"] == first["readings"] == []
    assert [arm["label"] for arm in first["arms"]] == [arm["label"] for arm in second["arms"]]
    assert "placebo" not in demo.text("2024-08-08").replace("versus placebo", "")
    assert set(json.loads((demo.out / "closed-key.json").read_text())) == {"placebo", "examplimab"}


def test_safety_follows_the_treatment_received(demo):
    demo.edit(lambda d: d.assign(got=d.arm.mask(d.index < 10, "placebo")))
    demo.replan('control = "placebo"', 'control = "placebo"\nreceived = "got"')
    results, moved = demo.report("2025-06-01"), (demo.rows().arm[:10] == "active").sum()
    assert results["harms"]["n"] == [120 + moved, 120 - moved]
    assert [arm["n"] for arm in results["arms"]] == [120, 120]
    assert reporter.analyze(demo.plan, out=demo.folder / "paper").harms.n == results["harms"]["n"]


def test_an_issued_report_stands_and_a_revision_says_what_changed(demo):
    demo.text("2024-09-06")
    issued = demo.files()
    demo.text("2024-09-06")
    assert demo.files() == issued
    demo.edit(lambda d: d.assign(arm=d.arm.mask(d.index == 0, {"active": "placebo", "placebo": "active"}[d.arm[0]])))
    demo.edit(lambda d: d.assign(pain_week_12=d.pain_week_12.mask(d.index == 1, "99")))
    demo.replan("above = 0.99,", "above = 0.9,")
    text = demo.text("2024-09-06", "closed-revision-1")
    assert issued.items() < demo.files().items()
    assert all(
        words in text for words in ("Revision 1", "an assigned arm and an outcome", "monitoring.rules.harm.above")
    )
    assert not (demo.out / "2024-09-06/open-revision-1").exists()


def test_closed_files_are_their_owners_alone_and_each_page_is_marked(demo):
    demo.report("2024-09-06", formats="pdf,docx")
    closed = demo.out / "2024-09-06/closed"
    assert {path.stat().st_mode & 0o077 for path in [closed, *closed.iterdir()]} == {0}
    assert_inside_margins(closed / "report.pdf")
    assert pdf_text(closed / "report.pdf").count("Closed report · For the board alone · Data cut-off September 6") > 4


@pytest.mark.parametrize("survived", range(5))
def test_a_killed_run_leaves_the_history_whole(demo, survived):
    demo.report("2024-09-06")
    issued = demo.files()
    program = (
        "import os, sys, reporter\nleft = iter(range(int(sys.argv[1])))\n"
        "os.fsync = lambda file: next(left, None) is None and os.kill(os.getpid(), 9)\n"
        "reporter.dsmb(sys.argv[2], '2024-09-13', out=sys.argv[3], formats=())"
    )
    done = subprocess.run([sys.executable, "-c", program, str(survived), demo.plan, demo.out], cwd=ROOT, check=False)
    assert done.returncode == (-signal.SIGKILL if survived < 4 else 0)
    assert len(demo.report("2024-09-13")["path"]) == 2
    assert issued.items() < demo.files().items()
    assert sorted(path.name for path in (demo.out / "2024-09-13").iterdir()) == ["closed", "open"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("due = 84\n", "", "neither `date` nor `due`"),
        ('baseline = ["age"', 'baseline = ["arm"', "would reach the open report"),
        (
            'harm = { outcome = "pain", prior = "neutral"',
            'harm = { outcome = "rescue", prior = "weak"',
            "a prior that the plan states",
        ),
        ("[0.999, 0.995]", "[0.999, 0.995, 0.99]", "one for each of the 2 looks"),
        ('event = "yes" }', 'event = "grave" }', "does not occur"),
    ],
)
def test_a_plan_that_cannot_be_monitored_is_refused(demo, old, new, words):
    demo.replan(old, new)
    with pytest.raises(reporter.InputError, match=words):
        demo.report("2024-09-06")
    assert not demo.out.exists()


def test_an_error_in_the_arms_names_no_row_and_no_arm(demo):
    demo.edit(lambda d: d.assign(arm=d.arm.mask(d.index == 16, "plcebo")))
    with pytest.raises(reporter.InputError) as refused:
        demo.report("2024-09-06")
    assert not any(word in str(refused.value) for word in ("cebo", "active", "18"))


def test_the_forecast_is_that_of_a_simulated_poisson_process(demo):
    seen = demo.report("2024-06-01", "open")["monitoring"]
    rng, elapsed = np.random.default_rng(0), (date(2024, 6, 1) - date.fromisoformat(seen["enrollment"]["days"][0])).days
    waits = rng.gamma(240 - seen["enrolled"], 1 / rng.gamma(seen["enrolled"] - 0.5, 1 / elapsed, 200_000))
    ends = [(date.fromisoformat(day) - date(2024, 6, 1)).days for day in seen["enrollment"]["forecast"][-1][1:]]
    assert ends == pytest.approx(np.quantile(waits, [0.025, 0.5, 0.975]), abs=1.5)
    assert seen["enrollment"]["p_on_time"] == pytest.approx((waits <= 213).mean(), abs=0.005)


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


def test_ongoing_is_no_reason_for_leaving(demo):
    before = demo.report("2024-09-06", "open")["monitoring"]
    demo.edit(
        lambda d: d.assign(
            reason=d.reason.mask(d.ended > "2024-09-06", "Ongoing"), ended=d.ended.mask(d.ended > "2024-09-06", "")
        )
    )
    assert demo.report("2024-09-13", "open")["monitoring"]["status"]["discontinued"] == before["status"]["discontinued"]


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


def test_a_corrected_control_gives_a_revision_under_codes(demo):
    demo.replan("looks_by =", "coded = true\nlooks_by =")
    demo.report("2024-09-06")
    demo.replan('control = "placebo"', 'control = "active"')
    demo.report("2024-09-06")
    assert (demo.out / "2024-09-06/closed-revision-1").is_dir()


def test_a_corrected_cluster_gives_a_revision(demo):
    demo.edit(lambda rows: rows.assign(clinic=np.arange(len(rows)) % 6))
    demo.replan("important = 5", 'cluster = "clinic"\nimportant = 5')
    demo.report("2024-09-06")
    demo.edit(lambda rows: rows.assign(clinic=np.arange(len(rows)) % 7))
    demo.report("2024-09-06")
    assert (demo.out / "2024-09-06/closed-revision-1").is_dir()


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


def test_reports_come_before_the_first_death(demo):
    demo.edit(lambda rows: rows.assign(fate=np.resize(["RECOVERED", "RECOVERING"], len(rows))), EVENTS)
    demo.replan("serious = {", 'fatal = { column = "fate", event = "FATAL" }\nserious = {')
    assert "No event is marked FATAL in fate" in demo.text("2024-09-06", "open")


def test_a_model_that_cannot_be_fitted_is_not_put_down_to_few_outcomes(demo):
    demo.edit(lambda rows: rows.assign(sex="F"))
    demo.replan("important = 5", 'primary_model = "adjusted"\nimportant = 5')
    assert "The planned model of pain score at week 12 could not be fitted" in demo.text("2024-12-06", page_one=True)
    assert "column sex is the same for everyone" in demo.text("2024-12-06")


def test_a_last_contact_beside_ongoing_is_no_discontinuation(demo):
    expected = demo.report("2024-09-06", "open", open_only=True)["monitoring"]["status"]
    shutil.rmtree(demo.out)
    late = demo.rows().ended > "2024-09-06"
    demo.edit(
        lambda rows: rows.assign(ended=rows.ended.mask(late, rows.enrolled), reason=rows.reason.mask(late, "Ongoing"))
    )
    assert demo.report("2024-09-06", "open", open_only=True)["monitoring"]["status"] == expected


def test_a_completion_with_no_date_is_listed(demo):
    demo.edit(lambda rows: rows.assign(ended=rows.ended.mask(rows.index == 0, "")))
    assert demo.report("2024-09-06", "open", open_only=True)["monitoring"]["quality"] == [["completion_undated", "", 1]]


def test_an_unmatched_event_counts_from_its_own_date(demo):
    demo.edit(lambda rows: pd.concat([rows, rows[:1].assign(id="SIM-999", onset="2024-09-10")]), EVENTS)
    flaws = [demo.report(day, "open", open_only=True)["monitoring"]["quality"] for day in ("2024-09-06", "2024-09-13")]
    assert flaws == [[], [["stranger", "", 1]]]


def test_the_first_rows_may_name_the_control_by_its_label(demo):
    demo.edit(lambda rows: rows[:30].assign(arm=(rows.arm[:30] == "active") * 1))
    demo.replan('{ active = "examplimab" }', '{ 0 = "placebo", 1 = "examplimab" }')
    arms = demo.report("2024-09-06")["arms"]
    assert [(each["label"], each["n"]) for each in arms] == list(
        zip(("placebo", "examplimab"), demo.rows().arm.value_counts().sort_index(), strict=True)
    )


@pytest.mark.parametrize("labels", ["", 'labels = { active = "examplimab" }'])
def test_a_control_spelt_otherwise_in_the_first_rows_is_no_third_arm(demo, labels):
    demo.edit(lambda rows: rows[:30].replace("placebo", "PBO"))
    demo.replan('labels = { active = "examplimab" }', labels)
    with pytest.raises(reporter.InputError, match="do not fit the plan"):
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


def repeat_pain(demo, weeks):
    """Week 8 is primary. `weeks` gives how many have reached each visit."""
    rows, rng = demo.rows(), np.random.default_rng(0)
    visits = [rows[:n].assign(week=f"Week {week}", score=rng.normal(size=n)) for week, n in weeks.items()]
    pd.concat(visits)[["id", "week", "score"]].to_csv(demo.folder / "visits.csv", index=False)
    keys = 'type = "repeated"\nfile = "visits.csv"\ncolumn = "score"\nvisit = "week"\nprimary_visit = "Week 8"'
    demo.replan('type = "continuous"\ncolumn = "pain_week_12"', keys)


def test_a_later_visit_that_few_have_reached_stops_no_guideline(demo):
    repeat_pain(demo, {4: 60, 8: 40, 12: 1})
    assert None not in [each["value"] for each in demo.report("2024-09-06")["readings"]]


def test_reports_come_before_the_primary_visit(demo):
    repeat_pain(demo, {2: 30, 4: 20})
    assert "No outcome has been recorded at that visit" in demo.text("2024-09-06")


def test_a_revised_look_is_announced(demo):
    assert demo.report("2024-09-06")["revised_looks"] == []
    assert demo.report("2024-09-13")["revised_looks"] == []
    demo.edit(lambda rows: rows.assign(pain_week_12=rows.pain_week_12.mask(rows.index < 8, "")))
    assert "revised look 1. The last report had it on" in demo.text("2024-09-20", page_one=True)


def test_a_changed_outcome_is_listed_as_the_data_give_it(demo):
    demo.replan("important = 5", 'distribution = "lognormal"\nimportant = { geometric_mean_ratio = 0.9 }')
    demo.edit(lambda rows: rows.assign(pain_week_12=rows.pain_week_12.replace("0", "1")))
    demo.report("2024-09-06")
    demo.edit(lambda rows: rows.assign(pain_week_12=["60", *rows.pain_week_12[1:]], rescue=["yes", *rows.rescue[1:]]))
    demo.report("2024-09-13")
    changes = json.loads((demo.out / "2024-09-13/closed/records.json").read_text())["changes"]
    assert [(each["before"], each["after"]) for each in changes] == [("6", "60"), ("not yes", "yes")]


def test_a_harm_guideline_does_not_give_away_withheld_efficacy(demo):
    demo.replan("looks_by =", "withhold_efficacy = true\nlooks_by =")
    (reading,) = demo.report("2024-08-01")["readings"]
    assert (reading["value"], reading["withheld"]) == (None, True)
    assert "No guideline that applies at every report was reached" in demo.text("2024-08-01", page_one=True)


def test_the_final_analysis_takes_in_late_visits(demo):
    demo.edit(lambda rows: rows.assign(day=pd.to_datetime(rows.enrolled) + pd.Timedelta(days=90)))
    demo.replan('column = "pain_week_12"', 'column = "pain_week_12"\ndate = "day"')
    results = demo.report("2025-06-01")
    (final,) = results["looks"][-1]["readings"]
    assert final["value"] == results["estimates"][0]["p_benefit"]


@pytest.mark.parametrize("codes", ["BC", "CB"])
def test_codes_leave_each_arm_its_planned_share(demo, codes):
    demo.edit(lambda rows: rows.assign(arm=rows.arm.mask((rows.arm == "active") & (rows.index % 3 == 0), "low")))
    demo.replan("participants = 240,", "participants = 600, ratio = [3, 5, 1],")
    plain = [each["value"] for each in demo.report("2024-05-24")["readings"] if each["rule"] == "futility"]
    shutil.rmtree(demo.out)
    demo.out.mkdir()
    key = {"placebo": "arm A", "examplimab": f"arm {codes[0]}", "low": f"arm {codes[1]}"}
    (demo.out / "closed-key.json").write_text(json.dumps(key))
    demo.replan("looks_by =", "coded = true\nlooks_by =")
    coded = [each["value"] for each in demo.report("2024-05-24")["readings"] if each["rule"] == "futility"]
    assert sorted(coded) == pytest.approx(sorted(plain), abs=0.002)
