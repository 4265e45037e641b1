"""Run every scenario, curve and search of a plan, and record what they show."""

import numpy as np

from reporter.base.errors import InputError, suggest
from reporter.base.progress import Progress, log
from reporter.estimation.study import study_fields
from reporter.plan.schema import Plan
from reporter.plan.simulation import Find
from reporter.results.simulation import Characteristics, PowerCurve, SimulationResults, Stop
from reporter.results.study import Guideline
from reporter.simulation.decisions import reasons
from reporter.simulation.search import find_size, find_threshold
from reporter.simulation.trial_design import TrialDesign, Truth, read_design
from reporter.simulation.workers import Resources, Workers

CURVE = np.linspace(0, 1.5, 7)  # in multiples of a scenario's distance from the criterion's edge
CURVE_TRIALS = 2000  # at each point, or a fifth of the replicates if that is more
MOST_CURVES = 4


def simulate_design(plan: Plan, resources: Resources, progress: Progress) -> SimulationResults:
    (design, truths), settings = read_design(plan), plan.simulation
    assert settings is not None
    trials, find, schedule, hoped = settings.replicates, settings.find, design.schedule, _hoped(truths, settings.find)
    threshold, size = None, None
    with resources.workers(progress) as team:
        scenarios = [_characteristics(design, truth, trials, team) for truth in truths]
        curves = [_curve(design, truth, trials, team) for truth in _settings(truths) if settings.power_curves]
        if find.type_i_error:
            threshold = find_threshold(design, truths, find.type_i_error, trials, team)
        if find.power and hoped:
            held = design.with_threshold(threshold.value) if threshold and threshold.value else design
            size = find_size(held, truths, hoped, find.power, trials, team)
    if team.reused:
        log.info("Reused %d finished run%s of the simulation", team.reused, "s" * (team.reused > 1))
    return SimulationResults(
        **study_fields(plan),
        **settings.model_dump(include={"outcome", "replicates", "enrolled_per_month", "follow_up", "events"}),
        participants=schedule.participants,
        allocation=schedule.sizes[-1].tolist(),
        looks=list(schedule.looks),
        looks_by=schedule.counted,
        due=design.outcome.due,
        rules=[Guideline.of(name, rule) for name, rule in design.rules.items()],
        rules_left_out=[name for name in plan.monitoring.rules if name not in design.rules],
        scenarios=scenarios,
        curves=curves,
        threshold=threshold,
        size=size,
    )


def _hoped(truths: list[Truth], find: Find) -> Truth | None:
    """The scenario in which a power is sought."""
    others = {truth.name: truth for truth in truths if not truth.is_null}
    if find.type_i_error and len(others) == len(truths):
        raise InputError.at("simulation.find.type_i_error", "needs a scenario in which success is wrong. Add one.")
    if find.power and not others:
        raise InputError.at("simulation.find.power", "needs a scenario in which success is right. Add one.")
    if find.power and find.scenario not in others and (find.scenario or len(others) > 1):
        mend = f"must name the scenario in which the power is wanted. {suggest(find.scenario or '', others)}"
        raise InputError.at("simulation.find.scenario", mend)
    return others[find.scenario or next(iter(others))] if find.power else None


def _characteristics(design: TrialDesign, truth: Truth, trials: int, team: Workers) -> Characteristics:
    task = f"Simulating {truth.name}"
    run = team.run(design, truth, trials, task)
    can_give_up = truth.is_null and design.nonbinding.rules != design.rules
    endings = [(look + 1, why) for look in range(len(design.schedule.looks) + 1) for why in reasons(design, look)]
    by_look = np.transpose([np.bincount([look - 1 for look, _ in endings], each) for each in run.stops.T])
    (p, mcse), (n, n_mcse) = run.mean("success"), run.mean("n")
    return Characteristics(
        name=truth.name,
        **truth.scenario.model_dump(exclude={"effect", "design_prior"}),
        effect=design.outcome.measure.to_reader_scale(truth.effect),
        design_prior=truth.stated,
        kind="type_i_error" if truth.is_null else "assurance" if truth.design_prior else "power",
        p_success=p,
        mcse=mcse,
        nonbinding=team.run(design.nonbinding, truth, trials, task).mean("success") if can_give_up else None,
        expected_n=n,
        expected_n_mcse=n_mcse,
        bias=run.mean("error"),
        coverage=run.mean("covered"),
        width=run.mean("width"),
        stops=[
            Stop(look=look, reason=why, p=count / trials, mcse=(count * (trials - count) / trials**3) ** 0.5)
            for (look, why), count in zip(endings, run.stops[:, 0], strict=True)
        ],
        enrolled=[total / count if count else None for count, total in by_look],
    )


def _settings(truths: list[Truth]) -> list[Truth]:
    """The first scenario with a real effect, for each set of the other true values."""
    hopeful = [truth for truth in truths if not truth.at(truth.effect).is_null and np.isfinite(truth.region).any()]
    others = [truth.scenario.model_dump(exclude={"treatment", "effect", "design_prior"}) for truth in hopeful]
    return [truth for at, truth in enumerate(hopeful) if others.index(others[at]) == at][:MOST_CURVES]


def _curve(design: TrialDesign, truth: Truth, replicates: int, team: Workers) -> PowerCurve:
    trials, (lower, upper) = min(replicates, max(CURVE_TRIALS, replicates // 5)), truth.region
    edge = lower if np.isfinite(lower) else upper
    is_bounded = np.isfinite(upper - lower)
    spaced = np.linspace(lower, upper, len(CURVE)) if is_bounded else edge + CURVE * (truth.effect - edge)
    effects = np.unique(np.clip(spaced, *design.simulator.effect_bounds(truth.scenario))).tolist()
    task = f"Drawing the power curve of {truth.name}"
    chances = [team.run(design, truth.at(effect), trials, task).mean("success") for effect in effects]
    shown = list(map(design.outcome.measure.to_reader_scale, effects))
    return PowerCurve(scenario=truth.name, replicates=trials, effects=shown, p_success=chances)
