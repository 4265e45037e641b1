"""What the open and the closed report say."""

import numpy as np
import pytest

from tests.monitored import EVENTS, Trial, repeat_pain
from tests.support import assert_inside_margins, pdf_text, shared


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


def test_the_first_files_of_a_trial_lack_an_arm_and_every_outcome(demo):
    demo.edit(lambda d: d[d.arm == "active"][:2].assign(pain_week_12="", rescue="", ended="", reason=""))
    demo.edit(lambda d: d[:0], EVENTS)
    assert "cannot be judged yet" in demo.text("2024-02-01")
    assert demo.report("2024-02-01")["estimates"] == []
    assert "Nobody has enrolled" in demo.text("2023-01-01")


def test_closed_files_are_their_owners_alone_and_each_page_is_marked(demo):
    demo.report("2024-09-06", formats="pdf,docx")
    closed = demo.out / "2024-09-06/closed"
    assert {path.stat().st_mode & 0o077 for path in [closed, *closed.iterdir()]} == {0}
    assert_inside_margins(closed / "report.pdf")
    assert pdf_text(closed / "report.pdf").count("Closed report · For the board alone · Data cut-off September 6") > 4


def test_reports_come_before_the_first_death(demo):
    demo.edit(lambda rows: rows.assign(fate=np.resize(["RECOVERED", "RECOVERING"], len(rows))), EVENTS)
    demo.replan("serious = {", 'fatal = { column = "fate", event = "FATAL" }\nserious = {')
    assert "No event is marked FATAL in fate" in demo.text("2024-09-06", "open")


def test_a_model_that_cannot_be_fitted_is_not_put_down_to_few_outcomes(demo):
    demo.edit(lambda rows: rows.assign(sex="F"))
    demo.replan("important = 5", 'primary_model = "adjusted"\nimportant = 5')
    assert "The planned model of pain score at week 12 could not be fitted" in demo.text("2024-12-06", page_one=True)
    assert "column sex is the same for everyone" in demo.text("2024-12-06")
    obstacles = [each["obstacle"] for each in demo.report("2024-12-06")["outcomes"]]
    assert obstacles == ["column sex is the same for everyone", None]  # the reason, without its place or its mend
    assert "could not be fitted: column sex is the same for everyone. " in demo.text("2024-12-06")


def test_reports_come_before_the_primary_visit(demo):
    repeat_pain(demo, {2: 30, 4: 20})
    assert "No outcome has been recorded at that visit" in demo.text("2024-09-06")
