"""Operating characteristics against a known design, exact enumeration and the full engine."""

import numpy as np
import pytest
from scipy import special, stats

import reporter
from analyses import batches
from reporter.analysis.priors import resolve_priors
from reporter.project import Project
from tests.support import assert_sound, binary, continuous, measurements, read_page, shared, two_by_two

SMALL = """success = { probability = 0.95 }
priors.p = { effect = { mean = 0, sd = 2 }, intercept = { mean = 0, sd = 1.5 } }
[monitoring]
target = { participants = 30 }
looks = [16]
rules.futility = { outcome = "y", prior = "p", quantity = "p_benefit", below = 0.4 }
[simulation]
outcome = "y"
replicates = 20000
scenarios.hoped = { control = 0.6, treatment = 0.25 }
"""


def test_five_looks_have_pococks_error_rates(tmp_path):
    path = shared("plans", "five-looks.toml")
    null, expected = reporter.simulate(path, out=tmp_path, formats="html").scenarios
    assert null.p_success == pytest.approx(0.025, abs=3 * null.mcse)
    assert expected.p_success == pytest.approx(0.768, abs=3 * expected.mcse)
    assert expected.expected_n == pytest.approx(269, abs=3 * expected.expected_n_mcse)
    assert f"type I error rate was {null.p_success:.1%}" in read_page(tmp_path / "simulation.html").text_content()
    (tmp_path / "naive.toml").write_text(path.read_text().replace("0.9921", "0.975"))
    naive = reporter.simulate(tmp_path / "naive.toml", out=tmp_path, formats=()).scenarios[0]
    assert naive.p_success == pytest.approx(0.072, abs=3 * naive.mcse)


def test_a_small_binary_design_agrees_with_enumeration(tmp_path):
    (tmp_path / "plan.toml").write_text(binary(SMALL))
    ours = reporter.simulate(tmp_path / "plan.toml", out=tmp_path, formats="html").scenarios[0]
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


@pytest.mark.parametrize("seed", range(6))
def test_the_fast_route_gives_the_full_engines_posterior(run, seed):
    events, rows = np.array([[3 + 2 * seed, seed]]), measurements(20 + 10 * seed, seed=seed)
    stated = "priors.p = { effect = { mean = -1, sd = 4 }, intercept = { mean = 58, sd = 5 } }"
    report = run(continuous(stated), rows) if seed % 2 else run(binary(), two_by_two((events[0, 0], 25), (seed, 25)))
    trial = Project.read(report.folder.parent / "plan.toml", None).trial
    joint = resolve_priors(trial.endpoints[0], trial.arms, True)[0].joint(trial.endpoints[0].primary, trial.arms)
    y = rows.y.to_numpy().reshape(-1, 2)
    if seed % 2:
        fast = batches.of_means(joint, np.array([len(y)] * 2), y.mean(axis=0)[None], len(y) * y.var(axis=0).sum()[None])
    else:
        fast = batches.of_counts(joint, np.array([25, 25]), events)
    full = report.results.estimates[0]
    assert fast.below(0)[0] == pytest.approx(full.p_benefit, abs=5e-4)
    assert [fast.quantile(p)[0] for p in (0.025, 0.975)] == pytest.approx(full.eti, abs=0.01 * full.sd)


def test_a_rule_that_would_not_be_simulated_as_written_is_refused(tmp_path):
    (tmp_path / "plan.toml").write_text(binary(SMALL.replace('"p_benefit"', '"predictive_success"')))
    with pytest.raises(reporter.InputError, match="futility: cannot be simulated"):
        reporter.simulate(tmp_path / "plan.toml", out=tmp_path)


def test_a_simulation_and_a_manuscript_share_a_folder(run):
    report = run(binary(SMALL.replace("20000", "100")), two_by_two((9, 15), (4, 15)))
    reporter.simulate(report.folder.parent / "plan.toml", out=report.folder, formats=())
    assert sorted(path.name for path in report.folder.glob("[a-z]*")) == ["results.json", "simulation.json"]
