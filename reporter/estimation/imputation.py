"""Complete an outcome's data several times, under missing at random or with the missing outcomes shifted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from analyses.core.arrays import Index
from analyses.engine.fit import Effect
from analyses.engine.integration import integrate
from analyses.methods import imputation, pattern_mixture
from analyses.models.regression import Regression
from reporter.base.errors import InputError
from reporter.base.random_streams import stream
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.posteriors import PointEstimate, Posterior
from reporter.estimation.priors import ResolvedPrior
from reporter.plan.schema import Report
from reporter.results.sensitivity import Delta, DeltaAnalysis
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint

SHIFTS = (0, 0.25, 0.5, 1, 1.5, 2, 3)  # in units of the model's scale


@dataclass(frozen=True)
class Completion:
    """One imputation of the covariates, and under each prior a draw from which outcomes are imputed."""

    endpoint: Endpoint  # whose sets hold a stand-in for each missing outcome
    missing: Index  # which of their rows those are
    draws: dict[str, imputation.ImputationDraw]  # by prior; none if no outcome is missing
    seed: int
    complete_cases: AnalysisSet  # of the primary model, with nothing imputed

    def analysis_set(self, model: str, prior: str, arm: int = 0, shift: float = 0) -> AnalysisSet:
        """A model's completed rows. `shift` is added to the linear predictor of one arm's missing outcomes."""
        rows, fullest = self.endpoint.sets[model], self.endpoint.fullest_set
        if not self.draws:
            return rows
        assert isinstance(fullest.model, Regression)
        y, shifts, rng = fullest.y.copy(), shift * (fullest.design.arm == arm), np.random.default_rng(self.seed)
        y[self.missing] = self.draws[prior].outcomes(fullest.model, shifts, rng)[self.missing]
        return replace(rows, y=y, model=self.endpoint.modeler.model(rows.design, y))


def impute(endpoint: Endpoint, priors: Mapping[str, ResolvedPrior], seed: int) -> Iterator[Completion]:
    """The multiple imputations of an outcome's missing values and covariates."""
    rows, arms = endpoint.is_imputable, endpoint.arms
    y, arm = endpoint.y[rows], endpoint.arm[rows]
    seen = endpoint.modeler.is_analyzable(y)
    known = endpoint.missing_data.as_predictors(y[seen])
    predictors = np.full((len(y), known.shape[1]), np.nan)
    predictors[seen] = known
    stand_in = endpoint.y.copy()
    stand_in[np.flatnonzero(rows)[~seen]] = np.where(np.isnan(y[~seen]), y[seen][0], y[~seen])
    for number in range(endpoint.imputations):
        rng = stream(seed, endpoint.key, "imputation", str(number))
        columns = [covariate.values[rows] for covariate in endpoint.covariates]
        if any(np.isnan(column).any() for column in columns):
            kinds = [covariate.levels is not None for covariate in endpoint.covariates] + [False] * known.shape[1]
            columns = imputation.chained_equations([*columns, *predictors.T], kinds, np.eye(len(arms))[arm], rng)
        covariates = []
        for covariate, column in zip(endpoint.covariates, columns, strict=False):
            values = np.full(len(rows), np.nan)
            values[rows] = column
            covariates.append(replace(covariate, values=values))
        filled = replace(endpoint, covariates=covariates).with_rows(stand_in, endpoint.arm, arms)
        model = filled.fullest_set.model
        if len(model.parameters) != len(endpoint.fullest_set.model.parameters):
            mend = "a covariate has a level that occurs only in incomplete rows, so it cannot be imputed. Group it."
            raise InputError.at(f"{endpoint.place}.adjust", mend)
        drawing, sampling = rng.integers(2**62, size=2).tolist()  # the same for every prior, so that they differ less
        draws = {}
        for key, prior in priors.items():
            if isinstance(model, Regression) and not seen.all():
                joint = prior.joint(endpoint.fullest_set)
                draws[key] = imputation.ImputationDraw.given(model, seen, joint, np.random.default_rng(drawing))
        yield Completion(filled, ~seen, draws, sampling, endpoint.primary_set)


def delta_analysis(
    completions: list[Completion], lead: FittedContrast, prior: ResolvedPrior, report: Report, point: PointEstimate
) -> DeltaAnalysis | None:
    """Repeat a contrast's analysis with its treatment arm's missing outcomes shifted against its conclusion."""
    endpoint, arm, claim = completions[0].endpoint, lead.contrast.treated, lead.claim_at_stake
    complete_cases = completions[0].complete_cases
    measure, index = endpoint.outcome.measure, complete_cases.contrasts[lead.contrast]
    missing = int((completions[0].missing & (endpoint.fullest_set.design.arm == arm)).sum())
    if not (missing and endpoint.missing_data.can_shift_imputations):
        return None
    base, unshifted = lead.effect.posterior, lead.chance(claim).p
    holds, ess = bool(claim.is_met(unshifted)), lead.posteriors[measure].ess
    inward = np.sign(np.mean(claim.region) - lead.posteriors[claim.measure].density.median) * claim.measure.orientation
    direction, scale = -inward if holds else inward, float(f"{endpoint.primary_set.model.scale:.1g}")

    def effect(completion: Completion, shift: float) -> Effect:
        joint = prior.joint(completion.analysis_set(lead.key.model, lead.key.prior, arm, shift))
        curve = integrate(joint, index, [prior.effect], guiding=False).curve
        return Effect(prior.effect, curve, *curve.posterior(prior.effect, points=601))

    def delta(shift: float) -> Delta:
        shifted, p = base, unshifted
        if shift:
            shifted = imputation.pool_effects([effect(each, shift) for each in completions]).posterior
            p = shifted.between(*claim.region)
        if shift and claim.measure != measure:
            moved, observed = shifted.quantile(pattern_mixture.LEVELS), prior.joint(complete_cases)
            unmoved = lead.matching_quantiles(claim.measure, pattern_mixture.LEVELS)
            values = pattern_mixture.derived_under_shift(
                observed, index, base, moved, False, claim.measure.model_name, unmoved
            )
            p = pattern_mixture.region_probability(shifted, moved, values, claim.region)
        printed = Posterior(measure, shifted, "mcmc", ess).printed(report, point, base.spread)
        tipped = bool(claim.is_met(p)) != holds
        return Delta(shift=measure.to_reader_scale(shift + 0.0), estimate=printed, p=p, tipped=tipped)

    deltas = [delta(float(direction * scale * each)) for each in SHIFTS]
    worse = direction != endpoint.outcome.benefit_sign
    return DeltaAnalysis.copying(lead.key, lead, claim, event=claim.kind, missing=missing, worse=worse, deltas=deltas)
