"""Analyse one outcome under each of its models and priors."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from analyses import mcmc, predictive
from analyses.errors import EngineError
from analyses.fit import Fit, fit
from analyses.models.regression import Regression
from reporter import measures, results
from reporter.analysis import comparators, computation, evidence, findings, tipping, wording
from reporter.analysis.description import describe_outcome
from reporter.analysis.estimates import Contrast, Summary, posteriors_of
from reporter.analysis.priors import ResolvedPrior, name_parameters, resolve_priors
from reporter.analysis.selection import select
from reporter.analysis.streams import stream
from reporter.data.sets import AnalysisSet, Endpoint
from reporter.data.trial import Trial
from reporter.errors import InputError, ReporterError
from reporter.plan.schema import Plan

Progress = Callable[[str], None]


class OutcomeAnalysis:
    """The records of one outcome, with the curves and draws that its figures need."""

    def __init__(self, plan: Plan, trial: Trial, endpoint: Endpoint) -> None:
        self.plan, self.endpoint, self.key, self.arms = plan, endpoint, endpoint.key, trial.arms
        self.planned = trial.planned and endpoint.plan.summary is None
        scale_is_known = not (self.planned and endpoint.plan.needs_scale and endpoint.plan.expected is None)
        self.priors = resolve_priors(endpoint, self.arms, scale_is_known)
        terms = [term for prior in self.priors for term in prior.record.terms]
        if not scale_is_known and any(term.source == "default" or term.unscaled for term in terms):
            mend = "Without data, default priors need the outcome's scale, as in expected = { mean = 50, sd = 10 }."
            raise InputError.at(f"{endpoint.place}.expected", f"is missing. {mend}")
        self.records: dict[str, list[Any]] = defaultdict(list)  # by the field of `Results` that they go into
        self.contrasts: list[Contrast] = []
        self.checks: dict[str, predictive.Check] = {}  # by model, under the primary prior
        self.traces: dict[str, list[computation.Trace]] = {}
        self.draws: dict[tuple[str, str], computation.Draws] = {}  # by model and prior, on request
        self.sensitivity: dict[str | None, tipping.Sensitivity] = {}  # by arm
        self.forecasts: dict[str, predictive.PriorCheck] = {}  # by prior

    def _add(self, field: str, records: Iterable[Any]) -> None:
        self.records[field] += [record for record in records if record is not None]

    def forecast(self, priors: int) -> None:
        """Prior predictive checks of the first few priors, in the unadjusted model."""
        for prior in self.priors[:priors]:
            key, joint = prior.record.key, prior.joint(self.endpoint.sets[0], self.arms)
            self.forecasts[key] = check = predictive.check_prior(joint, stream(self.plan.study.seed, self.key, key))
            self._add("prior_checks", [computation.record_prior_check(check, self.key, key)])

    def run(self, progress: Progress, keep_draws: bool) -> None:
        outcome, report = self.endpoint.plan, self.plan.report
        try:
            for analysis_set in self.endpoint.sets:
                progress(f"Fitting the {analysis_set.name} model of {self.key}")
                self._fit(analysis_set, keep_draws)
            summary, spread = self.summary, self.lead.effect.posterior.spread
            if outcome.candidates:
                progress(f"Comparing the candidate models of {self.key}")
                record, averaged = select(self.plan, self.endpoint, self.arms, self.priors[0], summary, spread)
                self._add("selections", [record])
                self.contrasts += averaged
        except EngineError as error:
            mend = "Priors of a plausible center and width, or fewer covariates, usually mend this."
            raise ReporterError(f"A model of {self.key} has no trustworthy result: {error}. {mend}") from None
        self._compare(spread)
        self._add("findings", findings.little_information(self.endpoint, self.arms))
        for contrast in self.contrasts:
            self._add("findings", findings.of_contrast(self.key, contrast, report.level))
            self._add("estimates", contrast.estimates(self.key, report, summary, self.lead))
        if summary == "median" and (report.ratios == "natural" or not measures.is_log(outcome.measure)):
            self._add("findings", [results.Finding(kind="tail_dominated_mean", outcome=self.key)])
        self._interpret()
        self.forecast(priors=1)

    def _fit(self, analysis_set: AnalysisSet, keep_draws: bool) -> None:
        plan, outcome, model, name = self.plan, self.endpoint.plan, analysis_set.model, analysis_set.name
        names, n = name_parameters(analysis_set, self.arms), round(analysis_set.design.size) or None
        joints = {prior.record.key: prior.joint(analysis_set, self.arms) for prior in self.priors}
        streams = {key: stream(plan.study.seed, self.key, name, key) for key in joints}
        settings = mcmc.Settings(plan.mcmc.chains, plan.mcmc.iterations, plan.mcmc.burn_in)
        for prior, (key, fitted) in zip(self.priors, fit(joints, settings, model.ess_target, streams), strict=True):
            for index, effect in fitted.effects.items():
                posteriors = posteriors_of(outcome, fitted, index)
                self.contrasts.append(Contrast(outcome, name, prior.record, names[index].arm, n, effect, posteriors))
            if fitted.chains:
                self._examine(analysis_set, prior, fitted, fitted.chains)
                if keep_draws:
                    self.draws[name, key] = computation.Draws(names, fitted.chains)

    def _examine(self, analysis_set: AnalysisSet, prior: ResolvedPrior, fitted: Fit, chains: mcmc.Chains) -> None:
        """Diagnostics of every fit; under the primary prior, also traces and a posterior predictive check."""
        model, name, names = analysis_set.model, analysis_set.name, name_parameters(analysis_set, self.arms)
        identity = {"outcome": self.key, "model": name, "prior": prior.record.key}
        self._add(
            "fits", [computation.record_fit(fitted, chains, names, self.plan.report, model.ess_target, **identity)]
        )
        self._add("findings", findings.informative_priors(fitted.joint, names, prior.record, **identity))
        if prior is not self.priors[0]:
            return
        self.traces[name] = computation.traces(chains, names)
        if isinstance(model, Regression) and self.endpoint.plan.summary is None:
            rng = stream(self.plan.study.seed, self.key, name, "replicates")
            self.checks[name] = check = predictive.check(model, chains.flat, rng)
            record = results.PredictiveCheck(
                outcome=self.key, model=name, replicates=check.replicates, p_values=check.p_values
            )
            self._add("checks", [record])
            if check.misfits:
                details = {"features": check.misfits}
                self._add("findings", [results.Finding(kind="poor_fit", outcome=self.key, model=name, details=details)])

    def _compare(self, spread: float) -> None:
        endpoint, level = self.endpoint, self.plan.report.level
        for analysis_set in endpoint.sets:
            names, estimates = name_parameters(analysis_set, self.arms), analysis_set.model.classical(level)
            self._add("findings", findings.separation(estimates, names, outcome=self.key, model=analysis_set.name))
            self._add("classical", comparators.classical_records(endpoint, analysis_set.name, names, estimates, spread))
        if endpoint.plan.augmented:
            self._add("augmented", comparators.augmented_records(endpoint, self.arms, self.priors, level, spread))
        if not endpoint.plan.compares:
            observed = self.records["classical"][0].point
            self._add("shrinkage", (comparators.shrinkage(self.key, each, observed) for each in self.contrasts))

    def _interpret(self) -> None:
        outcome = self.endpoint.plan
        primary = [contrast for contrast in self.contrasts if contrast.model == outcome.primary_model]
        if evidence.is_asked(outcome):
            self._add("evidence", (evidence.weigh_evidence(self.key, contrast) for contrast in primary))
        for lead in (each for each in primary if each.prior is self.priors[0].record and outcome.null is not None):
            own = [each for each in self.contrasts if each.arm == lead.arm and each.model != "averaged"]
            self._add("conclusions", [wording.conclude(self.key, lead, own, self.records["findings"])])
            if outcome.compares and (swept := tipping.sweep(self.endpoint, lead, self.priors, self.plan.report.level)):
                self.sensitivity[lead.arm] = swept
                self._add("tipping", [swept.record])

    @property
    def lead(self) -> Contrast:
        return next(contrast for contrast in self.contrasts if contrast.model == self.endpoint.plan.primary_model)

    @property
    def summary(self) -> Summary:
        """Means where every fit has a sound one, so that no table mixes means and medians."""
        report = self.plan.report
        if measures.is_log(self.endpoint.plan.measure) and report.ratios == "log":
            return "median"
        posteriors = (posterior for contrast in self.contrasts for posterior in contrast.posteriors.values())
        return "mean" if all(posterior.has_usable_mean(report) for posterior in posteriors) else "median"

    def record(self) -> results.Outcome:
        priors = [prior.record for prior in self.priors]
        return describe_outcome(self.endpoint, self.arms, priors, self.summary, self.planned)
