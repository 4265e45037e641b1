import lxml.html
import pytest

import reporter
from tests.support import binary, continuous, measurements, two_by_two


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


def test_check_says_the_priors_and_nothing_by_arm(tmp_path):
    (tmp_path / "plan.toml").write_text(continuous())
    rows = measurements()
    words = reporter.check(tmp_path / "plan.toml", data=rows)
    assert "is 80% sure of a mean difference between" in " ".join(words.split())
    assert reporter.check(tmp_path / "plan.toml", data=rows.assign(arm=["drug"] * 10 + ["placebo"] * 50)) == words
    assert list(tmp_path.iterdir()) == [tmp_path / "plan.toml"]


def test_a_starting_plan_decides_no_direction(refusal):
    rows = two_by_two((5, 20), (9, 20), "no", "yes").assign(**{'odd "name"\n': range(40)}).rename(columns={"y": "died"})
    message = refusal(reporter.init(rows), rows)
    assert {line.split(":")[0] for line in message.splitlines()} == {
        "arms.control",
        "outcomes.primary.event",
        "outcomes.primary.better",
    }
