"""What the prose says of an outcome's results taken together: over priors, between models, and of its findings."""

from collections.abc import Iterator, Mapping
from typing import Literal

from reporter.plan.claims import ClaimKind
from reporter.results.estimates import Conclusion, Estimate, Finding
from reporter.results.outcomes import OutcomeRecord
from reporter.results.record import IfAny, ParameterName, Record, matching
from reporter.results.rounding import rounded_percent, rounded_value

Rules = Mapping[str, float]


class RangeEnd(Record):
    prior: str
    value: float
    decimals: int


class PriorRange(Record):
    """How far a result moves over the priors."""

    lowest: RangeEnd
    highest: RangeEnd
    differs: bool  # in the digits that are printed


class ArmRemarks(Record):
    """The remarks on one arm against control, or on a single group. With no conclusion, there is only `estimates`."""

    arm: IfAny = None
    estimates: PriorRange
    claim: ClaimKind | None = None  # what `probabilities` are of
    probabilities: PriorRange | None = None
    other_model_changes_n: bool = False
    other_model_loses_verdict: bool = False  # its probability of the verdict is no longer high


class Conflict(Record):
    """The priors on the effect with which the data are in conflict."""

    priors: list[str]
    arms: list[str | None]
    model: str | None  # null if there is a conflict in the primary model
    p: float  # the largest of their probabilities
    posteriors: int  # how many it speaks of


class InformativePriors(Record):
    """Priors that were informative for the same parameters. The rest describes the first of each."""

    priors: list[str]
    parameters: list[ParameterName]
    model: str | None
    by: Literal["pull", "share"]
    amount: float


class Remarks(Record):
    outcome: str
    arms: list[ArmRemarks]
    conflict: Conflict | None
    influences: list[InformativePriors]
    misfits_differ: bool  # between its models


def remark(
    outcomes: list[OutcomeRecord],
    estimates: list[Estimate],
    conclusions: list[Conclusion],
    findings: list[Finding],
    rules: Rules,
) -> list[Remarks]:
    """The remarks on each outcome."""
    remarks = []
    for outcome in outcomes:
        key, found = outcome.key, matching(findings, outcome=outcome.key)
        own = matching(estimates, outcome=key, measure=outcome.measure, visit=outcome.primary_visit, subgroup=None)
        concluded = {each.arm: each for each in matching(conclusions, outcome=key)}
        by_arm = {arm: matching(own, arm=arm) for arm in dict.fromkeys(each.arm for each in own)}
        arms = [_on_arm(outcome, each, concluded.get(arm), rules) for arm, each in by_arm.items()]
        conflict = _conflict(outcome, matching(found, kind="prior_data_conflict", parameters=[]))
        influences = list(_influences(outcome, matching(found, kind="informative_nuisance_prior"), rules))
        differ = len({tuple(each.details["features"]) for each in matching(found, kind="poor_fit")}) > 1
        remarks.append(Remarks(outcome=key, arms=arms, conflict=conflict, influences=influences, misfits_differ=differ))
    return remarks


def chance_digits(outcome: OutcomeRecord, rules: Rules, decimals: int) -> tuple[list[float], int]:
    """The thresholds that rounding an outcome's probabilities must not cross, and their usual decimals."""
    criterion = [outcome.success.probability] if outcome.success else []
    return [rules["high_probability"], rules["low_probability"], *criterion], 0 if outcome.imputations else decimals


def _on_arm(outcome: OutcomeRecord, estimates: list[Estimate], said: Conclusion | None, rules: Rules) -> ArmRemarks:
    """The remarks on one arm, from its `estimates` under every model and prior."""
    by_prior = {each.prior: each for each in matching(estimates, model=outcome.primary_model)}
    lead, ordered = by_prior[outcome.priors[0].key], sorted(by_prior.values(), key=lambda each: each.point)
    low, high = (RangeEnd(prior=e.prior, value=e.point, decimals=e.decimals) for e in (ordered[0], ordered[-1]))
    printed = {rounded_value(end.value, outcome.measure, end.decimals) for end in (low, high)}
    points = PriorRange(lowest=low, highest=high, differs=len(printed) > 1)
    if said is None:
        return ArmRemarks(arm=lead.arm, estimates=points)
    claim: ClaimKind = "criterion" if outcome.success else "benefit"
    low = RangeEnd(prior=said.doubtful_prior, value=said.p_doubtful.p, decimals=said.p_doubtful.decimals)
    high = RangeEnd(prior=said.hopeful_prior, value=said.p_hopeful.p, decimals=said.p_hopeful.decimals)
    if said.verdict == "harm" and not (outcome.success and outcome.success.margin):
        claim = "harm"
        low, high = (RangeEnd(prior=end.prior, value=by_prior[end.prior].p_harm, decimals=1) for end in (high, low))
    printed = {rounded_percent(end.value, *chance_digits(outcome, rules, end.decimals)) for end in (low, high)}
    models = {each.model for each in outcome.sets} - {lead.model}
    others = [each for each in matching(estimates, prior=lead.prior) if each.model in models]
    return ArmRemarks(
        arm=lead.arm,
        estimates=points,
        claim=claim,
        probabilities=PriorRange(lowest=low, highest=high, differs=len(printed) > 1),
        other_model_changes_n=any(each.n != lead.n for each in others),
        other_model_loses_verdict=said.verdict != "uncertain"
        and any(getattr(each, f"p_{said.verdict}") < rules["high_probability"] for each in others),
    )


def _conflict(outcome: OutcomeRecord, findings: list[Finding]) -> Conflict | None:
    """The prior-data conflict, from each prior's findings in the primary model, or else from its first finding."""
    quoted = []
    for prior in outcome.priors:
        found = matching(findings, prior=prior.key)
        quoted += matching(found, model=outcome.primary_model) or found[:1]
    if not quoted:
        return None
    return Conflict(
        priors=list(dict.fromkeys(each.prior for each in quoted)),
        arms=list(dict.fromkeys(each.arm for each in quoted)),
        model=None if matching(quoted, model=outcome.primary_model) else quoted[0].model,
        p=max(each.details["p"] for each in quoted),
        posteriors=len(quoted),
    )


def _influences(outcome: OutcomeRecord, findings: list[Finding], rules: Rules) -> Iterator[InformativePriors]:
    groups: dict[tuple[ParameterName, ...], list[Finding]] = {}
    for prior in outcome.priors:
        if found := matching(findings, prior=prior.key):
            parameters = tuple(dict.fromkeys(name for finding in found for name in finding.parameters))
            groups.setdefault(parameters, []).append(found[0])
    for parameters, (first, *rest) in groups.items():
        by = "pull" if first.details["pull"][0] > rules["prior_pull"] else "share"
        priors = [each.prior for each in (first, *rest)]
        yield InformativePriors(
            priors=priors, parameters=parameters, model=first.model, by=by, amount=first.details[by][0]
        )
