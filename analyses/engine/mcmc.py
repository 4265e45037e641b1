"""Sample the joint posterior until the chains converge and agree with the integrated effects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.core.errors import EngineError
from analyses.engine import hamiltonian, metropolis
from analyses.engine.convergence import Diagnostics, diagnose, effective_size
from analyses.engine.joint import JointPosterior
from analyses.engine.model import DerivedMeasure

RHAT_LIMIT = 1.01
AGREEMENT_LIMIT = 4.0  # Monte Carlo standard errors
CHECKED_QUANTILES = np.array([0.1, 0.5, 0.9])
LEAST_EFFICIENCY = 0.12  # below this, Hamiltonian Monte Carlo is the faster sampler
MOST_CELLS = 4e7  # draws times parameters held in memory

Sampler = Literal["metropolis", "hamiltonian"]


@dataclass(frozen=True)
class Settings:
    """The number and length of the chains at the first attempt."""

    chains: int = 4
    iterations: int | None = None  # for each chain, with the burn-in; by default, enough for the model's ESS target
    burn_in: int | None = None


@dataclass(frozen=True, eq=False)
class Chains:
    """The draws that were kept, with their derived measures and diagnostics."""

    theta: Array  # chains by kept iterations by parameters
    written: Array  # the same, with the intercept as an equation writes it
    derived: dict[DerivedMeasure, Array]  # each is chains by kept iterations
    diagnostics: list[Diagnostics]  # of `written`
    derived_diagnostics: dict[DerivedMeasure, Diagnostics]
    sampler: Sampler
    burn_in: int
    acceptance: float
    disagreement: float  # the largest gap from the integrated effects, in Monte Carlo standard errors

    @property
    def iterations(self) -> int:
        """The length of each chain, with the burn-in."""
        return self.burn_in + int(self.theta.shape[1])

    @property
    def flat(self) -> Array:
        """`theta` of all chains together, draws by parameters."""
        return self.theta.reshape(-1, self.theta.shape[2])

    @property
    def least_ess(self) -> float:
        return min(each.ess for each in [*self.diagnostics, *self.derived_diagnostics.values()])

    @property
    def worst_rhat(self) -> float:
        return max(each.rhat for each in [*self.diagnostics, *self.derived_diagnostics.values()])

    def passes(self, ess_target: int) -> bool:
        """Whether the chains have converged, are long enough and agree with the integrated effects."""
        return self.least_ess >= ess_target and self.worst_rhat < RHAT_LIMIT and self.disagreement < AGREEMENT_LIMIT


def sample(
    joint: JointPosterior,
    propose: metropolis.Proposer,
    efficiency: float,
    integrated: Mapping[int, Density],
    settings: Settings,
    ess_target: int,
    rng: np.random.Generator,
) -> Chains:
    """Chains that pass every check: run as set, then longer, then with the other sampler.

    `efficiency` is that of the proposals, and `integrated` holds the effects' posteriors by index. If no attempt
    passes, it raises `EngineError`.
    """
    most = int(MOST_CELLS / settings.chains / len(joint.priors))
    sampler: Sampler = "metropolis" if efficiency > LEAST_EFFICIENCY else "hamiltonian"
    usual = min(ess_target // 20, (settings.iterations or ess_target) // 10)
    burn_in = usual if settings.burn_in is None else settings.burn_in
    enough = ess_target * (max(2, round(3 / efficiency - 1.5)) if sampler == "metropolis" else 2) // settings.chains
    kept = settings.iterations - burn_in if settings.iterations else min(enough, most)
    for attempt in range(6):
        if sampler == "metropolis":
            u, acceptance = metropolis.sample(joint, propose, settings.chains, burn_in + kept, rng)
        else:
            burn_in = max(burn_in, 450)
            u, acceptance = hamiltonian.sample(joint, joint.modes[[0]], settings.chains, burn_in + kept, burn_in, rng)
        chains = _examine(joint, u[:, burn_in:], integrated, sampler, burn_in, acceptance)
        if chains.passes(ess_target) and (chains := _with_derived(joint, chains, rng)).passes(ess_target):
            return chains
        needed = kept * max(1.25 * ess_target / max(chains.least_ess, 1), 1.5)
        if sampler == "metropolis" and (attempt >= 3 or needed > min(most, 100 * ess_target / settings.chains)):
            sampler, kept = "hamiltonian", 2 * ess_target // settings.chains
        elif sampler == "hamiltonian" and needed > min(most, 40 * ess_target / settings.chains):
            break
        else:
            kept = int(np.ceil(needed / 500) * 500)
    raise EngineError(
        f"after {chains.iterations:,} iterations the chains had R-hat {chains.worst_rhat:.3f} (limit {RHAT_LIMIT}) and "
        f"an effective sample size of {chains.least_ess:,.0f} (target {ess_target:,}), and lay "
        f"{chains.disagreement:.1f} standard errors from the integrated posterior (limit {AGREEMENT_LIMIT:g})"
    )


def _examine(
    joint: JointPosterior, u: Array, effects: Mapping[int, Density], sampler: Sampler, burn_in: int, acceptance: float
) -> Chains:
    theta = joint.constrain(u)
    written = theta @ joint.model.as_written.T
    diagnostics = [diagnose(written[:, :, index]) for index in range(theta.shape[2])]
    disagreement = max(_disagreement(theta[:, :, index], posterior) for index, posterior in effects.items())
    return Chains(theta, written, {}, diagnostics, {}, sampler, burn_in, acceptance, disagreement)


def _with_derived(joint: JointPosterior, chains: Chains, rng: np.random.Generator) -> Chains:
    """The chains with their derived measures. A point that a rejection repeats is worked out only once."""
    moved = np.r_[True, np.diff(chains.flat, axis=0).any(axis=1)]
    place = (np.cumsum(moved) - 1).reshape(chains.theta.shape[:2])
    derived = {key: draws[place] for key, draws in joint.model.derived(chains.flat[moved], rng).items()}
    return replace(chains, derived=derived, derived_diagnostics={key: diagnose(each) for key, each in derived.items()})


def _disagreement(draws: Array, posterior: Density) -> float:
    """How far the share of draws below the integrated quantiles is from nominal, in standard errors."""
    gaps = []
    for share, value in zip(CHECKED_QUANTILES, posterior.quantile(CHECKED_QUANTILES), strict=True):
        below = (draws < value).astype(float)
        gaps.append(abs(below.mean() - share) / np.sqrt(share * (1 - share) / effective_size(below)))
    return float(max(gaps))
