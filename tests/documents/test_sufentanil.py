"""The trial of the practical guide."""

import re

import pytest

import reporter
from tests.support import assert_agrees, assert_inside_margins, pdf_text, shared, text_of


@pytest.mark.parametrize("seed", [0, 123, 2**40])
def test_the_reference_values_under_any_seed(tmp_path, seed):
    plan = tmp_path / "plan.toml"
    plan.write_text(shared("plans/sufentanil.toml").read_text().replace("seed = 123", f"seed = {seed}"))
    results = reporter.analyze(plan, data=shared("data/drugtrial.csv"), out=tmp_path)
    assert_agrees(results, "sufentanil")
    alarms = {(f.kind, f.prior) for f in results.findings if f.outcome == "discharge" and f.prior}
    assert alarms == {("informative_nuisance_prior", "pseudo_vague"), ("prior_data_conflict", "optimistic")}


def test_the_prose(shared_report):
    text = shared_report("sufentanil", "html,pdf").text
    for sentence in (
        "98.1 minutes (SD 31.7) with sublingual sufentanil and 94.4 minutes (SD 29.0) with intravenous fentanyl",
        "on average 4.0 minutes longer with sublingual sufentanil (95% HPD CrI: −10.9, 18.9)",
        "any reduction was 29.8%, and that of a reduction of at least 15 minutes was 0.7%",
        "changed the estimate little (6.4 minutes; 95% HPD CrI: −9.0, 21.9",
        "odds ratio, 0.59; 95% HPD CrI: 0.09, 1.32",
        "The pseudo-vague prior was informative for the intercept",
    ):
        assert sentence in text
    assert re.findall(r"were in conflict with the (\S+)", text) == ["optimistic"]
    assert set(re.findall(r"(\S+) priors? w\w+ informative", text)) == {"pseudo-vague"}
    assert not re.search("sex_n|proc_length|groupn|blockn|in_phase", text)


def test_the_pdf_has_every_display_once_and_inside_its_margins(shared_report):
    report = shared_report("sufentanil", "html,pdf")
    text = pdf_text(report.folder / "manuscript.pdf")
    for caption in report.page.iter("figcaption"):
        assert text.count(text_of(caption)[:24]) == 1, text_of(caption)
    assert_inside_margins(report.folder / "manuscript.pdf")
