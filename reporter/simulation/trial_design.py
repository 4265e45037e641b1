"""The design that a plan describes. Whatever would not be simulated as the plan says is refused."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analyses.core.distributions import Distribution
from analyses.engine.joint import JointPosterior
from analyses.sequential.trials.base import Schedule
from reporter.base import limits
from reporter.base.errors import InputError, Problems, suggest
from reporter.base.time_units import DAYS
from reporter.estimation.priors import autoscaling_unit, resolve_priors
from reporter.outcomes import simulator_of
from reporter.outcomes.simulator import Simulator
from reporter.plan.beliefs import on_model_scale
from reporter.plan.claims import Claim
from reporter.plan.monitoring import Rule
from reporter.plan.outcomes.base import Outcome
from reporter.plan.schema import Plan, Report
from reporter.plan.simulation import Scenario, Simulation
from reporter.results.priors import PriorTerm
from reporter.results.record import ParameterName
from reporter.trial.trial import planned_trial

FEWEST = 3  # outcomes in an arm at the first look


@dataclass(frozen=True)
class Truth:
    """A scenario's true state, under which trials are simulated."""

    name: str  # which also picks its random numbers
    scenario: Scenario
    effect: float  # on the model's scale; under a design prior, its median
    region: tuple[float, float]  # the effects at which a success is right
    joints: dict[str, JointPosterior]  # by prior, with the defaults that such a trial would get
    design_prior: Distribution | None = None
    stated: PriorTerm | None = None

    @property
    def is_null(self) -> bool:
        """Whether a success would be a type I error."""
        return self.design_prior is None and not self.region[0] + 1e-9 < self.effect < self.region[1] - 1e-9

    def at(self, effect: float) -> Self:
        """The same scenario with another true effect."""
        scenario = self.scenario.model_copy(update={"treatment": []})
        return replace(self, scenario=scenario, effect=effect, design_prior=None, stated=None)


@dataclass(frozen=True)
class TrialDesign:
    outcome: Outcome
    simulator: Simulator[Outcome]
    criterion: Claim
    rules: dict[str, Rule]
    schedule: Schedule
    report: Report
    seed: int

    @property
    def rules_at_criterion(self) -> list[str]:
        """The rules that claim success at the final criterion's own threshold."""
        on_benefit = {name: rule for name, rule in self.rules.items() if rule.quantity == "p_benefit"}
        return [name for name, rule in on_benefit.items() if set(rule.above or []) == {self.criterion.threshold}]

    def with_threshold(self, threshold: float) -> Self:
        """The design with another threshold for its criterion, and for the rules that share it."""
        moved = {name: self.rules[name].model_copy(update={"above": [threshold]}) for name in self.rules_at_criterion}
        return replace(self, criterion=replace(self.criterion, threshold=threshold), rules=self.rules | moved)

    def with_size(self, participants: int) -> Self:
        """The design with another sample size. Looks and events keep their share of the trial."""
        was = self.schedule
        events, *looks = (round(each * participants / was.participants) for each in (was.events or 0, *was.looks))
        schedule = replace(was, participants=participants, looks=tuple(looks), events=events or None)
        return replace(self, schedule=schedule)

    @property
    def nonbinding(self) -> Self:
        """The design without its rules for futility and harm."""
        return replace(self, rules={name: rule for name, rule in self.rules.items() if rule.claims_success})

    @property
    def is_feasible(self) -> bool:
        """Whether the looks come in order before the final analysis, with enough outcomes at the first."""
        schedule = self.schedule
        if self.outcome.has_follow_up:
            counts = [0, *schedule.looks, (schedule.counted == "events" and schedule.events) or schedule.participants]
            return bool((np.diff(counts) > 0).all() and (schedule.events or 0) <= schedule.participants)
        rising = np.diff([*schedule.looks, schedule.participants]) > 0
        return bool(rising.all() and schedule.sizes.min() >= FEWEST)


