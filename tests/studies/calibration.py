"""Simulation-based calibration (Talts and others, 2018; Modrák and others, 2023).

Parameters are drawn from the prior and data from them, by code that shares nothing with the likelihoods. Each true
value's rank in its posterior must then be uniform. Usage: python -m tests.studies.calibration [DATASETS [MODEL ...]]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import optimize, special, stats
from threadpoolctl import threadpool_limits

from analyses.core.correlations import UniformCorrelations
from analyses.core.design_matrix import Design
from analyses.core.distributions import (
    Beta,
    Gamma,
    Half,
    InverseGammaVariance,
    Mixture,
    Normal,
    SharedExponential,
    StudentT,
)
from analyses.core.errors import EngineError
from analyses.engine import mcmc
from analyses.engine.fit import fit
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.methods.hierarchy import Hierarchy
from analyses.models.counts import NegativeBinomial, Poisson
from analyses.models.linear import Linear, LogLinear
from analyses.models.logistic import Logistic
from analyses.models.one_parameter import Binomial, Location
from analyses.models.ordinal import ProportionalOdds
from analyses.models.relative_risk import RelativeRisk
from analyses.models.repeated.mmrm import RepeatedMeasures
from analyses.models.student import StudentRegression
from analyses.models.survival.cox import Cox

SIZES = (8, 16, 40, 100)
ESS = 1000
ALPHA = 0.001  # for each model, over all its quantities
SLOPE, RARE, SD = Normal(0, 1), Normal(-1.5, 1.5), Half(Normal(0, 2))


def draw(priors, rng):
    rate = rng.gamma(SharedExponential.shape, 1 / SharedExponential.shape)  # for the priors that share one
    return np.array(
        [
            rng.exponential(prior.scale / rate)
            if isinstance(prior, SharedExponential)
            else float(prior.quantile(np.asarray(rng.random())))
            for prior in priors
        ]
    )


def regression(build, intercept, extras, outcome, clustered=False, effect=SLOPE):
    """With an arm and one covariate. `outcome` takes the linear predictor and the extras."""

    def case(n, rng):
        priors = (intercept, effect, SLOPE, *extras, *[Half(Normal(0, 1))] * clustered)
        truth, arm, x, site = (
            draw(priors, rng),
            np.arange(n) % 2,
            rng.normal(size=n),
            np.arange(n) // 2 % max(2, n // 8),
        )
        eta = truth[0] + truth[1] * arm + truth[2] * x + clustered * truth[-1] * rng.normal(size=n)[site]
        design = Design.of(arm, 2, x[:, None], cluster=site if clustered else None)
        return JointPosterior(build(design, outcome(eta, truth[3:], rng)).compact, priors, "written"), truth

    return case


def normal(eta, extras, rng):
    return rng.normal(eta, extras[0])


def bernoulli(eta, extras, rng):
    return (rng.logistic(eta) > 0) * 1.0


def counts(eta, extras, rng):
    exposure = rng.uniform(0.5, 2, len(eta))
    mean = exposure * np.exp(eta)
    y = rng.negative_binomial(1 / extras[0], 1 / (1 + extras[0] * mean)) if len(extras) else rng.poisson(mean)
    return np.column_stack([y, exposure])


def levels(eta, gaps, rng):
    cutpoints = np.cumsum([0, *gaps])
    return np.searchsorted(cutpoints - cutpoints.mean(), rng.logistic(eta)) * 1.0


def times(eta, extras, rng, unit=0):
    """Weibull, with censoring. With a `unit`, events are seen only at its multiples."""
    event, censored = (rng.exponential(np.exp(-eta))) ** 0.7, rng.uniform(0.5, 5, len(eta))
    event, censored = (np.ceil(each / unit) * unit if unit else each for each in (event, censored))
    return np.column_stack([np.minimum(event, censored), event <= censored])


def without_intercept(case):
    """For a model that leaves it out."""

    def narrowed(n, rng):
        joint, truth = case(n, rng)
        return replace(joint, priors=joint.priors[1:]), truth[1:]

    return narrowed


def marginal(n, rng):
    """With the historical prior on the control arm's risk, averaged over the covariate."""
    priors, arm, x = (HISTORY, SLOPE, Normal(0, 2)), np.arange(n) % 2, rng.normal(size=n)
    log_odds, effect, slope = draw(priors, rng)
    intercept = optimize.brentq(lambda a: special.expit(a + slope * x).mean() - special.expit(log_odds), -60, 60)
    y = bernoulli(intercept + effect * arm + slope * x, [], rng)
    return JointPosterior(Logistic(Design.of(arm, 2, x[:, None]), y), priors, "control"), np.array(
        [intercept, effect, slope]
    )


