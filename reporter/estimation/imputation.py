"""Complete an outcome's data several times, under missing at random or with the missing outcomes shifted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analyses.core.arrays import Index
from analyses.engine.fit import Effect
from analyses.engine.integration import integrate
from analyses.engine.joint import Joint
from analyses.methods import imputation, pattern_mixture
from analyses.models.regression import Regression
from analyses.models.student import StudentRegression
from reporter.base import measures
from reporter.base.errors import InputError
from reporter.base.random_streams import stream
from reporter.estimation.conclusions import Claim
from reporter.estimation.posteriors import FittedContrast, PointEstimate, Posterior
from reporter.estimation.priors import ResolvedPrior
from reporter.plan.schema import Report
from reporter.results.record import Printed
from reporter.results.sensitivity import Delta, DeltaAnalysis
from reporter.trial.analysis_sets import AnalysisSet, Endpoint

SHIFTS = (0, 0.25, 0.5, 1, 1.5, 2, 3)  # in units of the model's scale


@dataclass(frozen=True)
class Completion:
    """One imputation of the covariates, and under each prior a draw from which outcomes are imputed."""

    endpoint: Endpoint  # whose sets hold a stand-in for each missing outcome
    missing: Index  # which of their rows those are
    draws: dict[str, imputation.Draw]  # none if no outcome is missing
    seed: int

    def sets(self, prior: ResolvedPrior, arm: int = 0, shift: float = 0) -> list[AnalysisSet]:
        """`shift` is added to the linear predictor of one arm's missing outcomes."""
        fullest = self.endpoint.sets[-1]
        if not self.draws:
            return self.endpoint.sets
        assert isinstance(fullest.model, Regression)
        y, shifts, rng = fullest.y.copy(), shift * (fullest.design.arm == arm), np.random.default_rng(self.seed)
        y[self.missing] = self.draws[prior.record.key].outcomes(fullest.model, shifts, rng)[self.missing]
        return [replace(each, y=y, model=self.endpoint.plan.model(each.design, y)) for each in self.endpoint.sets]


def complete(
    endpoint: Endpoint, arms: list[str], priors: list[ResolvedPrior], seed: int, count: int
) -> Iterator[Completion]:
    outcome = endpoint.plan
    rows = endpoint.imputable
    y, arm = endpoint.y[rows], endpoint.arm[rows]
    seen = outcome.observed(y)
    features = np.full((len(y), outcome.features(y[seen]).shape[1]), np.nan)
    features[seen] = outcome.features(y[seen])
    stand_in = endpoint.y.copy()
    stand_in[np.flatnonzero(rows)[~seen]] = np.where(np.isnan(y[~seen]), y[seen][0], y[~seen])
    for number in range(count):
        rng = stream(seed, endpoint.key, "imputation", str(number))
        columns = [covariate.values[rows] for covariate in endpoint.covariates]
        if any(np.isnan(column).any() for column in columns):
            kinds = [covariate.levels is not None for covariate in endpoint.covariates] + [False] * features.shape[1]
            columns = imputation.chained([*columns, *features.T], kinds, np.eye(len(arms))[arm], rng)
        covariates = []
        for covariate, column in zip(endpoint.covariates, columns, strict=False):
            values = np.full(len(rows), np.nan)
            values[rows] = column
            covariates.append(replace(covariate, values=values))
        filled = replace(endpoint, covariates=covariates).from_rows(stand_in, endpoint.arm, arms)
        model = filled.sets[-1].model
        if len(model.parameters) != len(endpoint.sets[-1].model.parameters):
            mend = "a covariate has a level that occurs only in incomplete rows, so it cannot be imputed. Group it."
            raise InputError.at(f"{endpoint.place}.adjust", mend)
        drawing, sampling = rng.integers(2**62, size=2).tolist()  # the same for every prior, so that they differ less
        draws = {
            prior.record.key: imputation.Draw.given(
                model, seen, prior.joint(endpoint.sets[-1], arms), np.random.default_rng(drawing)
            )
            for prior in priors
            if isinstance(model, Regression) and not seen.all()
        }
        yield Completion(filled, ~seen, draws, sampling)


def shift_missing(
    completions: list[Completion],
    complete_cases: AnalysisSet,
    arms: list[str],
    lead: FittedContrast,
    prior: ResolvedPrior,
    report: Report,
    summary: PointEstimate,
) -> DeltaAnalysis | None:
    """Repeat an arm's analysis with its missing outcomes shifted against its conclusion."""
    endpoint, arm = completions[0].endpoint, arms.index(str(lead.arm))
    outcome, fullest, claim = endpoint.plan, endpoint.sets[-1], Claim.of(lead)
    missing = int((completions[0].missing & (fullest.design.arm == arm)).sum())
    if not missing or isinstance(
        fullest.model, StudentRegression
    ):  # which would discount the shifted outcomes as outliers
        return None
    base, own = lead.effect.posterior, lead.posteriors[claim.measure].density
    held, ess = claim.probability(own) > claim.threshold, lead.posteriors[outcome.measure].ess
    inward = np.sign(np.mean(claim.region) - own.median) * measures.orientation(claim.measure)
    direction, scale = -inward if held else inward, float(f"{endpoint.primary.model.scale:.1g}")

    def joint(completion: Completion, shift: float) -> Joint:
        return prior.joint(next(each for each in completion.sets(prior, arm, shift) if each.name == lead.model), arms)

    def delta(shift: float) -> Delta:
        shifted, p = base, claim.probability(own)
        if shift:
            curves = [integrate(joint(each, shift), arm, [prior.effect], guiding=False).curve for each in completions]
            effects = [Effect(prior.effect, curve, *curve.posterior(prior.effect, points=601)) for curve in curves]
            shifted = imputation.pool_effects(effects).posterior
            p = claim.probability(shifted)
        if shift and claim.measure != outcome.measure:
            moved, observed = shifted.quantile(pattern_mixture.LEVELS), prior.joint(complete_cases, arms)
            unmoved = lead.quantiles(claim.measure, pattern_mixture.LEVELS)
            values = pattern_mixture.as_derived(observed, arm, base, moved, False, claim.measure, unmoved)
            p = pattern_mixture.chance(shifted, moved, values, claim.region)
        printed = Printed(**Posterior(outcome.measure, shifted, "mcmc", ess).printed(report, summary, base.spread))
        shown = measures.to_shown(shift + 0.0, outcome.measure)
        return Delta(shift=shown, estimate=printed, p=p, tipped=(p > claim.threshold) != held)

    return DeltaAnalysis(
        outcome=endpoint.key,
        arm=lead.arm,
        prior=lead.prior.key,
        event=claim.event,
        threshold=claim.threshold,
        missing=missing,
        worse=direction != outcome.sign,
        deltas=[delta(float(direction * scale * each)) for each in SHIFTS],
    )
