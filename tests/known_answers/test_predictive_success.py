"""Predictive probability against a published value and brute force; rules for every type of outcome."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import reporter
from reporter.commands.validate.reference_models import MODELS
from tests.support import assert_sound, measurements, plan, read_page, two_by_two

RULE = """
[monitoring]
enrolled = "day"
target = {{ participants = {target} }}
[monitoring.rules]
futility = {{ outcome = "y", prior = "p", quantity = "predictive_success", below = 0.05, every_report = true }}
"""


def monitored(folder, text, rows, target, cutoff="2024-06-01", formats=()):
    (folder / "plan.toml").write_text(text + RULE.format(target=target))
    rows.assign(id=range(len(rows)), day=rows.get("day", "2024-01-01")).to_csv(folder / "data.csv", index=False)
    reporter.dsmb(folder / "plan.toml", cutoff, out=folder, formats=formats)
    return json.loads((folder / cutoff / "closed/results.json").read_text())["readings"][0]["value"]


def test_lee_and_lius_single_arm_trial(tmp_path):
    text = """[study]\ntitle = "One arm"\n[data]\nfile = "data.csv"\nid = "id"
[outcomes.y]\ntype = "proportion"\ncolumn = "y"\nevent = 1\ndue = 30\nbetter = "higher"\nbenchmark = 0.6
success = { probability = 0.9 }\npriors.p.effect = { dist = "beta", alpha = 0.6, beta = 0.4 }"""
    value = monitored(tmp_path, text, pd.DataFrame({"y": [1] * 16 + [0] * 7}), 40, formats="html")
    assert value == pytest.approx(0.565559, abs=1e-5)
    assert_sound(read_page(tmp_path / "2024-06-01/closed/report.html"))


def test_two_binary_arms_against_brute_force(tmp_path):
    priors = "priors.p = { effect = { mean = 0, sd = 1 }, intercept = { mean = 0, sd = 2 } }"
    text = plan(
        f'type = "binary"\nevent = 1\ndue = 30\nsuccess = {{ probability = 0.975 }}\n{priors}', data='id = "id"'
    )
    ours, rng = monitored(tmp_path, text, two_by_two((14, 30), (8, 30)), 160), np.random.default_rng(0)
    a, d = (each.ravel() for each in np.meshgrid(np.linspace(-3, 3, 121), np.arange(-3.99, 3, 0.02)))

    def posterior(control, treated, n):
        log = control * a - n * np.logaddexp(0, a) + treated * (a + d) - n * np.logaddexp(0, a + d)
        return special.softmax(log - a**2 / 8 - d**2 / 2)

    drawn = rng.choice(len(a), 100_000, p=posterior(14, 8, 30))
    futures = rng.binomial(50, special.expit([a[drawn], a[drawn] + d[drawn]]))
    tables, counts = np.unique(futures.T, axis=0, return_counts=True)
    won = np.array([posterior(14 + c, 8 + t, 80)[d < 0].sum() > 0.975 for c, t in tables])
    assert ours == pytest.approx(counts @ won / counts.sum(), abs=0.006)


def test_two_continuous_arms_with_dropout_against_brute_force(tmp_path):
    """A fifth of those due are missing, so 32 of the 40 pending or still to come in each arm will count."""
    priors = """priors.p.effect = { mean = 0, sd = 1000 }\npriors.p.intercept = { mean = 0, sd = 1000 }
priors.p.residual_variance = { dist = "inverse_gamma", shape = 0.001, scale = 0.001 }"""
    text = plan(f'type = "continuous"\ndue = 30\nsuccess = {{ probability = 0.975 }}\n{priors}', data='id = "id"')
    rows = measurements(80, effect=-3, seed=3)
    rows = rows.assign(y=rows.y.mask(rows.id.between(49, 60)), day=np.where(rows.id > 60, "2024-05-20", "2024-01-01"))
    ours, rng, size = monitored(tmp_path, text, rows, 140), np.random.default_rng(0), 40_000
    seen = rows.y[:48].to_numpy().reshape(-1, 2).T
    sd = np.sqrt(23 * seen.var(axis=1, ddof=1).sum() / rng.chisquare(46, size))[:, None, None]
    future = rng.normal(rng.normal(seen.mean(axis=1)[:, None], sd / 24**0.5), sd, (size, 2, 32))
    final = np.dstack([np.broadcast_to(seen, (size, 2, 24)), future])
    won = stats.ttest_ind(final[:, 1], final[:, 0], axis=1, alternative="less").pvalue < 0.025
    assert 0.1 < won.mean() < 0.9
    assert ours == pytest.approx(won.mean(), abs=0.01)


@pytest.mark.parametrize("name", list(MODELS))
@pytest.mark.slow
def test_every_model_can_be_monitored(tmp_path, name):
    path = MODELS[name].write(tmp_path, 120)
    keys = 'better = "lower"\ndue = 30\nunit = "days"\nsuccess = { probability = 0.9 }'
    rows = pd.read_csv(tmp_path / "data.csv").assign(day=pd.date_range("2024-01-01", periods=120))
    text = path.read_text().replace('better = "lower"', keys)
    monitored(tmp_path, text, rows, 200, "2024-02-03")
    assert 0 < monitored(tmp_path, text, rows, 200, "2024-04-15", "html") < 1
    assert_sound(read_page(tmp_path / "2024-04-15/closed/report.html"))
