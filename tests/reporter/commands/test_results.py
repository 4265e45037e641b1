"""The results as the Python API returns them."""

import json
from functools import reduce
from operator import getitem

import lxml.html
import pytest
from pydantic import ValidationError

import reporter
from tests.support import WEAK, binary, continuous, measurements, two_by_two


def test_results_as_a_dataframe_and_in_a_notebook(run):
    results = run(binary(), two_by_two((20, 100), (10, 100))).results
    ratio = results.to_frame().set_index("measure").loc["odds_ratio"]
    assert (ratio.arm, ratio.hpd_lower, ratio.hpd_upper) == (
        "drug",
        pytest.approx(0.192, abs=1e-3),
        pytest.approx(0.982, abs=1e-3),
    )
    assert "0.44 (0.19, 0.98)" in lxml.html.fromstring(results._repr_html_()).find(".//table").text_content()


def test_stored_results_open_whole(run):
    report = run(continuous('adjust = ["age", "sex"]'), measurements())
    assert reporter.Results.model_validate_json((report.folder / "results.json").read_bytes()) == report.results


@pytest.mark.parametrize("place", [(), ("study",), ("outcomes", 0, "priors", 0)])
def test_an_unknown_field_is_refused_wherever_it_stands(read, place):
    record = json.loads(read(continuous(), measurements()).results.to_json())
    assert reporter.Results.model_validate(record).study.title == "A test"
    reduce(getitem, place, record)["colour"] = "red"
    with pytest.raises(ValidationError) as refused:
        reporter.Results.model_validate(record)
    assert [(each["type"], each["loc"]) for each in refused.value.errors()] == [("extra_forbidden", (*place, "colour"))]


def test_an_appendixs_results_open_whole_and_only_they_have_its_parts(appendix, run, tmp_path):
    design = """success = { probability = 0.9 }\n[monitoring]\ntarget = { participants = 60 }\n[simulation]
outcome = "y"\nreplicates = 100\npower_curves = false\nscenarios.hoped = { control = 60, treatment = 55, sd = 8 }"""
    rows = measurements().assign(y=lambda d: d.y.mask(d.id < 7))
    results, text = appendix(continuous(WEAK + design), rows), (tmp_path / "out/results.json").read_text("utf-8")
    stored = reporter.Results.model_validate_json(text)
    assert (stored, stored.to_json()) == (results, text)
    assert (len(stored.implied), len(stored.departures), len(stored.simulation.scenarios)) == (1, 2, 1)
    manuscripts = json.loads(run(continuous(WEAK + design), rows).results.to_json())
    assert set(json.loads(text)) - set(manuscripts) == {"implied", "departures", "looks", "standing", "simulation"}
