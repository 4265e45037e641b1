"""Repeated measures: REML against mmrm, and the scale of defaults."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.core.errors import ConvergenceError
from analyses.engine.joint import JointPosterior
from analyses.models.repeated.collapsed_curves import CollapsedIntegrator
from analyses.models.repeated.covariance_posterior import CovariancePosterior
from analyses.models.repeated.mmrm import RepeatedMeasures
from tests.support import plan

HERE = Path(__file__).parent
KEYS = 'type = "repeated"\nfile = "../visits.csv"\nvisit = "visit"\nprimary_visit = "Week 12"\n'


@pytest.mark.parametrize("units", [(1, 1, 1), (1e5, 1, 1e-3)])
def test_reml_is_that_of_mmrm_whatever_the_scale_of_each_visit(units):
    rows = pd.read_csv(HERE / "trial.csv")[:45].set_index("id")
    wide = pd.read_csv(HERE / "visits.csv").pivot(index="id", columns="week", values="y").reindex(rows.index)
    kept = wide.notna().any(axis=1) & rows.x.notna()
    arm = rows.arm[kept].map({"placebo": 0, "low": 1, "high": 2}).to_numpy()
    model = RepeatedMeasures(Design.of(arm, 3, rows[["x"]][kept].to_numpy()), wide[kept].to_numpy() * units, 2)
    theirs = {each["_row"]: each for each in json.loads((HERE / "mmrm.json").read_text())}
    names = [(f"week{at + 1}{term}", units[at]) for at in range(3) for term in ("", ":armlow", ":armhigh", ":x")]
    for (name, unit), ours in zip(names, model.classical(0.95), strict=True):
        estimate, se, df = (theirs[name][key] for key in ("estimate", "se", "df"))
        assert ours.estimate / unit == pytest.approx(estimate, abs=1e-3 * se)
        assert ours.se / unit == pytest.approx(se, rel=1e-3)
        assert (ours.interval[1] - ours.estimate) / ours.se == pytest.approx(stats.t.ppf(0.975, df), rel=1e-4)


def too_few_at_the_last_visit():
    """Its four values are fitted exactly by the arm and the two earlier visits, so REML has no maximum."""
    y = np.random.default_rng(0).normal(size=(40, 3))
    y[4:, 2] = np.nan
    return y


def test_reml_that_has_no_maximum_gives_no_estimate():
    with pytest.raises(ConvergenceError):
        RepeatedMeasures(Design.of(np.arange(40) % 2, 2), too_few_at_the_last_visit(), 0).classical(0.95)


def test_defaults_take_the_scale_of_their_own_visit(run, visits):
    y = np.random.default_rng(0).normal(3, 1, (60, 3)) * [1000, 30, 1]
    report = run(plan(KEYS, data='id = "id"'), visits(y))
    weak, skeptical = (
        {(t.parameter.role, t.parameter.visit): t.values for t in p.terms} for p in report.results.outcomes[0].priors
    )
    sds = y.std(axis=0, ddof=1)
    assert skeptical["effect", "Week 12"]["sd"] == pytest.approx(0.2 * sds[2])
    assert weak["effect", "Week 2"]["sd"] == pytest.approx(5 * sds[0])
    assert weak["intercept", "Week 6"] == pytest.approx({"mean": y[:, 1].mean(), "sd": 2.5 * sds[1]})
    theirs = stats.ttest_ind(y[1::2, 2], y[::2, 2]).confidence_interval()
    assert report.estimate(visit="Week 12").eti == pytest.approx(theirs, abs=0.02 * np.ptp(theirs))


def test_many_correlated_visits_leave_each_its_own_t_interval():
    rng, arm = np.random.default_rng(0), np.arange(60) % 2
    y = 4 * rng.normal(size=(60, 1)) + np.cumsum(rng.normal(size=(60, 7)), axis=1)
    model = RepeatedMeasures(Design.of(arm, 2), y, 3)
    curve = CollapsedIntegrator(CovariancePosterior(JointPosterior.with_defaults(model), model)).curves()[
        model.effects[3]
    ][0]
    exact = stats.ttest_ind(y[arm == 1, 3], y[arm == 0, 3]).confidence_interval()
    ours = curve.posterior(model.parameters[model.effects[3]].default)[0].eti(0.95)
    assert np.ptp(ours) == pytest.approx(np.ptp(exact), rel=0.04)
