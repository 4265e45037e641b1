"""The programs for other tools."""

import subprocess

import numpy as np
import pytest

import reporter
from tests.studies import programs
from tests.support import continuous, measurements


def test_each_tool_gets_the_prior_in_its_own_convention(appendix, tmp_path):
    label = 'labels = { drug = "*/ `x\' $5 \\"; system(1)" }'
    appendix(
        continuous("priors.p.effect = { mean = -1, sd = 4 }", arms=f'control = "placebo"\n{label}'), measurements()
    )
    text = {path.parent.name: path.read_text() for path in (tmp_path / "out/programs").glob("*/*")}
    assert '"normal(-1, 4)", coef = "t1"' in text["brms"]
    assert "delta1 ~ dnorm(-1, 0.0625)" in text["jags"]
    assert "delta1 ~ normal(mean = -1, var = 16)" in text["sas"]
    assert "prior({y:t1}, normal(-1, 16))" in text["stata"]
    assert all("t1: x_5_system_1" in each and "system(" not in each for each in text.values())
    with pytest.raises(reporter.InputError, match="within the appendix folder"):
        reporter.extract(tmp_path / "out", tmp_path / "out/data")


@pytest.mark.slow
def test_the_jags_programs_agree_and_their_draws_can_be_shown(appendix, tmp_path):
    try:
        subprocess.run(["Rscript", "-e", "library(rjags)"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("R with rjags is not installed")
    job = programs.programs_of(programs.unusual_plan(tmp_path), tmp_path, "jags")[1]
    assert np.abs(programs.gaps(*job)).max() < programs.LIMIT
    named = 'draws = [{ tool = "JAGS", file = "data/jags-y-adjusted-half.csv", model = "adjusted", prior = "half" }]'
    assert abs(appendix(continuous(programs.UNUSUAL + named), formats="html").external[0].gap) < 0.02
