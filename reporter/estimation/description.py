"""The record of an outcome apart from its results: what was planned, and what was observed."""

from collections.abc import Sequence

from analyses.models.row_model import NUISANCE_SD, RowModel
from reporter.estimation.baseline import observed_decimals
from reporter.estimation.posteriors import PointEstimate
from reporter.results.outcomes import AnalysisSetRecord, Criterion, HypothesisRange, Observed, OutcomeRecord, Threshold
from reporter.results.priors import PriorRecord
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint


def describe_outcome(
    endpoint: Endpoint, priors: Sequence[PriorRecord], point: PointEstimate, planned: bool
) -> OutcomeRecord:
    """An outcome's record, apart from its results. A `planned` outcome has placeholders for data."""
    outcome, model = endpoint.outcome, endpoint.unadjusted_set.model
    important, margin = outcome.margin(outcome.important), outcome.success_margin
    threshold = Threshold.of(outcome, margin) if margin else None
    success = outcome.success and Criterion.copying(outcome.success, prior=outcome.criterion_prior, margin=threshold)
    sets = {name: _describe_set(endpoint, rows, planned) for name, rows in endpoint.sets.items()}
    spreads = [seen.values["sd"] for seen in sets["unadjusted"].observed if seen.values.get("sd")]
    return OutcomeRecord.copying(
        endpoint,
        outcome,
        measure=outcome.measure.name,
        derived=[each.name for each in outcome.derived_measures],
        summary=point,
        decimals=observed_decimals(min(spreads, default=1)),
        from_rows=not outcome.is_summarized,
        details=endpoint.modeler.details,
        benchmark=None if outcome.compares_arms else outcome.null,
        important=Threshold.of(outcome, important) if important else None,
        success=success,
        hypotheses=[HypothesisRange.of(key, each) for key, each in outcome.hypotheses.items()],
        powered_for=outcome.family.powered_for if outcome.family else None,
        covariates=[covariate.label for covariate in endpoint.covariates],
        covariate_sd=model.covariate_sd if isinstance(model, RowModel) else NUISANCE_SD,
        cluster=endpoint.cluster.label if endpoint.cluster else None,
        clusters=model.clusters if endpoint.cluster and not planned else None,
        subgroup_variables=[variable.label for variable in endpoint.subgroups],
        visits=outcome.visit_labels,
        primary_visit=outcome.primary_visit_label,
        imputations=endpoint.imputations if not planned else outcome.missing.imputations if outcome.missing else 0,
        n_imputed=int(endpoint.is_imputable.sum()) if endpoint.imputations else None,
        sets=list(sets.values()),
        priors=list(priors),
    )


def _describe_set(endpoint: Endpoint, rows: AnalysisSet, planned: bool) -> AnalysisSetRecord:
    design, observed = rows.design, []
    for arm in range(design.arms if design.size and not planned else 0):
        y, weights = rows.y[design.arm == arm], design.weights[design.arm == arm]
        values = endpoint.modeler.describe(y, weights)
        observed.append(Observed(arm=rows.arms[arm] if rows.arms else None, n=round(weights.sum()), values=values))
    return AnalysisSetRecord(
        model=rows.name,
        n=rows.n,
        observed=observed,
        no_outcome=rows.no_outcome.tolist(),
        no_covariate=rows.no_covariate.tolist(),
        without_outcome=int(rows.no_outcome.sum()),
        without_covariate=int(rows.no_covariate.sum()),
        left_out=int(rows.no_outcome.sum() + rows.no_covariate.sum()),
    )
