"""Analyse one outcome under each of its models and priors."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from analyses.checks import predictive_checks
from analyses.core.errors import ConvergenceError, EngineError
from analyses.engine import mcmc
from analyses.engine.fit import Fit, fit
from analyses.methods import borrowing
from analyses.methods.imputation import pool
from analyses.models.regression import Regression
from analyses.models.rows import RowModel
from reporter.base import measures
from reporter.base.errors import InputError, ReporterError
from reporter.base.progress import Progress
from reporter.base.random_streams import stream
from reporter.estimation import comparators, computation, evidence, findings, tipping_points
from reporter.estimation.conclusions import conclude
from reporter.estimation.description import describe_outcome
from reporter.estimation.external_draws import compare_draws
from reporter.estimation.imputation import Completion, complete, shift_missing
from reporter.estimation.model_selection import select
from reporter.estimation.posteriors import FittedContrast, PointEstimate, posteriors_of, sampled
from reporter.estimation.priors import ResolvedPrior, name_parameters, resolve_priors
from reporter.estimation.subgroups import analyze_subgroups
from reporter.outcomes.base import Course
from reporter.plan.schema import Plan
from reporter.results.computation import PosteriorCheckRecord
from reporter.results.estimates import ArmEstimate, Estimate, Finding
from reporter.results.outcomes import OutcomeRecord
from reporter.results.priors import BorrowedWeight
from reporter.trial.analysis_sets import AnalysisSet, Endpoint
from reporter.trial.trial import Trial

IMPUTED_ESS = 2000  # of each imputation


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
        self.contrasts: list[FittedContrast] = []
        self.checks: dict[str, predictive_checks.PosteriorCheck] = {}  # by model, under the primary prior
        self.traces: dict[str, list[computation.Trace]] = {}
        self.draws: dict[tuple[str, str], computation.PosteriorDraws] = {}  # by model and prior, on request
        self.sensitivity: dict[str | None, tipping_points.Sensitivity] = {}  # by arm
        self.forecasts: dict[str, predictive_checks.PriorCheck] = {}  # by prior
        self.course: Course | None = None
        self._others = trial.draws.get(self.key, [])
        self._completions: list[Completion] = []
        self._within_subgroups: list[Estimate] = []

    def _add(self, field: str, records: Iterable[Any]) -> None:
        self.records[field] += [record for record in records if record is not None]

    def forecast(self, priors: int) -> None:
        """Prior predictive checks of the first few priors, in the unadjusted model."""
        for prior in self.priors[:priors]:
            key, joint = prior.record.key, prior.joint(self.endpoint.sets[0], self.arms)
            self.forecasts[key] = check = predictive_checks.check_prior(
                joint, stream(self.plan.study.seed, self.key, key)
            )
            self._add("prior_checks", [computation.record_prior_check(check, self.key, key)])

    def run(self, progress: Progress, keep_draws: bool) -> None:
        outcome, report = self.endpoint.plan, self.plan.report
        try:
            if count := self.endpoint.imputations:
                progress(f"Imputing the missing values of {self.key}")
                self._completions = list(complete(self.endpoint, self.arms, self.priors, self.plan.study.seed, count))
            for place, analysis_set in enumerate(self.endpoint.sets):
                progress(f"Fitting the {analysis_set.name} model of {self.key}")
                self._fit(place, keep_draws)
            summary, spread = self.summary, self.lead.effect.posterior.spread
            if outcome.candidates:
                progress(f"Comparing the candidate models of {self.key}")
                record, averaged = select(self.plan, self.endpoint, self.arms, self.priors[0], summary, spread)
                self._add("selections", [record])
                self.contrasts += averaged
            self._probe(summary, progress)
        except EngineError as error:
            mend = "Priors of a plausible center and width, or fewer covariates, usually mend this."
            raise ReporterError(f"A model of {self.key} has no trustworthy result: {error}. {mend}") from None
        self._compare(spread)
        self._add("findings", findings.little_information(self.endpoint, self.arms))
        for contrast in self.contrasts:
            self._add("findings", findings.of_contrast(self.key, contrast, report.level))
            self._add("estimates", contrast.estimates(self.key, report, summary, self.lead))
        self._add("estimates", self._within_subgroups)
        self._add("external", compare_draws(self.key, self._others, self.contrasts, report, summary))
        self._completions = []
        if summary == "median" and (report.ratios == "natural" or not measures.is_log(outcome.measure)):
            self._add("findings", [Finding(kind="tail_dominated_mean", outcome=self.key)])
        self._interpret()
        self.forecast(priors=1)

    def _fit(self, place: int, keep_draws: bool) -> None:
        """Fit one of the endpoint's sets; under imputation, each completion of it, and pool them."""
        plan, outcome = self.plan, self.endpoint.plan
        versions = [[each.sets(prior)[place] for prior in self.priors] for each in self._completions]
        versions = versions or [[self.endpoint.sets[place]] * len(self.priors)]
        first, name = versions[0][0], versions[0][0].name
        names, n = name_parameters(first, self.arms), round(first.design.size) or None
        streams = {prior.record.key: stream(plan.study.seed, self.key, name, prior.record.key) for prior in self.priors}
        settings = mcmc.Settings(plan.mcmc.chains, plan.mcmc.iterations, plan.mcmc.burn_in)
        target = first.model.ess_target if len(versions) == 1 else IMPUTED_ESS
        joints = [
            {prior.record.key: prior.joint(rows, self.arms) for prior, rows in zip(self.priors, each, strict=True)}
            for each in versions
        ]
        for prior, *each in zip(self.priors, *(fit(own, settings, target, streams) for own in joints), strict=True):
            fits = [fitted for _, fitted in each]
            fitted = pool(fits) if fits[1:] else fits[0]
            for index, effect in fitted.effects.items():
                posteriors, named = posteriors_of(outcome, fitted, index), names[index]
                self.contrasts.append(
                    FittedContrast(outcome, name, prior.record, named.arm, n, effect, posteriors, named.visit)
                )
            if fitted.chains and fits[0].chains:
                self._record_sampling(first, prior, fitted, fitted.chains, target)
                if prior is self.priors[0]:
                    self._examine(first, fits[0].chains, fitted.chains)
                if keep_draws:
                    self.draws[name, prior.record.key] = computation.PosteriorDraws(names, fitted.chains)

    def _record_sampling(
        self, rows: AnalysisSet, prior: ResolvedPrior, fitted: Fit, chains: mcmc.Chains, target: int
    ) -> None:
        names, identity = (
            name_parameters(rows, self.arms),
            {"outcome": self.key, "model": rows.name, "prior": prior.record.key},
        )
        self._add("fits", [computation.record_fit(fitted, chains, names, self.plan.report, target, **identity)])
        self._add("findings", findings.informative_priors(fitted.joint, names, prior.record, **identity))
        self._add("findings", findings.shared_control(fitted.joint, names, self.endpoint.plan.main_visit, **identity))
        if prior.borrowed:
            seen = next(each for each in self.endpoint.sets if each.name == rows.name)  # not those imputed
            model, controls = seen.model.compact, float(seen.design.weights @ seen.design.membership[:, 0])
            assert isinstance(model, Regression)
            weight = prior.borrowed.weight(fitted, controls / borrowing.design_effect(model))
            p = borrowing.conflict(prior.borrowed.historical, model)
            self._add("borrowed", [BorrowedWeight(weight=weight, p_conflict=p, **identity)])
            self._add("findings", findings.historical_conflict(p, names[0], **identity))

    def _examine(self, rows: AnalysisSet, own: mcmc.Chains, pooled: mcmc.Chains) -> None:
        """What is shown under the primary prior alone. `own` are the chains of these very rows."""
        model, name, outcome, report = rows.model, rows.name, self.endpoint.plan, self.plan.report
        self.traces[name] = computation.traces(own, name_parameters(rows, self.arms))
        if not isinstance(model, RowModel) or outcome.summary:
            return
        self.checks[name] = check = predictive_checks.check(
            model, own.flat, stream(self.plan.study.seed, self.key, name, "replicates")
        )
        self._add(
            "checks",
            [PosteriorCheckRecord(outcome=self.key, model=name, replicates=check.replicates, p_values=check.p_values)],
        )
        if check.misfits:
            self._add(
                "findings",
                [Finding(kind="poor_fit", outcome=self.key, model=name, details={"features": check.misfits})],
            )
        if name == outcome.primary_model:
            self.course = outcome.course(model, own.flat, report.level)
            for key in (key for key in pooled.derived if key.of_arm):
                printed = sampled(key.measure, pooled.derived[key], pooled.derived_diagnostics[key]).printed(
                    report, "median"
                )
                self._add("by_arm", [ArmEstimate(outcome=self.key, arm=self.arms[key.arm], **printed)])

    def _probe(self, summary: PointEstimate, progress: Progress) -> None:
        """Subgroups, and departures from missing at random."""
        outcome, report, priors = self.endpoint.plan, self.plan.report, {each.record.key: each for each in self.priors}
        for contrast in self.contrasts:
            prior = priors[contrast.prior.key]
            if self.endpoint.subgroups and contrast.model == outcome.primary_model and prior is self.priors[0]:
                progress(f"Analyzing the subgroups of {self.key}")
                for record, estimates in analyze_subgroups(self.endpoint, self.arms, contrast, prior, report, summary):
                    self._add("subgroups", [record])
                    self._within_subgroups += estimates
            if self._completions and (contrast.model, prior.record.key) == (
                outcome.primary_model,
                outcome.success_prior,
            ):
                progress(f"Shifting the missing outcomes of {self.key}")
                self._add(
                    "deltas",
                    [
                        shift_missing(
                            self._completions, self.endpoint.primary, self.arms, contrast, prior, report, summary
                        )
                    ],
                )

    def _compare(self, spread: float) -> None:
        endpoint, level = self.endpoint, self.plan.report.level
        for analysis_set in endpoint.sets:
            try:
                names, estimates = name_parameters(analysis_set, self.arms), analysis_set.model.classical(level)
            except ConvergenceError:
                self._add("findings", [Finding(kind="no_convergence", outcome=self.key, model=analysis_set.name)])
                continue
            self._add("findings", findings.separation(estimates, names, outcome=self.key, model=analysis_set.name))
            self._add("findings", findings.heavy_ties(analysis_set.model, outcome=self.key, model=analysis_set.name))
            self._add("classical", comparators.classical_records(endpoint, analysis_set.name, names, estimates, spread))
        if endpoint.plan.augmented:
            self._add("augmented", comparators.augmented_records(endpoint, self.arms, self.priors, level, spread))
        if not endpoint.plan.compares:
            observed = self.records["classical"][0].point
            self._add("shrinkage", (comparators.shrinkage(self.key, each, observed) for each in self.contrasts))

    def _interpret(self) -> None:
        outcome = self.endpoint.plan
        main = [contrast for contrast in self.contrasts if contrast.visit == outcome.main_visit]
        primary = [contrast for contrast in main if contrast.model == outcome.primary_model]
        if evidence.is_asked(outcome):
            self._add("evidence", (evidence.weigh_evidence(self.key, contrast) for contrast in primary))
        for lead in (each for each in primary if each.prior is self.priors[0].record and outcome.null is not None):
            own = [each for each in main if each.arm == lead.arm and each.model != "averaged"]
            self._add("conclusions", [conclude(self.key, lead, own, self.records["findings"])])
            if outcome.compares and (
                swept := tipping_points.sweep(self.endpoint, lead, self.priors, self.plan.report.level)
            ):
                self.sensitivity[lead.arm] = swept
                self._add("tipping", [swept.record])

    @property
    def lead(self) -> FittedContrast:
        outcome = self.endpoint.plan
        return next(
            each for each in self.contrasts if (each.model, each.visit) == (outcome.primary_model, outcome.main_visit)
        )

    @property
    def summary(self) -> PointEstimate:
        """Means where every fit has a sound one, so that no table mixes means and medians."""
        report = self.plan.report
        if measures.is_log(self.endpoint.plan.measure) and report.ratios == "log":
            return "median"
        posteriors = (posterior for contrast in self.contrasts for posterior in contrast.posteriors.values())
        return "mean" if all(posterior.has_usable_mean(report) for posterior in posteriors) else "median"

    def record(self) -> OutcomeRecord:
        priors = [prior.record for prior in self.priors]
        return describe_outcome(self.endpoint, self.arms, priors, self.summary, self.planned)
