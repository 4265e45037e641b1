"""What can be wrong between the keys of any outcome."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reporter.base import limits
from reporter.base.errors import suggest
from reporter.base.measures import MEASURES
from reporter.plan.beliefs import on_model_scale
from reporter.plan.estimand_and_criteria import OWN_UNIT
from reporter.plan.section import Fault

if TYPE_CHECKING:
    from reporter.plan.outcomes.base import Outcome


def covariate_faults(outcome: "Outcome") -> Iterator[Fault]:
    if outcome.candidates and (outcome.cluster or outcome.missing):
        yield "candidates", "goes with neither `cluster` nor `missing`. Remove one."
    if not outcome.adjust and (outcome.primary_model == "adjusted" or outcome.candidates):
        yield "adjust", "is missing. List the covariates that `primary_model` or `candidates` needs."
    elif outcome.candidates == "all" and 2 ** len(outcome.adjust) > limits.CANDIDATES:
        yield "candidates", f'"all" gives more than the limit of {limits.CANDIDATES} models. List the sets instead.'
    elif outcome.candidates is not None:
        sets = {frozenset(each) for each in outcome.candidate_sets}
        if not 2 <= len(sets) == len(outcome.candidate_sets) <= limits.CANDIDATES:
            yield "candidates", f"needs 2 to {limits.CANDIDATES} different lists of covariates."
        for name in sorted(frozenset().union(*sets) - set(outcome.adjust)):
            yield "candidates", f"`{name}` is not under `adjust`. {suggest(name, outcome.adjust)}"


def value_faults(outcome: "Outcome") -> Iterator[Fault]:
    """Values of the effect that its scale does not have."""
    values = [(f"hypotheses.{name}", v) for name, h in outcome.hypotheses.items() for v in (h.above, h.below, h.equal)]
    for key, value in [*values, ("family.powered_for", outcome.family.powered_for if outcome.family else None)]:
        try:
            effect = None if value is None else on_model_scale(value, outcome.link("effect"))
        except ValueError as error:
            yield key, f"{error}."
            continue
        if key.startswith("family") and effect is not None and effect * outcome.benefit_sign <= 0:
            yield key, f"must be a benefit: {outcome.better} than {outcome.measure.null:g}."


def prior_faults(outcome: "Outcome") -> Iterator[Fault]:
    if outcome.success and outcome.success.prior and outcome.success.prior not in outcome.prior_labels:
        yield "success.prior", f"is not a prior of this outcome. {suggest(outcome.success.prior, outcome.prior_labels)}"
    for at, draws in enumerate(outcome.draws):
        if draws.prior and draws.prior not in outcome.prior_labels:
            yield f"draws.{at}.prior", f"is not a prior of this outcome. {suggest(draws.prior, outcome.prior_labels)}"
        if draws.model == "adjusted" and not outcome.adjust:
            yield f"draws.{at}.model", "is adjusted, but this outcome has no `adjust`. Remove it."
    for name, prior in outcome.priors.items():
        for role in sorted({role for _, role, _ in prior.entries} - set(outcome.roles)):
            yield f"priors.{name}", f"a plan can state no prior on this outcome's {role.replace('_', ' ')}. Remove it."
        if prior.cluster_sd and not outcome.cluster:
            yield f"priors.{name}.cluster_sd", "needs the outcome's `cluster`. Name that column."
        studies = prior.borrow.studies if prior.borrow else []
        if not all(outcome.historical_statistic in each.model_fields_set for each in studies):
            wanted = "`events` and `total` for an odds ratio, or `mean`, `sd` and `n` for a mean difference"
            yield f"priors.{name}.borrow", f"takes {wanted}."
        for column in sorted(prior.coefficients.keys() - set(outcome.adjust)):
            yield f"priors.{name}.coefficients.{column}", f"is not under `adjust`. {suggest(column, outcome.adjust)}"
        for key, role, stated in prior.entries:
            try:
                stated.resolve(key, outcome.link(role), 1)
            except ValueError as error:
                yield f"priors.{name}.{key}", f"{error}."
    if len(set(outcome.prior_labels.values())) < len(outcome.priors) + len(outcome.standard_priors):
        yield "priors", "two priors have the same name or label. Give each its own."


def threshold_faults(outcome: "Outcome", key: str, threshold: dict[str, float] | None) -> Iterator[Fault]:
    if threshold is None:
        return
    known = [each.name for each in (outcome.measure, *outcome.derived_measures)]
    if len(threshold) != 1:
        yield key, "takes one threshold."
    for name, value in threshold.items():
        if name == OWN_UNIT and (outcome.measure.is_ratio or outcome.derived_measures):
            yield key, f"must name its measure, as in {{ {known[0]} = {value:g} }}. Use one of {', '.join(known)}."
        elif name and name not in known:
            yield f"{key}.{name}", f"is not a measure of this outcome. {suggest(name, known)}"
        elif MEASURES[name or known[0]].is_percentage and value >= 1:
            yield key, f"is a proportion: write {value / 100:g} for {value:g} percentage points."
        elif MEASURES[name or known[0]].is_ratio and value == 1:
            yield f"{key}.{name}", "must differ from 1, at which the arms are alike."
