"""What should not change the answer does not."""

import numpy as np
import pytest

from tests.support import WEAK, binary, continuous, measurements, two_by_two

ADJUSTED = continuous('adjust = ["age", "sex"]')


def summaries(report, unit=1):
    return np.array(
        [
            [e.median / unit, e.hpd[0] / unit, e.hpd[1] / unit, e.p_benefit, e.log10_bf10]
            for e in report.results.estimates
            if e.method == "integration"
        ]
    )


def test_the_coding_of_an_event(run):
    codings = [(0, 1, "1"), ("No", "Yes", '"yes"'), ("FALSE", "TRUE", "true"), (1, 2, "2"), (2, 1, '"1.0"')]
    reports = [run(binary(event=event), two_by_two((20, 100), (10, 100), no, yes)) for no, yes, event in codings]
    assert len({report.results.to_json() for report in reports}) == 1


def test_swapped_arms_give_reciprocal_ratios(run):
    rows = two_by_two((20, 100), (6, 70))
    first, second = (run(binary(WEAK, arms=f'control = "{arm}"'), rows).estimate() for arm in ("placebo", "drug"))
    assert (1 / second.median, 1 / second.hpd[1], 1 / second.hpd[0]) == pytest.approx(
        (first.median, *first.hpd), rel=1e-3
    )
    assert (second.p_harm, second.bf10) == pytest.approx((first.p_benefit, first.bf10), rel=1e-3)


def test_shuffled_rows_renamed_arms_an_empty_column_and_other_units(run):
    rows = measurements()
    expected = summaries(run(ADJUSTED, rows))
    shuffled = rows.sample(frac=1, random_state=1).assign(notes="").replace({"drug": "zeta", "placebo": "alpha"})
    assert summaries(run(ADJUSTED.replace("placebo", "alpha"), shuffled)) == pytest.approx(expected, abs=1e-4)
    for unit in (1 / 60, 1e-7, 1e6):
        rescaled = rows.assign(y=rows.y * unit, age=rows.age * 365 + 1e6)
        assert summaries(run(ADJUSTED, rescaled), unit) == pytest.approx(expected, abs=1e-3)


def test_the_seed_changes_no_integrated_number(run):
    first, second = (run(continuous(study=f"seed = {seed}"), measurements()) for seed in (1, 2))
    assert first.results.estimates == second.results.estimates
    assert first.results.fits != second.results.fits


def test_adding_an_outcome_changes_no_other_number(run):
    rows = two_by_two((20, 100), (10, 100)).assign(z=np.arange(200))
    before = '[outcomes.z]\ntype = "continuous"\ncolumn = "z"\nbetter = "lower"\n[outcomes.y]'
    alone, beside = run(binary(), rows).results, run(binary().replace("[outcomes.y]", before), rows).results
    assert alone.estimates == [each for each in beside.estimates if each.outcome == "y"]
