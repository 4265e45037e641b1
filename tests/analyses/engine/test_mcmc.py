from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import special

from analyses.core.errors import EngineError
from analyses.engine import mcmc, metropolis
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.engine.model import DerivedMeasure
from tests.analyses.support import fitted, table

JOINT = JointPosterior.with_defaults(table((20, 100), (10, 100)))


def sampled(settings, target, efficiency=1):
    guide = integrate(JOINT, 1, [JOINT.priors[1]])
    integrated, rng = {1: guide.curve.posterior(JOINT.priors[1])[0]}, np.random.default_rng(0)
    return mcmc.sample(JOINT, metropolis.proposer(guide, JOINT), efficiency, integrated, settings, target, rng)


def test_settings_that_suffice_are_kept():
    chains = sampled(mcmc.Settings(chains=3, iterations=900, burn_in=100), 500)
    assert (chains.theta.shape, chains.iterations, chains.sampler) == ((3, 800, 2), 900, "metropolis")
    control, effect = np.moveaxis(chains.written, 2, 0)
    differences = special.expit(control + effect) - special.expit(control)
    assert chains.derived[DerivedMeasure("risk_difference", 1)] == pytest.approx(differences)


def test_chains_that_are_too_short_run_on_to_the_target():
    assert sampled(mcmc.Settings(iterations=100), 2000).least_ess >= 2000


def test_poor_proposals_give_way_to_hamiltonian_monte_carlo():
    assert sampled(mcmc.Settings(), 1000, efficiency=0.01).sampler == "hamiltonian"


def test_a_wrong_integral_is_caught_by_the_chains():
    result = fitted(table((20, 100), (10, 100)))
    right = result.effects[1].posterior
    wrong = replace(right, x=right.x + 0.3 * right.spread)
    with pytest.raises(EngineError, match="standard errors from the integrated posterior"):
        mcmc.sample(
            result.joint,
            partial(metropolis.along_ridge, integrate(result.joint, 1, [result.joint.priors[1]]), wrong),
            1,
            {1: wrong},
            mcmc.Settings(),
            2000,
            np.random.default_rng(0),
        )
