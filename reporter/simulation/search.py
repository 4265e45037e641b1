"""The threshold that gives a stated type I error, and the sample size that gives a stated power."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import optimize, special

from reporter.base import limits
from reporter.results.record import Pair
from reporter.results.simulation import SearchResult
from reporter.simulation.trial_design import TrialDesign, Truth
from reporter.simulation.workers import Workers

STEPS = 10_000  # thresholds are found to four decimals


def _least(
    chance: Callable[[int], Pair], target: float, rising: bool, tries: list[int], straight: Callable[[float], float]
) -> tuple[int | None, float]:
    """The least whole number whose `chance` meets the target, with its Monte Carlo error.

    `tries` rise through the whole range, and the search starts among them. The normal score of the chance is about
    linear in `straight`, which gives its slope.
    """
    tried: dict[int, Pair] = {}

    def score(p: float) -> float:
        return float(special.ndtri(np.clip(p, 1e-6, 1 - 1e-6)))

    @cache
    def excess(value: int) -> float:
        tried[value] = chance(value)
        return (score(tried[value][0]) - score(target)) * (1 if rising else -1) + 1e-12

    at = len(tries) // 2
    step = -1 if excess(tries[at]) > 0 else 1
    while 0 <= at + step < len(tries) and (excess(tries[at + step]) > 0) == (step < 0):
        at += step
    if not 0 <= at + step < len(tries):
        return (tries[0] if step < 0 else None), 0.0
    lower, upper = sorted([tries[at], tries[at + step]])
    slope = (excess(upper) - excess(lower)) / (straight(upper) - straight(lower))
    optimize.brentq(lambda value: excess(round(value)), lower, upper, xtol=0.5)
    found = min(value for value in tried if excess(value) > 0)
    error = score(target + tried[found][1]) - score(target)
    return found, float(error / slope / (straight(found + 0.5) - straight(found - 0.5)))


def _chances(design: TrialDesign, truths: list[Truth], trials: int, team: Workers, task: str) -> dict[str, Pair]:
    """Each scenario's chance of success. A type I error takes no credit for stopping for futility or harm.

    A board may go on past such a rule.
    """
    return {
        each.name: team.run(design.nonbinding if each.is_null else design, each, trials, task).mean("success")
        for each in truths
    }


def find_threshold(design: TrialDesign, truths: list[Truth], target: float, trials: int, team: Workers) -> SearchResult:
    """The least threshold of success that holds the type I error to `target` in every null scenario."""
    nulls = [each for each in truths if each.is_null]

    @cache
    def errors(step: int) -> dict[str, Pair]:
        return _chances(design.with_threshold(step / STEPS), nulls, trials, team, f"Trying {step / STEPS:.2%}")

    tries = np.unique(np.clip(STEPS - np.round(STEPS * target * np.array([1e3, 4, 1, 0.25, 0])), STEPS // 2, STEPS - 1))
    steps, largest = list(map(int, tries)), lambda step: max(errors(step).values())
    step, error = _least(largest, target, False, steps, lambda step: special.ndtri(step / STEPS))
    worst = errors(step or STEPS - 1)
    others = [each for each in truths if step and not each.is_null]
    rest = _chances(design.with_threshold((step or 0) / STEPS), others, trials, team, "Checking the threshold")
    return SearchResult(
        target=target,
        scenario=max(worst, key=worst.__getitem__),
        value=step and step / STEPS,
        mcse=error / STEPS,
        range=(tries[0] / STEPS, tries[-1] / STEPS),
        rules=design.rules_at_criterion,
        p_success=worst | rest if step else {},
    )


def find_size(
    design: TrialDesign, truths: list[Truth], hoped: Truth, target: float, trials: int, team: Workers
) -> SearchResult:
    """The least sample size with the `target` power in the `hoped` scenario, in steps that keep equal arms equal."""
    unit = len(design.schedule.shares)

    @cache
    def power(units: int) -> Pair:
        task = f"Trying {units * unit:,} participants"
        return team.run(design.with_size(units * unit), hoped, trials, task).mean("success")

    possible = range(8 // unit, limits.SIMULATED // unit + 1)
    feasible = [units for units in possible if design.with_size(units * unit).is_feasible]
    wanted = design.schedule.participants / unit * 2.0 ** np.arange(-9, 10)
    tries = [feasible[at] for at in np.minimum(np.searchsorted(feasible, wanted), len(feasible) - 1)]
    units, error = _least(power, target, True, tries, np.sqrt)
    found = design.with_size((units or tries[-1]) * unit)
    others = [each for each in truths if units and each is not hoped]
    chances = _chances(found, others, trials, team, "Checking the size")
    return SearchResult(
        target=target,
        scenario=hoped.name,
        value=units and units * unit,
        mcse=error * unit,
        range=(tries[0] * unit, tries[-1] * unit),
        looks=list(found.schedule.looks),
        events=found.schedule.events,
        p_success=chances | {hoped.name: power(units)} if units else {},
    )
