"""Complete an outcome's data several times, under missing at random or with the missing outcomes shifted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analyses import imputation
from analyses.arrays import Index
from analyses.fit import Effect
from analyses.integration import integrate
from analyses.models.regression import Regression
from reporter import measures
from reporter.analysis.conclusions import Claim
from reporter.analysis.estimates import Contrast, Posterior, Summary
from reporter.analysis.priors import ResolvedPrior
from reporter.analysis.streams import stream
from reporter.data.sets import AnalysisSet, Endpoint
from reporter.errors import InputError
from reporter.plan.schema import Report
from reporter.results import Delta, DeltaAnalysis, Printed

SHIFTS = (0, 0.25, 0.5, 1, 1.5, 2, 3)  # in units of the model's scale


@dataclass(frozen=True)
class Completion:
    """One imputation of the covariates, and a draw of the parameters from which outcomes are imputed."""

    endpoint: Endpoint  # whose sets hold a stand-in for each missing outcome
    missing: Index  # which of their rows those are
    draw: imputation.Draw | None  # None if no outcome is missing
    seed: int

    def sets(self, shift: float = 0) -> list[AnalysisSet]:
        """`shift` is added to the linear predictor of missing outcomes in the treatment arms."""
        fullest = self.endpoint.sets[-1]
        if self.draw is None:
            return self.endpoint.sets
        assert isinstance(fullest.model, Regression)
        y = fullest.y.copy()
        y[self.missing] = self.draw.outcomes(fullest.model, shift, np.random.default_rng(self.seed))[self.missing]
        return [replace(each, y=y, model=self.endpoint.plan.model(each.design, y)) for each in self.endpoint.sets]


def complete(endpoint: Endpoint, arms: list[str], seed: int, count: int) -> Iterator[Completion]:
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
        draw = imputation.Draw.given(model, seen, rng) if isinstance(model, Regression) and not seen.all() else None
        yield Completion(filled, ~seen, draw, int(rng.integers(2**62)))


def shift_missing(
    completions: list[Completion],
    arms: list[str],
    lead: Contrast,
    prior: ResolvedPrior,
    report: Report,
    summary: Summary,
) -> DeltaAnalysis | None:
    """Repeat an arm's analysis with its missing outcomes shifted against its conclusion."""
    endpoint, arm = completions[0].endpoint, arms.index(str(lead.arm))
    outcome, fullest, claim = endpoint.plan, endpoint.sets[-1], Claim.of(lead)
    if not (missing := int((completions[0].missing & (fullest.design.arm == arm)).sum())):
        return None
    held = claim.holds(lead.effect.posterior)
    direction = np.sign(np.mean(claim.region) - lead.effect.posterior.median) * (-1 if held else 1)
    scale = float(f"{endpoint.primary.model.scale:.1g}")
    deltas, ess = [], lead.posteriors[outcome.measure].ess
    for shift in direction * scale * np.array(SHIFTS):
        effects = []
        for completion in completions if shift else ():
            joint = prior.joint(next(each for each in completion.sets(shift) if each.name == lead.model), arms)
            curve = integrate(joint, arm, [prior.effect], guiding=False).curve
            effects.append(Effect(prior.effect, curve, *curve.posterior(prior.effect, points=601)))
        shifted = (imputation.pool_effects(effects) if shift else lead.effect).posterior
        printed = Posterior(outcome.measure, shifted, "mcmc", ess).printed(
            report, summary, lead.effect.posterior.spread
        )
        shown, tipped = measures.to_shown(float(shift) + 0.0, outcome.measure), claim.holds(shifted) != held
        deltas.append(Delta(shift=shown, estimate=Printed(**printed), p=claim.probability(shifted), tipped=tipped))
    return DeltaAnalysis(
        outcome=endpoint.key,
        arm=lead.arm,
        prior=lead.prior.key,
        event=claim.event,
        threshold=claim.threshold,
        missing=missing,
        worse=direction != outcome.sign,
        deltas=deltas,
    )
