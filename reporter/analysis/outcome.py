"""Analyse one outcome under each of its models and priors."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from analyses import mcmc, predictive
from analyses.errors import EngineError
from analyses.fit import fit
from reporter import measures, precision, results
from reporter.analysis import computation, findings, wording
from reporter.analysis.baseline import observed_decimals
from reporter.analysis.estimates import Contrast, Summary, shown_threshold
from reporter.analysis.priors import ResolvedPrior, name_parameters, resolve_priors
from reporter.data.trial import AnalysisSet, Endpoint
from reporter.errors import ReporterError
from reporter.plan.schema import Plan

Progress = Callable[[str], None]


def stream(seed: int, *name: str) -> np.random.Generator:
    """Random numbers that depend on the seed and on this name alone, so that adding a fit changes no other."""
    return np.random.default_rng([seed, *hashlib.sha256("\0".join(name).encode()).digest()[:16]])


@dataclass
class OutcomeAnalysis:
    """The records of one outcome, with the curves and draws that its figures need."""

    plan: Plan
    endpoint: Endpoint
    arms: list[str]
    priors: list[ResolvedPrior]
    contrasts: list[Contrast] = field(default_factory=list)
    classical: list[results.Classical] = field(default_factory=list)
    fits: list[results.Fit] = field(default_factory=list)
    findings: list[results.Finding] = field(default_factory=list)
    checks: dict[str, predictive.Check] = field(default_factory=dict)  # by model, under the primary prior
    traces: dict[str, list[computation.Trace]] = field(default_factory=dict)
    draws: dict[tuple[str, str], computation.Draws] = field(default_factory=dict)  # by model and prior, on request

    @classmethod
    def prepare(cls, plan: Plan, endpoint: Endpoint, arms: list[str]) -> "OutcomeAnalysis":
        return cls(plan, endpoint, arms, resolve_priors(endpoint, arms))

    def run(self, progress: Progress, keep_draws: bool) -> None:
        plan, endpoint, arms = self.plan, self.endpoint, self.arms
        for analysis_set in endpoint.sets:
            progress(f"Fitting the {analysis_set.name} model of {endpoint.key}")
            try:
                self._fit(analysis_set, keep_draws)
            except EngineError as error:
                raise ReporterError(
                    f"The {analysis_set.name} model of {endpoint.key} has no trustworthy result: {error}. Priors of a "
                    "plausible center and width, or fewer covariates, usually mend this."
                ) from None
        for analysis_set in endpoint.sets:
            self._compare_with_classical(analysis_set)
        self.findings += findings.little_information(endpoint, arms)
        self.findings += [each for c in self.contrasts for each in findings.of_contrast(self.key, c, plan.report.level)]
        if self.summary == "median" and (plan.report.ratios == "natural" or not measures.is_log(endpoint.plan.measure)):
            self.findings.append(results.Finding(kind="tail_dominated_mean", outcome=self.key))

    @property
    def key(self) -> str:
        return self.endpoint.key

    def _fit(self, analysis_set: AnalysisSet, keep_draws: bool) -> None:
        plan, outcome, model, name = self.plan, self.endpoint.plan, analysis_set.model, analysis_set.name
        names = name_parameters(analysis_set, self.arms)
        joints = {prior.record.key: prior.joint(analysis_set, self.arms) for prior in self.priors}
        streams = {key: stream(plan.study.seed, self.key, name, key) for key in joints}
        settings = mcmc.Settings(plan.mcmc.chains, plan.mcmc.iterations, plan.mcmc.burn_in)
        for prior, (key, fitted) in zip(self.priors, fit(joints, settings, model.ess_target, streams), strict=True):
            identity = {"outcome": self.key, "model": name, "prior": key}
            self.fits.append(computation.record_fit(fitted, names, plan.report, model.ess_target, **identity))
            self.findings += findings.informative_priors(fitted.joint, names, **identity)
            for index, effect in fitted.effects.items():
                posteriors = Contrast.posteriors_of(outcome, fitted, index)
                n = round(model.design.size)
                self.contrasts.append(Contrast(outcome, name, prior.record, names[index].arm, n, effect, posteriors))
            if keep_draws:
                self.draws[name, key] = computation.Draws(names, fitted.chains)
            if prior is self.priors[0]:
                self.traces[name] = computation.traces(fitted, names)
                self.checks[name] = check = predictive.check(model, fitted.chains.flat, streams[key])
                if check.misfits:
                    details = {"features": check.misfits}
                    self.findings.append(
                        results.Finding(kind="poor_fit", outcome=self.key, model=name, details=details)
                    )

    def _compare_with_classical(self, analysis_set: AnalysisSet) -> None:
        names = name_parameters(analysis_set, self.arms)
        estimates = analysis_set.model.classical(self.plan.report.level)
        self.findings += findings.separation(estimates, names, outcome=self.key, model=analysis_set.name)
        for name, estimate in zip(names, estimates, strict=False):
            if estimate is None:
                continue
            is_effect = name.role == "effect"
            measure = self.endpoint.plan.measure if is_effect else "parameter"
            point, lower, upper = (
                measures.to_shown(value, measure) for value in (estimate.estimate, *estimate.interval)
            )
            spread = self.lead.effect.posterior.spread if is_effect else estimate.se
            shown = measures.shown(measure)
            self.classical.append(
                results.Classical(
                    outcome=self.key,
                    model=analysis_set.name,
                    parameter=name,
                    measure=shown,
                    point=point,
                    interval=(lower, upper),
                    decimals=precision.for_estimate(
                        shown, point, (lower, upper), spread=spread, error=estimate.se * 1e-5
                    ),
                    se=estimate.se,
                )
            )

    @property
    def lead(self) -> Contrast:
        return next(contrast for contrast in self.contrasts if contrast.model == self.endpoint.plan.primary_model)

    @property
    def summary(self) -> Summary:
        """Means where every fit has a sound one, so that no table mixes means and medians."""
        posteriors = (posterior for contrast in self.contrasts for posterior in contrast.posteriors.values())
        return "mean" if all(posterior.has_usable_mean(self.plan.report) for posterior in posteriors) else "median"

    def estimates(self) -> list[results.Estimate]:
        summary = self.summary
        return [each for c in self.contrasts for each in c.estimates(self.key, self.plan.report, summary, self.lead)]

    def conclusions(self, estimates: list[results.Estimate]) -> Iterator[results.Conclusion]:
        outcome, priors = self.endpoint.plan, [prior.record for prior in self.priors]
        for arm in dict.fromkeys(contrast.arm for contrast in self.contrasts):
            own = [
                each for each in estimates if (each.outcome, each.arm, each.measure) == (self.key, arm, outcome.measure)
            ]
            yield wording.conclude(outcome, priors, own, self.findings)

    def check_records(self) -> Iterator[results.PredictiveCheck]:
        for name, check in self.checks.items():
            yield results.PredictiveCheck(
                outcome=self.key, model=name, replicates=check.replicates, p_values=check.p_values
            )

    def record(self) -> results.Outcome:
        endpoint, outcome = self.endpoint, self.endpoint.plan
        success = outcome.success and results.Criterion(
            prior=outcome.success.prior or outcome.prior_names[0], probability=outcome.success.probability
        )
        return results.Outcome(
            key=self.key,
            type=outcome.type,
            label=endpoint.label,
            unit=endpoint.unit,
            better=outcome.better,
            measure=measures.shown(outcome.measure),
            derived=list(outcome.derived),
            summary=self.summary,
            decimals=observed_decimals(endpoint.sets[0].model.scale),
            important=shown_threshold(outcome),
            success=success,
            covariates=[covariate.label for covariate in endpoint.covariates],
            primary_model=outcome.primary_model,
            sets=[self._record_set(analysis_set) for analysis_set in endpoint.sets],
            priors=[prior.record for prior in self.priors],
        )

    def _record_set(self, analysis_set: AnalysisSet) -> results.AnalysisSet:
        model, design = analysis_set.model, analysis_set.model.design
        observed = []
        for arm, label in enumerate(self.arms):
            y, weights = model.y[design.arm == arm], design.weights[design.arm == arm]
            values = self.endpoint.plan.describe(y, weights)
            observed.append(results.Observed(arm=label, n=round(weights.sum()), values=values))
        return results.AnalysisSet(
            model=analysis_set.name,
            n=round(design.size),
            observed=observed,
            no_outcome=analysis_set.no_outcome.tolist(),
            no_covariate=analysis_set.no_covariate.tolist(),
            left_out=int(analysis_set.no_outcome.sum() + analysis_set.no_covariate.sum()),
        )