def read_design(plan: Plan) -> tuple[TrialDesign, list[Truth]]:
    """The plan's design, and the truth of each of its scenarios."""
    settings, problems = plan.simulation, Problems()
    if settings is None or plan.monitoring.target is None:
        mend = "A simulation needs both [simulation] and the target size."
        raise InputError.at("monitoring.target" if settings else "simulation", f"is missing. {mend}")
    if settings.outcome not in plan.outcomes:
        raise InputError.at("simulation.outcome", f"is not an outcome. {suggest(settings.outcome, plan.outcomes)}")
    outcome, place = plan.outcomes[settings.outcome], f"outcomes.{settings.outcome}"
    if outcome.success is None or (criterion := outcome.criterion) is None:
        raise InputError.at(f"{place}.success", "is missing. Give the criterion for the final analysis.")
    if (simulator := simulator_of(outcome)) is None or outcome.cluster or outcome.is_summarized:
        mend = 'Simulate a plainer one in its place, such as the primary visit alone with type = "continuous".'
        fault = "cannot be simulated, as no repeated, Student t, clustered or summarized one can."
        raise InputError.at(place, f"{fault} {mend}")
    rules = {name: rule for name, rule in plan.monitoring.rules.items() if rule.outcome == settings.outcome}
    beyond_benefit = outcome.success.margin and outcome.success.aim != "non_inferiority"
    for name, rule in plan.monitoring.rules.items():
        if rule.claims_success and name not in rules:
            problems.add(f"monitoring.rules.{name}", "claims success on another outcome, so it cannot be simulated.")
        elif rule.claims_success and rule.quantity != "predictive_success" and beyond_benefit:
            mend = "Use predictive_success, which follows the criterion."
            problems.add(f"monitoring.rules.{name}", f"stops for any benefit, which is not the criterion's aim. {mend}")
    for name, scenario in settings.scenarios.items():
        for key, text in simulator.faults(scenario):
            problems.add(f"simulation.scenarios.{name}.{key}", text)
    with problems:
        schedule = _schedule(plan, settings, simulator)
    problems.stop_if_any()
    rules = rules if schedule.looks else {}
    design = TrialDesign(outcome, simulator, criterion, rules, schedule, plan.report, plan.study.seed)
    if not design.is_feasible:
        mend = f"must come before the final analysis, and leave {FEWEST} or more outcomes in each arm at the first."
        problems.add("monitoring.looks", mend)
    truths = []
    for name, scenario in settings.scenarios.items():
        with problems:
            truths.append(_truth(plan, design, name, scenario))
    problems.stop_if_any()
    return design, truths


def _schedule(plan: Plan, settings: Simulation, simulator: Simulator[Outcome]) -> Schedule:
    monitoring, problems, outcome = plan.monitoring, Problems(), simulator.outcome
    assert monitoring.target is not None
    looks, timed = [look for look in monitoring.looks if isinstance(look, int)], outcome.has_follow_up
    if monitoring.target.participants > limits.SIMULATED:
        problems.add("monitoring.target", f"is over the limit of {limits.SIMULATED:,} for a simulation.")
    with problems:
        monitoring.target.require_arms(1 + outcome.compares_arms)
    if looks != monitoring.looks:
        problems.add("monitoring.looks", "are dates, which cannot be simulated. Give the numbers expected by then.")
    if looks and monitoring.looks_by != "enrolled" and next(iter(plan.outcomes)) != settings.outcome:
        problems.add("monitoring.looks_by", "counts on the first outcome. Make that the simulated one.")
    if looks and monitoring.looks_by == "events" and not timed:
        problems.add("monitoring.looks_by", 'can count events in a simulation only for times. Use "outcomes".')
    if settings.enrolled_per_month is None and (timed or (looks and outcome.due)):
        problems.add("simulation.enrolled_per_month", "is missing. It decides how much is known at each analysis.")
    for key in sorted(settings.model_fields_set & {"follow_up", "events"}) if not timed else ():
        problems.add(f"simulation.{key}", "applies only to a time to an event. Remove it.")
    if timed and settings.follow_up is None and settings.events is None and not outcome.due:
        problems.add("simulation.follow_up", "is missing. Give the time after the last enrollment, or the `events`.")
    for key, text in outcome.monitoring_faults():
        problems.add(f"outcomes.{settings.outcome}.{key}", text)
    problems.stop_if_any()
    return Schedule(
        participants=monitoring.target.participants,
        shares=monitoring.target.shares(1 + outcome.compares_arms),
        looks=tuple(looks),
        counted=monitoring.looks_by,
        per_day=(settings.enrolled_per_month or 0) / DAYS["month"],
        due=outcome.due or 0,
        follow_up=math.inf if settings.follow_up is None else settings.follow_up * simulator.unit_in_days,
        events=settings.events,
    )


