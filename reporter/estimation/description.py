"""The record of an outcome apart from its results: what was planned, and what was observed."""

from collections.abc import Sequence

from analyses.models.rows import NUISANCE_SD
from reporter.base import measures
from reporter.estimation.baseline import observed_decimals
from reporter.estimation.posteriors import PointEstimate, shown_threshold
from reporter.results.outcomes import AnalysisSetRecord, Criterion, HypothesisRange, Observed, OutcomeRecord
from reporter.results.priors import PriorRecord
from reporter.trial.analysis_sets import AnalysisSet, Endpoint


def describe_outcome(
    endpoint: Endpoint, arms: list[str], priors: Sequence[PriorRecord], summary: PointEstimate, planned: bool
) -> OutcomeRecord:
    outcome = endpoint.plan
    success = outcome.success and Criterion(
        prior=outcome.success_prior,
        probability=outcome.success.probability,
        aim=outcome.success.aim,
        margin=shown_threshold(outcome, outcome.size(outcome.success.margin)),
    )
    sets = [_describe_set(endpoint, each, arms, planned) for each in endpoint.sets]
    spreads = [seen.values["sd"] for seen in sets[0].observed if seen.values.get("sd")]
    return OutcomeRecord(
        key=endpoint.key,
        type=outcome.type,
        label=endpoint.label,
        unit=endpoint.unit,
        better=outcome.better,
        measure=measures.shown(outcome.measure),
        derived=list(outcome.derived),
        summary=summary,
        decimals=observed_decimals(min(spreads, default=1)),
        from_rows=outcome.summary is None,
        details=outcome.details,
        benchmark=None if outcome.compares else outcome.null,
        important=shown_threshold(outcome, outcome.size(outcome.important)),
        success=success,
        one_sided=outcome.one_sided,
        hypotheses=[
            HypothesisRange(
                label=each.label or key.replace("_", " "), **each.model_dump(exclude={"label", "probability"})
            )
            for key, each in outcome.hypotheses.items()
        ],
        prior_odds=outcome.prior_odds,
        powered_for=outcome.family.powered_for if outcome.family else None,
        covariates=[covariate.label for covariate in endpoint.covariates],
        covariate_sd=getattr(endpoint.sets[0].model, "covariate_sd", NUISANCE_SD),
        cluster=endpoint.cluster.label if endpoint.cluster else None,
        clusters=endpoint.sets[0].model.clusters if endpoint.cluster and not planned else None,
        subgroup_variables=[variable.label for variable in endpoint.subgroups],
        visits=outcome.visit_labels,
        primary_visit=outcome.main_visit,
        imputations=endpoint.imputations if not planned else outcome.missing.imputations if outcome.missing else 0,
        n_imputed=int(endpoint.imputable.sum()) if endpoint.imputations else None,
        primary_model=outcome.primary_model,
        sets=sets,
        priors=list(priors),
    )


def _describe_set(endpoint: Endpoint, analysis_set: AnalysisSet, arms: list[str], planned: bool) -> AnalysisSetRecord:
    design, observed = analysis_set.design, []
    for arm in range(design.arms if design.size and not planned else 0):
        y, weights = analysis_set.y[design.arm == arm], design.weights[design.arm == arm]
        values = endpoint.plan.describe(y, weights)
        observed.append(Observed(arm=arms[arm] if arms else None, n=round(weights.sum()), values=values))
    return AnalysisSetRecord(
        model=analysis_set.name,
        n=round(design.size) or None,
        observed=observed,
        no_outcome=analysis_set.no_outcome.tolist(),
        no_covariate=analysis_set.no_covariate.tolist(),
        without_outcome=int(analysis_set.no_outcome.sum()),
        without_covariate=int(analysis_set.no_covariate.sum()),
        left_out=int(analysis_set.no_outcome.sum() + analysis_set.no_covariate.sum()),
    )
