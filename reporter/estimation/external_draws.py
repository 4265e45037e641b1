"""Summarize the draws of another tool, to stand beside ours."""

from collections.abc import Iterator, Sequence

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.engine.convergence import effective_size
from reporter.base.errors import InputError, suggest
from reporter.estimation.posteriors import FittedContrast, PointEstimate, Posterior
from reporter.plan.schema import Report
from reporter.results.estimates import ExternalEstimate
from reporter.tables.cells import identity


def compare_draws(
    key: str, draws: Sequence[Array], contrasts: Sequence[FittedContrast], report: Report, summary: PointEstimate
) -> Iterator[ExternalEstimate]:
    outcome = contrasts[0].outcome
    for number, (named, values) in enumerate(zip(outcome.draws, draws, strict=True)):
        fit = named.model or outcome.primary_model, named.prior or outcome.prior_names[0], outcome.main_visit
        fitted = {
            identity(each.arm or ""): each for each in contrasts if (each.model, each.prior.key, each.visit) == fit
        }
        ours = fitted.get(identity(named.arm)) if named.arm else next(iter(fitted.values()))
        if ours is None or (named.arm is None and len(fitted) > 1):
            mend = suggest(named.arm or "", [each.arm for each in fitted.values()])
            raise InputError.at(f"outcomes.{key}.draws.{number}.arm", f"must name a treatment arm by its label. {mend}")
        theirs = Posterior(outcome.measure, Density.from_draws(values), "mcmc", effective_size(values[None]))
        posterior = ours.effect.posterior
        yield ExternalEstimate(
            outcome=key,
            model=ours.model,
            prior=ours.prior.key,
            arm=ours.arm,
            tool=named.tool,
            draws=len(values),
            ess=theirs.ess,
            gap=(theirs.density.median - posterior.median) / posterior.spread,
            spread=theirs.density.spread / posterior.spread,
            **theirs.printed(report, summary, posterior.spread),
        )