def scaled_plan(plan: Plan, design: TrialDesign, scenario: Scenario, effect: float) -> Plan:
    """The plan with the simulated outcome alone, on the scenario's scale."""
    assert plan.simulation is not None
    expected = design.simulator.expected_scale(scenario, effect, design.schedule.shares[-1])
    outcome = design.outcome.model_copy(update={"expected": expected})
    return plan.model_copy(update={"outcomes": {plan.simulation.outcome: outcome}, "diagnostic_tests": {}})


def _unit(plan: Plan, design: TrialDesign, scenario: Scenario) -> float:
    """The unit by which a prior on the effect is autoscaled."""
    model = planned_trial(scaled_plan(plan, design, scenario, 0)).endpoints[0].unadjusted_set.model
    return autoscaling_unit(model, model.parameters[model.effects[0]])


def _truth(plan: Plan, design: TrialDesign, name: str, scenario: Scenario) -> Truth:
    outcome, simulator, place = design.outcome, design.simulator, f"simulation.scenarios.{name}"
    link, belief, stated, effect = outcome.link("effect"), None, None, 0.0
    try:
        if scenario.treatment:
            effect = simulator.true_effect(scenario)
        elif scenario.effect is not None:
            effect = on_model_scale(scenario.effect, link)
        elif scenario.design_prior and not isinstance(scenario.design_prior, str):
            form, values = scenario.design_prior.resolve("effect", link, _unit(plan, design, scenario))
            belief, source = form.build(*values.values()), "computed" if scenario.design_prior.belief else "plan"
            effect_name = ParameterName(role="effect")
            stated = PriorTerm.copying(form, parameter=effect_name, values=values, source=source, centered=False)
    except ValueError as error:
        raise InputError.at(place, f"{error}.") from None
    effect, (lowest, highest) = belief.median if belief else effect, simulator.effect_bounds(scenario)
    if not lowest <= effect <= highest:
        raise InputError.at(place, "has an effect that is impossible, or too large to simulate. Check its scale.")
    trial = planned_trial(scaled_plan(plan, design, scenario, effect))
    if len(trial.arms) > 2:
        raise InputError.at("arms.treatment", "lists several arms, and a simulation takes two. Simulate one at a time.")
    priors = resolve_priors(endpoint := trial.endpoints[0])
    if isinstance(scenario.design_prior, str):
        if scenario.design_prior not in priors:
            raise InputError.at(f"{place}.design_prior", f"is not a prior. {suggest(scenario.design_prior, priors)}")
        named = priors[scenario.design_prior]
        belief, stated = named.effect, next(each for each in named.record.terms if each.parameter.role == "effect")
    if (region := simulator.effect_region(scenario, design.criterion)) is None:
        mend = f"State it as the {outcome.measure.name.replace('_', ' ')}."
        raise InputError.at(f"{endpoint.place}.success.margin", f"cannot be simulated as it is. {mend}")
    joints = {key: prior.joint(endpoint.unadjusted_set) for key, prior in priors.items()}
    return Truth(name, scenario, belief.median if belief else effect, region, joints, belief, stated)
