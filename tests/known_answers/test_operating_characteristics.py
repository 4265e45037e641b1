"""Operating characteristics against known designs and exact enumeration."""

import re

import numpy as np
import pytest
from scipy import special, stats

import reporter
from reporter.render.numbers import percent
from tests.designs import SMALL, design, simulate
from tests.support import assert_sound, binary, read_page, shared


def test_five_looks_have_pococks_error_rates(tmp_path):
    path = shared("plans", "five-looks.toml")
    null, expected = reporter.simulate(path, out=tmp_path, formats="html", workers=1).scenarios
    assert null.p_success == pytest.approx(0.025, abs=3 * null.mcse)
    assert expected.p_success == pytest.approx(0.768, abs=3 * expected.mcse)
    assert expected.expected_n == pytest.approx(269, abs=3 * expected.expected_n_mcse)
    assert f"type I error rate was {percent(null.p_success)}" in read_page(tmp_path / "simulation.html").text_content()
    (tmp_path / "naive.toml").write_text(
        path.read_text().replace("0.9921", "0.975").replace("replicates", "power_curves = false\nreplicates")
    )
    naive = reporter.simulate(tmp_path / "naive.toml", out=tmp_path, formats=(), workers=1).scenarios[0]
    assert naive.p_success == pytest.approx(0.072, abs=3 * naive.mcse)


def test_a_small_binary_design_agrees_with_enumeration(tmp_path):
    (tmp_path / "plan.toml").write_text(binary(SMALL))
    ours = reporter.simulate(tmp_path / "plan.toml", out=tmp_path, formats="html", workers=1).scenarios[0]
    a, d = (each.ravel() for each in np.meshgrid(np.linspace(-7, 7, 101), np.arange(-8.975, 9, 0.05)))

    def benefit(n):
        prior = -(a**2) / 4.5 - d**2 / 8 - n * (np.logaddexp(0, a) + np.logaddexp(0, a + d))
        return np.array(
            [[special.softmax(prior + c * a + t * (a + d))[d < 0].sum() for t in range(n + 1)] for c in range(n + 1)]
        )

    first, second = (np.outer(*stats.binom.pmf(np.arange(n + 1), n, [[0.6], [0.25]])) for n in (8, 7))
    going, won = first * (benefit(8) >= 0.4), benefit(15) > 0.95
    power = sum(going[c, t] * (second * won[c : c + 8, t : t + 8]).sum() for c in range(9) for t in range(9))
    assert ours.p_success == pytest.approx(power, abs=3 * ours.mcse)
    assert ours.expected_n == pytest.approx(16 + 14 * going.sum(), abs=3 * ours.expected_n_mcse)
    assert_sound(read_page(tmp_path / "simulation.html"))


@pytest.mark.slow
def test_the_searches_find_pococks_threshold_and_the_textbook_size(tmp_path):
    text = shared("plans", "five-looks.toml").read_text().replace("0.9921", "0.975")
    text = text.replace(
        "replicates", "power_curves = false\nfind = { type_i_error = 0.025, power = 0.768 }\nreplicates"
    )
    found = simulate(tmp_path, text.replace("no_effect", "null"), "html")
    assert 0.0002 < found.threshold.mcse < 0.001
    assert found.threshold.value == pytest.approx(0.9921, abs=3 * found.threshold.mcse)
    assert 0.024 < found.threshold.p_success["null"][0] <= 0.025
    assert found.size.value == pytest.approx(400, abs=20)  # it inherits the threshold's error
    assert found.size.looks == [round(found.size.value * k / 5) for k in range(1, 5)]
    assert_sound(read_page(tmp_path / "out/simulation.html"))


def test_a_fixed_design_has_the_t_tests_power_curve_size_and_assurance(tmp_path):
    text = shared("plans", "five-looks.toml").read_text().replace("0.9921", "0.975")
    text = re.sub(r"(looks|efficacy) = .*", "", text).replace(
        "replicates", 'find = { power = 0.9, scenario = "expected" }\nreplicates'
    )
    found = simulate(tmp_path, text + "unsure = { control = 50, sd = 20, design_prior = { mean = -6, sd = 3 } }")

    def power(effect, n=400):
        return stats.nct.sf(stats.t.isf(0.025, n - 2), n - 2, -effect / 20 * (n / 4) ** 0.5)

    (curve,) = found.curves
    for effect, (p, error) in zip(curve.effects, curve.p_success, strict=True):
        assert p == pytest.approx(power(effect), abs=3.5 * error)
    assert found.size.value == pytest.approx(
        next(n for n in range(8, 999) if power(-6, n) > 0.9), abs=3 * found.size.mcse
    )
    expected, unsure = found.scenarios[1:]
    assert unsure.p_success == pytest.approx(stats.norm.cdf((6 - 1.966 * 2) / 13**0.5), abs=3 * unsure.mcse)
    assert expected.coverage[0] == pytest.approx(0.95, abs=3 * expected.coverage[1])
    assert expected.bias[0] == pytest.approx(0, abs=3 * expected.bias[1])
    assert expected.width[0] == pytest.approx(2 * 1.966 * 2, rel=0.003)


