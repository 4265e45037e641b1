"""The report of a design's operating characteristics."""

import re

import pytest

from tests.designs import DESIGNS, design, simulate
from tests.support import assert_sound, read_page


@pytest.mark.parametrize(
    "name", ["log-normal", "risk ratio", "ordinal", "Poisson", "time to event", "proportion", "mean"]
)
@pytest.mark.slow
def test_every_type_gets_a_report(tmp_path, name):
    more = (
        'scenarios.unsure = { design_prior = "p", '
        + re.sub(r"(effect|treatment) = [\d.]+,? ?", "", DESIGNS[name][1]).strip(", ")
        + " }"
    )
    unsure, none, hoped = simulate(tmp_path, design(name, 100, more=more.replace(",  }", " }")), "html").scenarios
    assert (unsure.kind, none.kind, hoped.kind) == ("assurance", "type_i_error", "power")
    assert none.p_success < 0.1 < 0.4 < hoped.p_success
    assert sum(stop.p for stop in hoped.stops) == pytest.approx(1)
    assert_sound(read_page(tmp_path / "out/simulation.html"))
