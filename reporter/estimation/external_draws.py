"""Summarize the draws of another tool, to stand beside ours."""

from collections.abc import Iterator, Sequence

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.engine.convergence import effective_size
from reporter.base.errors import InputError, suggest
from reporter.base.spelling import identity
from reporter.estimation.contrasts import AnalysisKey, FittedContrast
from reporter.estimation.posteriors import PointEstimate, Posterior
from reporter.plan.schema import Report
from reporter.results.estimates import ExternalEstimate
from reporter.trial.endpoint import Endpoint


def compare_draws(
    endpoint: Endpoint, draws: Sequence[Array], fitted: Sequence[FittedContrast], report: Report, point: PointEstimate
) -> Iterator[ExternalEstimate]:
    """The estimate from each set of external draws, with its distance from our own posterior."""
    outcome = endpoint.outcome
    for number, (named, values) in enumerate(zip(outcome.draws, draws, strict=True)):
        key = AnalysisKey(endpoint.key, named.model or outcome.primary_model, named.prior or outcome.primary_prior)
        by_arm = {identity(each.arm or ""): each for each in fitted if each.key == key and each.is_at_primary_visit}
        ours = by_arm.get(identity(named.arm)) if named.arm else next(iter(by_arm.values()))
        if ours is None or (named.arm is None and len(by_arm) > 1):
            mend = suggest(named.arm or "", [each.arm for each in by_arm.values()])
            place = f"{endpoint.place}.draws.{number}.arm"
            raise InputError.at(place, f"must name a treatment arm by its label. {mend}")
        theirs = Posterior(outcome.measure, Density.from_draws(values), "mcmc", effective_size(values[None]))
        posterior = ours.effect.posterior
        yield ExternalEstimate(
            **key.fields,
            arm=ours.arm,
            tool=named.tool,
            draws=len(values),
            ess=theirs.ess,
            gap=(theirs.density.median - posterior.median) / posterior.spread,
            spread=theirs.density.spread / posterior.spread,
            **dict(theirs.printed(report, point, posterior.spread)),
        )