def test_an_event_driven_design_has_schoenfelds_power(tmp_path):
    text = design("time to event", 4000, rules="", more="events = 150\npower_curves = false")
    text = text.replace("participants = 80", "participants = 300").replace("treatment = 6", "effect = 0.65")
    none, hoped = simulate(tmp_path, text.replace("per_month = 4", "per_month = 40")).scenarios
    assert none.p_success == pytest.approx(0.025, abs=3 * none.mcse)
    assert hoped.p_success == pytest.approx(stats.norm.cdf(-np.log(0.65) * 150**0.5 / 2 - 1.96), abs=0.025)


def test_an_ordinal_design_has_whiteheads_power(tmp_path):
    text = design("ordinal", 2000, rules="", more="power_curves = false").replace(
        "participants = 80", "participants = 300"
    )
    text = text.replace("looks = [40]", "").replace("effect = 0.35", "treatment = [0.3125, 0.33266, 0.29726, 0.05758]")
    hoped = simulate(tmp_path, text).scenarios[1]
    assert hoped.effect == pytest.approx(0.55, abs=1e-3)
    information = 300 / 12 * (1 - (np.array([0.256, 0.316, 0.349, 0.079]) ** 3).sum())
    assert hoped.p_success == pytest.approx(stats.norm.cdf(-np.log(0.55) * information**0.5 - 1.96), abs=3 * hoped.mcse)


def test_lee_and_lius_single_arm_design_agrees_with_enumeration(tmp_path):
    rule = 'rules.futility = { outcome = "y", prior = "p", quantity = "predictive_success", below = 0.1 }'
    text = design("proportion", 40_000, rule, "power_curves = false")
    (hoped,) = simulate(tmp_path, re.sub(r"scenarios.null = .*", "", text)).scenarios
    won, first = stats.beta.cdf(0.4, 0.6 + np.arange(81), 80.4 - np.arange(81)) > 0.975, np.arange(41)
    going = np.array([stats.betabinom.pmf(first, 40, 0.6 + x, 40.4 - x) @ won[x : x + 41] >= 0.1 for x in first])
    chances = stats.binom.pmf(first, 40, 0.25)
    power = sum(chances[x] * chances @ won[x : x + 41] for x in first[going])
    assert hoped.p_success == pytest.approx(power, abs=3 * hoped.mcse)
    assert hoped.expected_n == pytest.approx(40 + 40 * chances @ going, abs=3 * hoped.expected_n_mcse)


def test_a_margin_on_the_risk_difference_sets_what_counts_as_an_error(tmp_path):
    success = 'probability = 0.95, aim = "non_inferiority", margin = { risk_difference = 0.1 }'
    text = design("odds ratio", 5000, "", "scenarios.edge = { control = 0.4, treatment = 0.5 }", success)
    edge, none, _ = simulate(tmp_path, text.replace("participants = 80", "participants = 600"), "html").scenarios
    assert (edge.kind, none.kind) == ("type_i_error", "power")
    assert edge.p_success == pytest.approx(0.05, abs=3 * edge.mcse)
    assert none.p_success == pytest.approx(stats.norm.cdf(0.1 / (0.48 / 300) ** 0.5 - 1.645), abs=0.02)


@pytest.mark.slow
def test_a_found_threshold_holds_even_if_the_board_never_stops_for_futility(tmp_path):
    rule = 'rules.futility = { outcome = "y", prior = "p", quantity = "p_benefit", below = 0.9 }'
    text = design("log-normal", 20_000, rule, "power_curves = false\nfind.type_i_error = 0.025")
    found = simulate(tmp_path, text, "html").threshold
    assert found.value == pytest.approx(0.975, abs=3 * found.mcse)