def risk_ratio(n, rng):
    priors, arm = (RARE, SLOPE), np.arange(n) % 2
    average, ratio = draw(priors, rng)

    def imbalance(control):
        return special.log_expit(2 * average - control) - special.log_expit(control) - ratio

    control = special.expit(optimize.brentq(imbalance, -40, 40))
    y = rng.random(n) < control * np.exp(ratio * arm)
    return JointPosterior(RelativeRisk(Design.of(arm, 2), y * 1.0), priors), np.array([average, ratio])


def repeated(n, rng):
    """Three visits, with dropout that depends on the first."""
    n, priors = max(n, 12), (*(SLOPE, SLOPE) * 3, *[Gamma(4, 0.3)] * 3, *[UniformCorrelations(size=3)] * 3)
    truth, arm, wishart = draw(priors, rng), np.arange(n) % 2, stats.invwishart(4, np.eye(3)).rvs(random_state=rng)
    a, b, c = (wishart / np.sqrt(np.outer(*[np.diag(wishart)] * 2)))[np.tril_indices(3, -1)]
    truth[9:] = a, b, (c - a * b) / np.sqrt((1 - a**2) * (1 - b**2))
    covariance = np.array([[1, a, b], [a, 1, c], [b, c, 1]]) * np.outer(truth[6:9], truth[6:9])
    y = truth[0:6:2] + np.outer(arm, truth[1:6:2]) + rng.multivariate_normal(np.zeros(3), covariance, n)
    y[(np.arange(n) > 7) & (rng.logistic(y[:, 0]) > 1), 2] = np.nan
    return JointPosterior(RepeatedMeasures(Design.of(arm, 2), y, 2), priors, "written"), truth


def proportion(n, rng):
    (truth,) = draw([prior := Beta(0.5, 3)], rng)
    return JointPosterior(Binomial(rng.binomial(n, truth), n), (prior,)), np.array([truth])


def location(prior, estimated):
    def case(n, rng):
        (truth,), se = draw([prior], rng), 2 / n**0.5
        error = rng.standard_t(n - 1) if estimated else rng.normal()
        return JointPosterior(
            Location(truth + se * error, se, SLOPE, 1, n - 1 if estimated else None), (prior,)
        ), np.array([truth])

    return case


@dataclass(frozen=True, eq=False)
class Probit(Logistic):
    """Wrong on purpose: about the probit link."""

    def row_log_likelihood(self, eta, extras):
        return super().row_log_likelihood(1.7 * eta, extras)

    def scores(self, eta, extras, weights):
        return 1.7 * super().scores(1.7 * eta, extras, weights)[0], extras


def halved(design, y):
    """Wrong on purpose: it ignores half the data, which leaves every parameter's ranks uniform."""
    return Linear(replace(design, weights=(np.arange(len(y)) < len(y) / 2) * 1.0), y)


COX = partial(Cox, horizon=2.0)
HISTORY = Mixture((0.6, 0.2, 0.2), (Normal(-1, 0.15), Normal(-0.8, 0.5), Normal(0, 2)))
MODELS = {
    "linear": regression(Linear, SLOPE, [InverseGammaVariance(3, 3)], normal),
    "log-normal": regression(LogLinear, SLOPE, [SD], normal, effect=StudentT(3, 0, 0.5)),
    "Student t": regression(
        StudentRegression,
        SLOPE,
        [Gamma(4, 0.3), Gamma(2, 10)],
        lambda eta, e, rng: eta + e[0] * rng.standard_t(e[1], len(eta)),
    ),
    "logistic": regression(Logistic, RARE, [], bernoulli),
    "risk ratio": risk_ratio,
    "Poisson": regression(Poisson, RARE, [], counts),
    "negative binomial": regression(NegativeBinomial, Normal(-0.5, 1.5), [Gamma(1, 1)], counts),
    "ordinal": regression(partial(ProportionalOdds, levels=4), RARE, [SharedExponential(1)] * 2, levels),
    "time to event": without_intercept(regression(COX, RARE, [], times)),
    "time to event, tied": without_intercept(regression(COX, RARE, [], partial(times, unit=1))),
    "time to event, clustered": without_intercept(regression(COX, RARE, [], times, clustered=True)),
    "repeated": repeated,
    "linear, clustered": regression(Linear, SLOPE, [Gamma(4, 0.3)], normal, clustered=True),
    "logistic, clustered": regression(Logistic, RARE, [], bernoulli, clustered=True),
    "borrowing": marginal,
    "subgroups": None,
    "proportion": proportion,
    "mean": location(SLOPE, estimated=True),
    "published estimate": location(StudentT(1, 0, 0.7), estimated=False),
}
WRONG = {
    "wrong link": regression(Probit, RARE, [], bernoulli),
    "half the data": regression(halved, SLOPE, [InverseGammaVariance(3, 3)], normal),
}


