"""Complete an outcome's data several times, under missing at random or with the missing outcomes shifted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analyses import imputation
from analyses.arrays import Array, Index
from analyses.fit import Effect
from analyses.integration import integrate
from analyses.models.rows import RowModel
from reporter import measures
from reporter.analysis import wording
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
    written: Array | None
    seed: int

    def sets(self, shift: float = 0) -> list[AnalysisSet]:
        """`shift` is added to the linear predictor of missing outcomes in the treatment arms."""
        fullest = self.endpoint.sets[-1]
        if self.written is None:
            return self.endpoint.sets
        assert isinstance(fullest.model, RowModel)
        written, y = self.written.copy(), fullest.y.copy()
        written[:, fullest.model.effects] += shift
        theta = written @ np.linalg.inv(fullest.model.as_written).T
        y[self.missing] = fullest.model.simulate(theta, np.random.default_rng(self.seed))[0][self.missing]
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
        assert isinstance(model, RowModel)
        written = None if seen.all() else imputation.posterior_draw(model.on_rows(seen, np.ones(seen.sum())), rng)
        yield Completion(filled, ~seen, written, int(rng.integers(2**62)))


def shift_missing(
    completions: list[Completion],
    arms: list[str],
    lead: Contrast,
    prior: ResolvedPrior,
    report: Report,
    summary: Summary,
) -> DeltaAnalysis | None:
    """Repeat an arm's analysis with its missing outcomes made worse; or better, if it shows no benefit."""
    endpoint, arm = completions[0].endpoint, arms.index(str(lead.arm))
    outcome, fullest, verdict = endpoint.plan, endpoint.sets[-1], wording.verdict(lead)
    if not (missing := int((completions[0].missing & (fullest.design.arm == arm)).sum())):
        return None
    direction = -outcome.sign if verdict == "benefit" else outcome.sign
    scale = float(f"{endpoint.primary.model.scale:.1g}")
    deltas, error = [], lead.posteriors[outcome.measure].ess
    for shift in direction * scale * np.array(SHIFTS):
        effects = []
        for completion in completions if shift else ():
            joint = prior.joint(next(each for each in completion.sets(shift) if each.name == lead.model), arms)
            curve = integrate(joint, arm, [prior.effect], guiding=False).curve
            effects.append(Effect(prior.effect, curve, *curve.posterior(prior.effect, points=601)))
        shifted = replace(lead, effect=imputation.pool_effects(effects)) if shift else lead
        posterior = Posterior(outcome.measure, shifted.effect.posterior, "mcmc", error)
        estimate = Printed(**posterior.printed(report, summary, lead.effect.posterior.spread))
        shown = measures.to_shown(float(shift) + 0.0, outcome.measure)
        deltas.append(
            Delta(
                shift=shown, estimate=estimate, p_benefit=shifted.p_benefit, tipped=wording.verdict(shifted) != verdict
            )
        )
    return DeltaAnalysis(
        outcome=endpoint.key, arm=lead.arm, missing=missing, worse=direction != outcome.sign, deltas=deltas
    )
