"""The known answers that ship with the product, and the report of them."""

import json

import numpy as np
import pytest
from scipy import special, stats

import reporter
from analyses.models.logistic import Logistic
from reporter.commands.validate import known_answers
from tests.support import assert_sound, read_page


@pytest.mark.slow
def test_every_known_answer_is_reproduced(tmp_path):
    found = reporter.validate(out=tmp_path, formats="html")
    assert (found.failures, len(found.models)) == (0, 10)
    page = read_page(tmp_path / "validation.html")
    assert_sound(page)
    assert f"All {found.checks} checks passed" in page.text_content()


def test_a_broken_installation_fails_and_says_where(tmp_path, monkeypatch):
    monkeypatch.setattr(known_answers, "MODELS", {})
    monkeypatch.setattr(Logistic, "_sign", property(lambda model: 1.2 * (1 - 2 * model.y)))
    with pytest.raises(reporter.ReporterError, match="checks failed"):
        reporter.validate(out=tmp_path, formats="html")
    cases = json.loads((tmp_path / "validation.json").read_text())["cases"]
    assert {case["source"] for case in cases if not all(each["passed"] for each in case["checks"])} == {
        "Direct quadrature"
    }
    assert "should not be relied on" in read_page(tmp_path / "validation.html").text_content()


@pytest.mark.parametrize(
    ("control", "treated", "n", "ratio", "factor"), [(20, 10, 100, 0.44, 1.27), (8, 0, 20, 0.030, 126)]
)
def test_the_logistic_answers_are_those_of_quadrature(control, treated, n, ratio, factor):
    a, d = np.linspace(-8, 8, 801)[:, None], np.linspace(-16, 16, 3201)
    heights = control * a + treated * (a + d) - n * (np.logaddexp(0, a) + np.logaddexp(0, a + d)) - (a**2 + d**2) / 12.5
    mass = special.softmax(heights).sum(axis=0)
    assert np.exp(np.interp(0.5, np.cumsum(mass) - mass / 2, d)) == pytest.approx(ratio, rel=0.017)
    assert stats.norm.pdf(0, scale=2.5) * 0.01 / mass[1600] == pytest.approx(factor, rel=0.004)