def subgroups(n, rng):
    """The first of three subgroups' shrunken effects."""
    spread = Half(Normal(0, 0.5))
    effects, arm, curves = rng.normal(*draw([SLOPE, spread], rng), 3), np.arange(n) % 2, []
    for effect in effects:
        y = bernoulli(draw([RARE], rng) + effect * arm, [], rng)
        joint = JointPosterior(Logistic(Design.of(arm, 2), y).compact, (RARE, SLOPE), "written")
        curves.append(integrate(joint, 1, [Normal(0, 1.5)], guiding=False).curve)
    return Hierarchy(np.linspace(-10, 10, 1601), curves, SLOPE, spread).posterior(0), effects[0]


def one(name, seed):
    """Whether the effect's 95% and 50% HPD intervals hold it; then the ranks. None if the engine refuses."""
    rng, n = np.random.default_rng([seed, *name.encode()]), SIZES[seed % len(SIZES)]
    with threadpool_limits(1):
        if name == "subgroups":
            posterior, effect, ranks = *subgroups(n, rng), []
        else:
            joint, truth = (MODELS | WRONG)[name](n, rng)
            try:
                ((_, fitted),) = fit({"": joint}, mcmc.Settings(), ESS, {"": rng})
            except EngineError as error:
                print(name, seed, error, file=sys.stderr)
                return None
            index = joint.model.effects[-1]
            posterior, effect, ranks = fitted.effects[index].posterior, truth[index], []
            if chains := fitted.chains:
                written = chains.written.reshape(-1, len(truth))
                whole = (
                    Linear(replace(joint.model.design, weights=np.ones(n)), joint.model.y)
                    if name == "half the data"
                    else joint.model
                )
                fits = whole.log_likelihood(np.vstack([truth, written[::4]]) @ np.linalg.inv(whole.as_written).T)
                ranks = [*(written < truth).mean(axis=0), (fits[1:] < fits[0]).mean()]
    covered = [lower < effect < upper for lower, upper in map(posterior.hpd, (0.95, 0.5))]
    return [*covered, posterior.below(effect), *ranks]


@dataclass
class Calibration:
    datasets: int
    refused: int
    coverage: np.ndarray  # of the 95% and the 50% interval
    p: float  # the smallest of its tests, times their number


def calibrate(name, datasets, mapping=map):
    found = np.array([each for each in mapping(partial(one, name), range(datasets)) if each])
    tests = [
        stats.binomtest(int(hits.sum()), len(found), level).pvalue
        for hits, level in zip(found.T, (0.95, 0.5), strict=False)
    ]
    for ranks in found.T[2:]:  # for a shift, and then for a wrong width
        tests += [stats.kstest(each, "uniform").pvalue for each in (ranks, np.abs(2 * ranks - 1))]
    return Calibration(datasets, datasets - len(found), found[:, :2].mean(axis=0), min(1, min(tests) * len(tests)))


if __name__ == "__main__":
    sound = True
    print(
        "| Model | Data sets | Refused | In the 95% interval | In the 50% | P |\n| --- | --: | --: | --: | --: | --: |"
    )
    with ProcessPoolExecutor() as pool:
        for name in sys.argv[2:] or MODELS | WRONG:
            c = calibrate(name, int(sys.argv[1]) if sys.argv[1:] else 1000, partial(pool.map, chunksize=5))
            sound &= (c.p > ALPHA) == (name in MODELS)
            print(
                f"| {name} | {c.datasets:,} | {c.refused} | {c.coverage[0]:.1%} | {c.coverage[1]:.1%} | {c.p:.2g} |",
                flush=True,
            )
    sys.exit(not sound)
