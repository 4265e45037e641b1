"""The reference material's cases on models, each with its right answer."""

from functools import cache

import numpy as np
import pytest

import reporter
from tests.support import Report, shared


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    @cache
    def case(name):
        folder = tmp_path_factory.mktemp(name)
        return Report(reporter.analyze(shared("cases", name, "plan.toml"), out=folder), folder)

    return case


@pytest.mark.parametrize(
    ("name", "fields", "lowest", "highest"),
    [
        ("borrow-adjusted", {"model": "adjusted"}, 0.99, 1.01),
        ("borrow-cluster", {}, 0.99, 1.01),
        ("zero-times", {}, 0.725, 0.735),
        ("tied-times", {}, 0.53, 0.54),
        ("tied-times", {"measure": "survival_difference"}, 0.219, 0.223),
        ("few-events", {}, 0.07 * np.exp(-0.25), 0.07 * np.exp(0.25)),  # its standard error is over 1
        ("ordinal-gaps", {"model": "adjusted"}, 0.16, 0.18),
        ("subgroups-adjusted", {"subgroup": "sex: F"}, -0.55, -0.458),
        ("baseline-visit", {"visit": "Week 12"}, -3.65, -3.55),
    ],
)
@pytest.mark.xdist_group("cases")
def test_the_estimate(case, name, fields, lowest, highest):
    assert lowest < case(name).estimate(**fields).median < highest


def test_visits_of_very_different_scales(case):
    assert case("visits-scale").results.classical[-1].interval == pytest.approx((-14.2, -5.1), abs=0.05)
