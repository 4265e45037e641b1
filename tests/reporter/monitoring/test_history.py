"""An issued report stands, and a revision says what changed."""

import json
import signal

import numpy as np
import pytest

from tests.processes import in_new_process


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


@pytest.mark.parametrize("survived", range(5))
def test_a_killed_run_leaves_the_history_whole(demo, survived):
    demo.report("2024-09-06")
    issued = demo.files()
    program = f"""import os, reporter
left = iter(range({survived}))
os.fsync = lambda file: next(left, None) is None and os.kill(os.getpid(), 9)
reporter.dsmb({str(demo.plan)!r}, "2024-09-13", out={str(demo.out)!r}, formats=())"""
    done = in_new_process(program)
    assert done.returncode == (-signal.SIGKILL if survived < 4 else 0)
    assert len(demo.report("2024-09-13")["path"]) == 2
    assert issued.items() < demo.files().items()
    assert sorted(path.name for path in (demo.out / "2024-09-13").iterdir()) == ["closed", "open"]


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
