"""What an appendix stores beside its document."""

import csv
import json

import pandas as pd

import reporter
from reporter.results.flat import flatten
from tests.support import (
    WEAK,
    continuous,
    measurements,
)


def test_a_look_after_the_last_record_was_not_held(appendix):
    """The arm is used in `where`, which only a blind report must refuse."""
    monitoring = """due = 1\npriors.p.effect = { mean = 0, sd = 9 }\n[monitoring]\nenrolled = "day"
looks = [2024-02-01, 2031-01-01]
rules.efficacy = { outcome = "y", prior = "p", quantity = "p_benefit", above = 0.9 }"""
    plan = continuous(monitoring, data='id = "id"\nwhere = { arm = ["placebo", "drug"] }')
    results = appendix(plan, measurements().assign(day=pd.date_range("2024-01-01", periods=60)))
    assert [str(look.day) for look in results.looks] == ["2024-02-01"]


def test_the_flat_table_holds_every_result(appendix, tmp_path):
    results = appendix(continuous(arms='control = "placebo"\nlabels = { drug = "=1+1" }'), measurements())
    with (tmp_path / "out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["path"] for row in rows] == [each.path for each in flatten(json.loads(results.to_json()))]
    row = next(row for row in rows if (row["section"], row["statistic"]) == ("estimates", "hpd_lower"))
    assert (row["prior"], row["arm"], float(row["value"])) == ("weak", "'=1+1", results.estimates[0].hpd[0])


def test_the_documents_of_one_plan_share_a_folder_and_a_simulation(tmp_path):
    design = """success = { probability = 0.9 }\n[monitoring]\ntarget = { participants = 60 }
[simulation]\noutcome = "y"\nreplicates = 200\nscenarios.hoped = { control = 60, treatment = 55, sd = 8 }"""
    (tmp_path / "plan.toml").write_text(continuous(WEAK + design))
    measurements().to_csv(tmp_path / "data.csv", index=False)
    plan, out, steps = tmp_path / "plan.toml", tmp_path / "other", []
    simulated = reporter.simulate(plan, out=out, formats=())
    reporter.manuscript(plan, out=out, formats="html")
    assert reporter.appendix(plan, out=out, formats="html", progress=steps.append).simulation == simulated
    assert [step for step in steps if "trials" in step] == []
    reporter.manuscript(plan, out=out, formats="html")
    assert not (out / "superseded").exists()
    assert reporter.verify(out).differences == []
    assert reporter.Results.model_validate_json((out / "results.json").read_text()).estimates
