"""A short run of the study of varied trials, and proof that its checks can fail."""

import json

import pytest

from tests import proofreading
from tests.studies.documents import proofread
from tests.support import binary, continuous, measurements, read_page, two_by_two

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", [16, 17, 19, 20, 22, 25])
def test_a_varied_trial_gives_a_sound_document(seed, tmp_path):
    assert proofread(seed, tmp_path)[0] in ("manuscript", "appendix")


def test_each_kind_of_fault_is_caught(write):
    path = write(binary(), two_by_two((20, 100), (8, 100))).folder / "manuscript.html"
    html, record = " ".join(path.read_text("utf-8").split()), json.loads(path.with_name("results.json").read_text())

    def spoiled(old, new):
        assert old in html
        path.write_text(html.replace(old, new), "utf-8")
        return read_page(path)

    assert proofreading.contradictions(spoiled("lower with", "lower with"), record) == ([], 3)
    assert proofreading.contradictions(spoiled("lower with", "higher with"), record)[0]
    assert proofreading.contradictions(spoiled("drug reduced", "drug increased"), record)[0]
    assert proofreading.contradictions(spoiled("any reduction", "any increase"), record)[0]
    assert proofreading.unfounded_numbers(spoiled("20.0%", "20.0%"), record) == []
    assert proofreading.unfounded_numbers(spoiled("20.0%", "61.7%"), record)
    assert proofreading.unfounded_numbers(spoiled("20.0%", "35%"), record)  # the odds ratio is 0.35
    assert proofreading.clipped_labels(path) == []
    spoiled(">Prior density<", f">{'Prior density' * 9}<")
    assert proofreading.clipped_labels(path)


def test_few_wrong_percentages_would_pass_in_a_long_manuscript(write):
    """The whole ones that pass are mostly a plan's own, such as 50%, 80% and 95%."""
    second = '[outcomes.z]\ntype = "binary"\ncolumn = "sex"\nevent = "F"\nlabel = "nausea"\nbetter = "lower"'
    report = write(
        continuous(f'important = 3\nadjust = ["age"]\nfamily = {{ powered_for = -5 }}\n{second}'), measurements()
    )
    record = json.loads(report.results.to_json())
    assert proofreading.unfounded_numbers(report.page, record) == []
    assert proofreading.false_acceptance(report.page, record, decimals=1) < 0.05
    assert proofreading.false_acceptance(report.page, record, decimals=0) < 0.15
