"""Compare candidate sets of covariates, and average the effect over them."""

import numpy as np
from scipy import special

from analyses.core.likelihood_curve import average_curves
from analyses.engine.fit import Effect, fit
from analyses.methods import model_selection
from analyses.models.row_model import RowModel
from reporter.base.random_streams import stream
from reporter.estimation.computation import mcmc_settings
from reporter.estimation.contrasts import AnalysisKey, FittedContrast
from reporter.estimation.posteriors import PointEstimate, Posterior
from reporter.estimation.priors import ResolvedPrior
from reporter.plan.schema import Plan
from reporter.results.evidence import CandidateModel, ModelSelection
from reporter.trial.endpoint import Endpoint


def compare_models(
    plan: Plan, endpoint: Endpoint, prior: ResolvedPrior, point: PointEstimate, spread: float
) -> tuple[ModelSelection, list[FittedContrast]]:
    """The candidates, each fitted to the participants of the adjusted model; and each contrast averaged over them."""
    outcome, full = endpoint.outcome, endpoint.fullest_set
    effects, criteria = [], []
    for names in outcome.candidate_sets:
        candidate = full.with_only(names, endpoint.modeler)
        joint, rng = prior.joint(candidate), stream(plan.study.seed, endpoint.key, "candidate", *names)
        fitted = next(fit({"": joint}, mcmc_settings(plan), candidate.model.ess_target, {"": rng}, absolute=True))[1]
        assert fitted.chains is not None and isinstance(joint.model, RowModel)
        effects.append(list(fitted.effects.values()))
        criteria.append(model_selection.criteria(joint.model, fitted.chains.flat))
    evidence = np.array([each[0].log_evidence for each in effects])
    probabilities = special.softmax(evidence)
    labels = {covariate.name: covariate.label for covariate in endpoint.covariates}

    def posterior(effect: Effect) -> Posterior:
        return Posterior(outcome.measure, effect.posterior, "integration")

    candidates = [
        CandidateModel(
            covariates=[labels[name] for name in names],
            log_evidence=evidence[at],
            probability=probabilities[at],
            **vars(criteria[at]),
            effects=[posterior(each).printed(plan.report, point, spread) for each in effects[at]],
        )
        for at, names in enumerate(outcome.candidate_sets)
    ]
    included = {label: np.array([name in names for names in outcome.candidate_sets]) for name, label in labels.items()}
    inclusion = {label: (has.mean(), min(1, probabilities @ has)) for label, has in included.items() if has.any()}
    ranked = sorted(candidates, key=lambda each: -each.probability)
    key, averaged = AnalysisKey(endpoint.key, "averaged", prior.record.key), []
    for contrast, across in zip(full.contrasts, zip(*effects, strict=True), strict=True):
        curve = average_curves([effect.curve for effect in across])
        effect = Effect(across[0].prior, curve, *curve.posterior(prior.effect))
        by_measure = {outcome.measure: posterior(effect)}
        averaged.append(FittedContrast(key, contrast, outcome, prior.record, full.n, effect, by_measure))
    selection = ModelSelection(outcome=endpoint.key, n=round(full.design.size), candidates=ranked, inclusion=inclusion)
    return selection, averaged
