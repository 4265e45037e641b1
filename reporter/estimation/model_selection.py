"""Compare candidate sets of covariates, and average the effect over them."""

from dataclasses import replace

import numpy as np
from scipy import special

from analyses.core.curve import average
from analyses.engine import mcmc
from analyses.engine.fit import fit
from analyses.methods import model_selection
from analyses.models.rows import RowModel
from reporter.base.random_streams import stream
from reporter.estimation.posteriors import FittedContrast, PointEstimate, Posterior
from reporter.estimation.priors import ResolvedPrior
from reporter.plan.schema import Plan
from reporter.results.evidence import CandidateModel, ModelSelection
from reporter.results.record import Printed
from reporter.trial.analysis_sets import Endpoint


def select(
    plan: Plan, endpoint: Endpoint, arms: list[str], prior: ResolvedPrior, summary: PointEstimate, spread: float
) -> tuple[ModelSelection, list[FittedContrast]]:
    """Every candidate is fitted to the participants of the adjusted model, under the primary prior."""
    outcome, full = endpoint.plan, endpoint.sets[-1]
    settings = mcmc.Settings(plan.mcmc.chains, plan.mcmc.iterations, plan.mcmc.burn_in)
    effects, criteria = [], []
    for names in outcome.candidate_sets:
        candidate = full.with_only(names, outcome)
        joint, rng = prior.joint(candidate, arms), stream(plan.study.seed, endpoint.key, "candidate", *names)
        fitted = next(fit({"": joint}, settings, candidate.model.ess_target, {"": rng}, absolute=True))[1]
        assert fitted.chains is not None and isinstance(joint.model, RowModel)
        effects.append(list(fitted.effects.values()))
        criteria.append(model_selection.criteria(joint.model, fitted.chains.flat))
    evidence = np.array([each[0].log_evidence for each in effects])
    probabilities = special.softmax(evidence)
    labels = {covariate.name: covariate.label for covariate in endpoint.covariates}
    candidates = [
        CandidateModel(
            covariates=[labels[name] for name in names],
            log_evidence=evidence[at],
            probability=probabilities[at],
            **vars(criteria[at]),
            effects=[
                Printed(
                    **Posterior(outcome.measure, each.posterior, "integration").printed(plan.report, summary, spread)
                )
                for each in effects[at]
            ],
        )
        for at, names in enumerate(outcome.candidate_sets)
    ]
    included = {label: np.array([name in names for names in outcome.candidate_sets]) for name, label in labels.items()}
    n = round(full.design.size)
    record = ModelSelection(
        outcome=endpoint.key,
        n=n,
        candidates=sorted(candidates, key=lambda each: -each.probability),
        inclusion={
            label: (float(has.mean()), float(min(1, probabilities @ has)))
            for label, has in included.items()
            if has.any()
        },
    )
    averaged = []
    for arm, across in zip(arms[1:], zip(*effects, strict=True), strict=True):
        curve = average([effect.curve for effect in across])
        posterior, log_evidence = curve.posterior(prior.effect)
        effect = replace(across[0], curve=curve, posterior=posterior, log_evidence=log_evidence)
        posteriors = {outcome.measure: Posterior(outcome.measure, posterior, "integration")}
        averaged.append(FittedContrast(outcome, "averaged", prior.record, arm, n, effect, posteriors))
    return record, averaged
