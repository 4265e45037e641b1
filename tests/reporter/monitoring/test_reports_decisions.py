"""A report's decisions follow from its other values, whichever format stored it, and never cause a revision."""

import json
import shutil

import pytest

import reporter
from reporter.results.monitoring import ClosedResults, OpenResults
from tests.support import ROOT, read_page, text_of

DAY = "2024-04-01"


@pytest.fixture
def trial(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/stored/0.1.0/monitored", tmp_path / "trial")


def issue(trial, history, day=DAY, **options):
    reporter.dsmb(trial / "plan.toml", day, out=trial / history, **{"formats": ()} | options)
    return trial / history / day


def test_a_report_of_format_1_is_read_with_the_decisions_of_a_new_one(trial):
    old, new = (
        OpenResults.model_validate_json((folder / "open/results.json").read_bytes())
        for folder in (trial / "history" / DAY, issue(trial, "fresh", open_only=True))
    )
    assert (old.format, new.format) == (1, 2)
    assert (old.harms, old.monitoring) == (new.harms, new.monitoring)
    assert (new.harms.signals, new.harms.leading_signal, new.harms.no_probable_excess) == ([], None, False)  # blind


def test_a_further_format_is_added_to_a_report_of_format_1_and_nothing_else_changes(trial):
    for page in trial.glob("history/*/*/report.html"):
        page.unlink()
    issued = {path: path.read_bytes() for path in trial.glob("history/*/*/*.json")}
    folder = issue(trial, "history", formats="html")
    assert {path: path.read_bytes() for path in trial.glob("history/*/*/*.json")} == issued
    assert "Is anyone being harmed?" in text_of(read_page(folder / "closed/report.html").body)


def test_a_decision_that_another_version_made_differently_is_no_revision(trial):
    path = issue(trial, "fresh", open_only=True) / "open/results.json"
    record = json.loads(path.read_bytes())
    record["harms"]["rules"]["fewest_affected"] = 5
    record["monitoring"]["deaths_as_reason"] = [7]
    path.write_text(json.dumps(record))
    assert [each.name for each in issue(trial, "fresh", open_only=True).iterdir()] == ["open"]


def test_both_sessions_compare_their_totals_with_the_last_report(trial):
    folder = issue(trial, "history", "2024-05-15")
    for session, record in (("open", OpenResults), ("closed", ClosedResults)):
        assert record.model_validate_json((folder / session / "results.json").read_bytes()).totals_changed["enrolled"]
