"""Analyze one outcome under each of its models and priors."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from analyses.checks import predictive_checks
from analyses.checks.predictive_checks import PosteriorCheck, PriorCheck
from analyses.core.errors import ConvergenceError, EngineError
from analyses.engine import mcmc
from analyses.engine.fit import Fit, fit
from analyses.methods.imputation import pool
from analyses.models.row_model import RowModel
from reporter.base.errors import InputError, ReporterError
from reporter.base.measures import BY_MODEL_NAME
from reporter.base.progress import Progress
from reporter.base.random_streams import stream
from reporter.estimation import comparators, computation, evidence, findings
from reporter.estimation.computation import mcmc_settings
from reporter.estimation.conclusions import conclude
from reporter.estimation.contrasts import AnalysisKey, FittedContrast
from reporter.estimation.description import describe_outcome
from reporter.estimation.external_draws import compare_draws
from reporter.estimation.imputation import Completion, delta_analysis, impute
from reporter.estimation.model_selection import compare_models
from reporter.estimation.posteriors import Fields, PointEstimate, Posterior
from reporter.estimation.priors import resolve_priors
from reporter.estimation.subgroups import analyze_subgroups
from reporter.estimation.tipping_points import PriorSensitivity, sweep_priors
from reporter.outcomes.modeler import TimeCourse
from reporter.plan.schema import Plan
from reporter.results.computation import PosteriorCheckRecord, PriorCheckRecord
from reporter.results.estimates import ArmEstimate, Estimate, Finding
from reporter.results.outcomes import OutcomeRecord
from reporter.results.priors import BorrowedWeight
from reporter.results.record import Record
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint
from reporter.trial.trial import Trial

IMPUTED_ESS = 2000  # of each imputation


class OutcomeAnalysis:
    """The records of one outcome, with the curves and draws that its figures need."""

    def __init__(self, plan: Plan, trial: Trial, endpoint: Endpoint) -> None:
        self.plan, self.endpoint, self.outcome, self.key = plan, endpoint, endpoint.outcome, endpoint.key
        self.planned = trial.planned and not self.outcome.is_summarized
        scale_is_known = not (self.planned and self.outcome.needs_scale and self.outcome.expected is None)
        self.priors = resolve_priors(endpoint, scale_is_known)
        terms = [term for prior in self.priors.values() for term in prior.record.terms]
        if not scale_is_known and any(term.source == "default" or term.unscaled for term in terms):
            mend = "Without data, default priors need the outcome's scale, as in expected = { mean = 50, sd = 10 }."
            raise InputError.at(f"{endpoint.place}.expected", f"is missing. {mend}")
        self.records: dict[str, list[Any]] = defaultdict(list)  # by the field of `StudyResults` that they go into
        self.fitted: list[FittedContrast] = []
        self.posterior_checks: dict[str, PosteriorCheck] = {}  # by model, under the primary prior
        self.prior_checks: dict[str, PriorCheck] = {}  # by prior
        self.traces: dict[str, list[computation.Trace]] = {}  # by model, under the primary prior
        self.draws: dict[AnalysisKey, computation.PosteriorDraws] = {}  # on request
        self.sensitivity: dict[str | None, PriorSensitivity] = {}  # by arm
        self.time_course: TimeCourse | None = None
        self._external_draws = trial.draws.get(self.key, [])

    def contrasts(self, prior: str | None = None) -> list[FittedContrast]:
        """Each contrast at the primary visit, in the primary model. The prior is by default the primary one."""
        key = AnalysisKey(self.key, self.outcome.primary_model, prior or self.outcome.primary_prior)
        return [each for each in self.fitted if each.key == key and each.is_at_primary_visit]

    @property
    def lead(self) -> FittedContrast:
        """The first of the primary contrasts, whose spread sets the outcome's decimals."""
        return self.contrasts()[0]

    @property
    def point_estimate(self) -> PointEstimate:
        """The kind of point estimate: means only where every fit has a sound one, so that no table mixes the two."""
        report = self.plan.report
        if self.outcome.measure.is_ratio and report.ratios == "log":
            return "median"
        posteriors = (posterior for each in self.fitted for posterior in each.posteriors.values())
        return "mean" if all(posterior.has_usable_mean(report) for posterior in posteriors) else "median"

    def record(self) -> OutcomeRecord:
        priors = [prior.record for prior in self.priors.values()]
        return describe_outcome(self.endpoint, priors, self.point_estimate, self.planned)

    def check_priors(self, keys: Iterable[str]) -> None:
        """Run the prior predictive checks of these priors, in the unadjusted model."""
        for key in keys:
            joint, rng = self.priors[key].joint(self.endpoint.unadjusted_set), self._stream(key)
            self.prior_checks[key] = check = predictive_checks.check_prior(joint, rng)
            self._add("prior_checks", [PriorCheckRecord.copying(check, outcome=self.key, prior=key)])

    def run(self, progress: Progress, keep_draws: bool) -> None:
        """Fit every model under every prior, and make every record."""
        report = self.plan.report
        try:
            point, within_subgroups = self._fit_all(progress, keep_draws)
        except EngineError as error:
            mend = "Priors of a plausible center and width, or fewer covariates, usually mend this."
            raise ReporterError(f"A model of {self.key} has no trustworthy result: {error}. {mend}") from None
        self._add_comparators()
        self._add("findings", findings.little_information(self.endpoint))
        for each in self.fitted:
            self._add("findings", findings.conflict_with_prior(each, report.level) if each.is_at_primary_visit else ())
            self._add("estimates", each.estimates(report, point, self.lead))
        self._add("estimates", within_subgroups)
        self._add("external", compare_draws(self.endpoint, self._external_draws, self.fitted, report, point))
        if point == "median" and (report.ratios == "natural" or not self.outcome.measure.is_ratio):
            self._add("findings", [Finding(kind="tail_dominated_mean", outcome=self.key)])
        self._add_conclusions()
        self.check_priors([self.outcome.primary_prior])

    def _add(self, field: str, records: Iterable[Record | None]) -> None:
        self.records[field] += [record for record in records if record is not None]

    def _stream(self, *name: str) -> np.random.Generator:
        return stream(self.plan.study.seed, self.key, *name)

    def _fit_all(self, progress: Progress, keep_draws: bool) -> tuple[PointEstimate, list[Estimate]]:
        """All that needs the engine. Returns the kind of point estimate, and the estimates within subgroups."""
        endpoint, outcome, report = self.endpoint, self.outcome, self.plan.report
        completions, within_subgroups = list[Completion](), list[Estimate]()
        if endpoint.imputations:
            progress(f"Imputing the missing values of {self.key}")
            completions += impute(endpoint, self.priors, self.plan.study.seed)
        for model in endpoint.sets:
            progress(f"Fitting the {model} model of {self.key}")
            self._fit(model, completions, keep_draws)
        point, prior = self.point_estimate, self.priors[outcome.primary_prior]
        if outcome.candidates:
            progress(f"Comparing the candidate models of {self.key}")
            selection, averaged = compare_models(self.plan, endpoint, prior, point, self.lead.effect.posterior.spread)
            self._add("selections", [selection])
            self.fitted += averaged
        for lead in self.contrasts() if endpoint.subgroups else ():
            progress(f"Analyzing the subgroups of {self.key}")
            for record, estimates in analyze_subgroups(endpoint, lead, prior, report, point):
                self._add("subgroups", [record])
                within_subgroups += estimates
        for lead in self.contrasts(outcome.criterion_prior) if completions else ():
            progress(f"Shifting the missing outcomes of {self.key}")
            judged = self.priors[outcome.criterion_prior]
            self._add("deltas", [delta_analysis(completions, lead, judged, report, point)])
        return point, within_subgroups

    def _fit(self, model: str, completions: list[Completion], keep_draws: bool) -> None:
        """Fit one model under each prior; under imputation, to each completion of its rows, and pool them."""
        versions = [{key: each.analysis_set(model, key) for key in self.priors} for each in completions]
        versions = versions or [dict.fromkeys(self.priors, self.endpoint.sets[model])]
        rows, streams = versions[0][self.outcome.primary_prior], {key: self._stream(model, key) for key in self.priors}
        settings, target = mcmc_settings(self.plan), IMPUTED_ESS if completions else rows.model.ess_target
        joints = [{key: prior.joint(each[key]) for key, prior in self.priors.items()} for each in versions]
        by_version = (fit(own, settings, target, streams) for own in joints)
        for prior, *each in zip(self.priors.values(), *by_version, strict=True):
            key, fits = AnalysisKey(self.key, model, prior.record.key), [fitted for _, fitted in each]
            pooled = pool(fits) if completions else fits[0]
            self.fitted += FittedContrast.all_of(self.endpoint, rows, prior.record, pooled)
            if pooled.chains and fits[0].chains:
                self._add_sampling(key, rows, pooled, target)
                if key.prior == self.outcome.primary_prior:
                    self._add_checks(rows, fits[0].chains, pooled.chains)
                if keep_draws:
                    self.draws[key] = computation.PosteriorDraws(rows.parameter_names, pooled.chains)

    def _add_sampling(self, key: AnalysisKey, rows: AnalysisSet, fitted: Fit, ess_target: int) -> None:
        prior, visit = self.priors[key.prior], self.outcome.primary_visit_label
        self._add("fits", [computation.record_fit(key, fitted, rows.parameter_names, self.plan.report, ess_target)])
        self._add("findings", findings.informative_priors(key, fitted.joint, rows, prior.record))
        self._add("findings", findings.shared_control(key, fitted.joint, rows, visit))
        if prior.borrowed:
            weight, p = prior.borrowed.weight_and_conflict(fitted, self.endpoint.sets[key.model])  # none imputed
            self._add("borrowed", [BorrowedWeight(weight=weight, p_conflict=p, **key.fields)])
            self._add("findings", findings.conflict_with_history(key, p, rows.parameter_names[0]))

    def _add_checks(self, rows: AnalysisSet, own: mcmc.Chains, pooled: mcmc.Chains) -> None:
        """What is shown under the primary prior alone. `own` are the chains of these very rows."""
        model, report = rows.model, self.plan.report
        subject: Fields = {"outcome": self.key, "model": rows.name}
        self.traces[rows.name] = computation.traces(own, rows.parameter_names)
        if not isinstance(model, RowModel) or self.outcome.is_summarized:
            return
        check = predictive_checks.check_posterior(model, own.flat, self._stream(rows.name, "replicates"))
        self.posterior_checks[rows.name] = check
        self._add("checks", [PosteriorCheckRecord(replicates=check.replicates, p_values=check.p_values, **subject)])
        if check.misfits:
            self._add("findings", [Finding(kind="poor_fit", details={"features": check.misfits}, **subject)])
        if rows.name == self.outcome.primary_model:
            self.time_course = self.endpoint.modeler.time_course(model, own.flat, report.level)
            for key in (key for key in pooled.derived if key.of_arm):
                measure = BY_MODEL_NAME[key.measure]
                draws = Posterior.from_draws(measure, pooled.derived[key], pooled.derived_diagnostics[key])
                printed = dict(draws.printed(report, "median"))
                self._add("by_arm", [ArmEstimate(outcome=self.key, arm=rows.arms[key.arm], **printed)])

    def _add_comparators(self) -> None:
        endpoint, level, spread = self.endpoint, self.plan.report.level, self.lead.effect.posterior.spread
        for rows in endpoint.sets.values():
            try:
                estimates = rows.model.classical(level)
            except ConvergenceError:
                self._add("findings", [Finding(kind="no_convergence", outcome=self.key, model=rows.name)])
                continue
            self._add("findings", findings.classical_caveats(endpoint, rows, estimates))
            self._add("classical", comparators.classical_records(endpoint, rows, estimates, spread))
        if endpoint.modeler.augments_data:
            self._add("augmented", comparators.augmented_records(endpoint, self.priors.values(), level, spread))
        if not self.outcome.compares_arms:
            (observed,) = self.records["classical"]
            self._add("shrinkage", (comparators.shrinkage(each, observed.point) for each in self.fitted))

    def _add_conclusions(self) -> None:
        for key in self.priors if evidence.is_asked(self.outcome) else ():
            self._add("evidence", map(evidence.weigh_evidence, self.contrasts(key)))
        level = self.plan.report.level
        planned = [each for each in self.fitted if each.key.model in self.endpoint.sets]  # so not the averaged one
        for lead in self.contrasts() if self.outcome.null is not None else ():
            alike = [each for each in planned if each.contrast == lead.contrast]
            self._add("conclusions", [conclude(lead, alike, self.records["findings"])])
        for lead in self.contrasts(self.outcome.criterion_prior if self.outcome.success_margin else None):
            if self.outcome.compares_arms and (swept := sweep_priors(self.endpoint, lead, self.priors, level)):
                self.sensitivity[lead.arm] = swept
                self._add("tipping", [swept.record])
