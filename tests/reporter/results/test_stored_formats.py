"""What a release stored opens, whole, in every later one. See `tests/fixtures/README.md`."""

import json
import shutil

import pytest

import reporter
from reporter.commands.verify import VerificationError
from reporter.results.analysis import StudyResults
from reporter.results.appendix import AppendixManifest
from reporter.results.flat import flatten
from reporter.results.monitoring import ClosedResults, Listings, OpenResults, PastReadings
from reporter.results.simulation import SimulationResults
from reporter.results.validation import Validation
from tests.processes import quick_command
from tests.support import ROOT

RELEASES = sorted(path for path in (ROOT / "tests/fixtures/stored").glob("[0-9]*"))
RECORDS = {
    "two-arms/results.json": reporter.Results,
    "single-group/results.json": reporter.Results,
    "validation.json": Validation,
    "monitored/simulation.json": SimulationResults,
    "monitored/appendix/results.json": StudyResults,
    "monitored/appendix/appendix-manifest.json": AppendixManifest,
    "monitored/history/2024-04-01/open/results.json": OpenResults,
    "monitored/history/2024-04-01/closed/results.json": ClosedResults,
    "monitored/history/2024-04-01/closed/records.json": Listings,
    "monitored/history/2024-04-01/closed/readings.json": PastReadings,
}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / request.param.name)


def values(text):
    return {each.path: each.value for each in flatten(json.loads(text)) if each.path != "format"}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", RECORDS)
def test_every_stored_value_is_still_there_after_reading(release, name):
    text = (release / name).read_bytes()
    record = RECORDS[name].model_validate_json(text)
    stored, read = values(text), values(record.to_json())
    assert {path: read.get(path, "gone") for path in stored} == stored
    assert not record.model_extra  # which would keep a field's values, but no longer know the field
    assert RECORDS[name].model_validate_json(record.to_json()) == record


@pytest.mark.parametrize("name", ["two-arms", "single-group"])
def test_stored_results_are_shown_and_their_plan_still_gives_each_estimate(release, name):
    stored = reporter.Results.model_validate_json((release / name / "results.json").read_bytes())
    assert len(stored.to_frame()) == len(stored.estimates)
    assert all(outcome.label.lower() in stored._repr_html_().lower() for outcome in stored.outcomes)
    done = quick_command("analyze", release / name / "plan.toml", "--out", release / "again")
    assert done.returncode == 0, done.stderr  # there, each type of outcome must pass between processes
    again = reporter.Results.model_validate_json((release / "again/results.json").read_bytes())
    before, after = (
        {(e.outcome, e.model, e.prior, e.arm, e.visit, e.subgroup, e.measure) for e in each.estimates}
        for each in (stored, again)
    )
    assert before <= after


def test_monitoring_carries_on_from_a_stored_history(release):
    history, plan = release / "monitored/history", release / "monitored/plan.toml"
    issued = files(history)
    reporter.dsmb(plan, "2024-04-01", out=history, formats="html")
    assert sorted(path.name for path in (history / "2024-04-01").iterdir()) == ["closed", "open"]  # and no revision
    reporter.dsmb(plan, "2024-05-15", out=history, formats="html")
    assert issued.items() <= files(history).items()
    last, new = (
        ClosedResults.model_validate_json((history / day / "closed/results.json").read_bytes())
        for day in ("2024-04-01", "2024-05-15")
    )
    assert new.edition.previous.enrolled == last.monitoring.enrolled
    assert new.path[:-1] == last.path
    assert [arm.label for arm in new.arms] == [arm.label for arm in last.arms]
    assert (new.edition.plan_changes, new.changed_records, new.revised_looks, new.new_looks) == ([], 0, [], [2])


def test_a_stored_appendix_is_opened_and_found_intact(release):
    """Whether every result agrees depends on today's methods and on NumPy's random numbers."""
    folder = release / "monitored/appendix"
    try:
        found = reporter.verify(folder, data=folder.parent)
    except VerificationError as error:
        found = error.verification
    assert (found.other_version, found.numbers > 300) == (release.name, True)
    assert [each for each in found.differences if ": stored " not in each and "more results" not in each] == []
    assert "Every file and input has the checksum" in str(found)
    assert f"install bayes-reporter {release.name} " in str(found)
    assert not str(found).startswith("Verified:")
    reporter.extract(folder, release / "sets", data=folder.parent)
    assert list((release / "sets").rglob("*.csv"))
