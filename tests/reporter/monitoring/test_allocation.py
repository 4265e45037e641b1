"""The arms reach the closed report alone, under codes if the charter says so."""

import json
import logging
import shutil

import numpy as np
import pytest

import reporter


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


def test_an_error_in_the_arms_names_no_row_and_no_arm(demo):
    demo.edit(lambda d: d.assign(arm=d.arm.mask(d.index == 16, "plcebo")))
    with pytest.raises(reporter.InputError) as refused:
        demo.report("2024-09-06")
    assert not any(word in str(refused.value) for word in ("cebo", "active", "18"))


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


def test_a_harm_guideline_does_not_give_away_withheld_efficacy(demo):
    demo.replan("looks_by =", "withhold_efficacy = true\nlooks_by =")
    (reading,) = demo.report("2024-08-01")["readings"]
    assert (reading["value"], reading["withheld"]) == (None, True)
    assert "No guideline that applies at every report was reached" in demo.text("2024-08-01", page_one=True)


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
