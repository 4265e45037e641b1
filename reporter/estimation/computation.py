"""Record how a fit was computed, and keep the little of its draws that figures need."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.engine.convergence import autocorrelation
from analyses.engine.fit import Fit
from analyses.engine.mcmc import Chains, Settings
from reporter.base import precision
from reporter.base.measures import NUMBER
from reporter.estimation.contrasts import AnalysisKey
from reporter.estimation.posteriors import Posterior
from reporter.plan.schema import Plan, Report
from reporter.results.computation import Agreement, FitRecord, SampledParameter
from reporter.results.record import ParameterName, Printed

TRACE_POINTS = 400
LAGS = 20
MOST_TRACES = 8


@dataclass(frozen=True)
class PosteriorDraws:
    names: list[ParameterName]
    chains: Chains


@dataclass(frozen=True)
class Trace:
    parameter: ParameterName
    iterations: range
    draws: Array  # chains by `iterations`
    autocorrelation: Array
    density: Density


def traces(chains: Chains, names: list[ParameterName]) -> list[Trace]:
    """The traces of the first few parameters, covariates last."""
    step = max(1, chains.written.shape[1] // TRACE_POINTS)
    iterations = range(chains.burn_in + 1, chains.iterations + 1, step)
    ranks = [(name.role != "effect", name.place or 0, bool(name.covariate)) for name in names]
    chosen = sorted(range(len(names)), key=ranks.__getitem__)
    draws = {index: chains.written[:, :, index] for index in sorted(chosen[:MOST_TRACES])}
    return [
        Trace(names[index], iterations, each[:, ::step].copy(), autocorrelation(each, LAGS), Density.from_draws(each))
        for index, each in draws.items()
    ]


def mcmc_settings(plan: Plan) -> Settings:
    return Settings(plan.mcmc.chains, plan.mcmc.iterations, plan.mcmc.burn_in)


def record_fit(key: AnalysisKey, fit: Fit, names: list[ParameterName], report: Report, ess_target: int) -> FitRecord:
    chains = fit.chains
    assert chains is not None
    draws = np.moveaxis(chains.written, 2, 0)  # by parameter
    posteriors = [Posterior.from_draws(NUMBER, own, each) for own, each in zip(draws, chains.diagnostics, strict=True)]
    parameters = []
    for name, posterior, diagnostics in zip(names, posteriors, chains.diagnostics, strict=True):
        density = posterior.density
        interval = density.hpd(report.level) if report.interval == "hpd" else density.eti(report.level)
        decimals = min(precision.for_spread(density.spread), precision.for_error(posterior.error))
        printed = Printed(measure=NUMBER.name, point=density.median, interval=interval, decimals=decimals)
        parameters.append(SampledParameter.copying(printed, diagnostics, parameter=name, sd=density.sd))
    agreement = [
        Agreement.copying(
            names[index],
            integrated=effect.posterior.median,
            sampled=posteriors[index].density.median,
            decimals=precision.for_error(chains.diagnostics[index].mcse),
            limit_error=fit.accuracy[index].limit,
            probability_error=fit.accuracy[index].probability,
            bayes_factor_error=fit.accuracy[index].bayes_factor,
        )
        for index, effect in fit.effects.items()
    ]
    return FitRecord.copying(chains, **key.fields, ess_target=ess_target, parameters=parameters, agreement=agreement)
