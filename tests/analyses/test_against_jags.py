"""Each model beside JAGS under the same priors. `python -m tests.benchmarks.models --record` writes jags.json."""

import json

import numpy as np
import pytest

import reporter
from reporter.project import Project
from tests.benchmarks.cases import CASES
from tests.support import ROOT, assert_gradient_is_slope

JAGS = json.loads((ROOT / "tests/benchmarks/jags.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_the_effect_agrees_within_four_monte_carlo_errors(name, tmp_path):
    case, theirs = CASES[name], JAGS[name]
    results = reporter.analyze(case.write(tmp_path, 300), out=tmp_path / "out")
    wanted = {"model": case.model, **case.fields}
    ours = next(
        e
        for e in results.estimates
        if e.measure.startswith(("log_", "mean_")) and all(getattr(e, key) == value for key, value in wanted.items())
    )
    error = theirs["sd"] / np.sqrt(theirs["ess"])
    assert ours.mean == pytest.approx(theirs["mean"], abs=4 * error)
    assert ours.sd == pytest.approx(theirs["sd"], abs=4 * error)


@pytest.mark.parametrize("name", list(CASES)[:8])
def test_the_gradient_is_the_slope_of_the_density(name, tmp_path):
    model = Project.read(CASES[name].write(tmp_path, 120), None).trial.endpoints[0].sets[-1].model
    assert_gradient_is_slope(model.compact, "centered", 1e-3)
