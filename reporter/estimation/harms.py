"""Count adverse events by group, and compare each treatment with control."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from analyses.core.arrays import Index
from analyses.methods.safety_signals import shrunken_log_odds_ratios
from reporter.base.measures import MEASURES
from reporter.estimation.posteriors import Posterior
from reporter.plan.schema import Plan
from reporter.results.harms import ExcessRisk, Harm, Harms
from reporter.trial.adverse_events import Event


def count_harms(plan: Plan, events: Sequence[Event], group: Index, groups: int, arms: int) -> Harms:
    """Adverse events by `group`: each participant's, or -1. The first `arms` groups are compared, control first."""
    source, sizes = plan.adverse_events, np.bincount(group[group >= 0], minlength=groups)
    assert source is not None
    events = [event for event in events if group[event.person] >= 0]

    def harm(label: str, own: Sequence[Event], system: str = "", people: Iterable[int] | None = None) -> Harm:
        persons = [event.person for event in own]
        affected = np.bincount(group[list(set(persons) if people is None else people)], minlength=groups)
        counted = np.bincount(group[persons], minlength=groups)
        shares = [count / size if size else None for count, size in zip(affected, sizes, strict=True)]
        by_group = {"participants": affected.tolist(), "shares": shares, "events": counted.tolist()}
        return Harm.copying(
            label=label, system=system, all_participants=affected.sum(), all_events=counted.sum(), **by_group
        )

    by_term, by_system = defaultdict(list), defaultdict(list)
    for event in events:
        by_term[event.system, event.term].append(event)
        by_system[event.system].append(event)
    terms = _by_frequency(harm(term, own, system) for (system, term), own in by_term.items())
    levels, severities, worse = source.severity.levels if source.severity else [], [], set[int]()
    for level in [*reversed(levels), ""] if levels else []:
        own = [event for event in events if event.severity == level]
        people = {event.person for event in own} - worse
        worse |= people
        severities += [harm(level, own, people=people)] if level or own else []
    knows_serious = source.serious or source.fatal or source.hospitalized
    return Harms(
        n=sizes.tolist(),
        total=sizes.sum(),
        as_treated=bool(arms and plan.arms and plan.arms.received),
        any=harm("", events),
        serious=harm("", [event for event in events if event.serious]) if knows_serious else None,
        fatal=harm("", [event for event in events if event.fatal]) if source.fatal else None,
        severities=severities,
        systems=_by_frequency(harm(system, own) for system, own in by_system.items()),
        terms=_compared(plan, terms, sizes[:arms].tolist()) if terms else [],
    )


def _by_frequency(harms: Iterable[Harm]) -> list[Harm]:
    """The most frequent first, pooled over the groups so that the order tells nothing of them."""
    return sorted(harms, key=lambda harm: (-sum(harm.participants), -sum(harm.events), harm.label, harm.system))


def _compared(plan: Plan, terms: list[Harm], sizes: list[int]) -> list[Harm]:
    counts, excesses = np.array([term.participants for term in terms]), [list[ExcessRisk]() for _ in terms]
    for arm in (arm for arm in range(1, len(sizes)) if sizes[0] and sizes[arm]):
        seen = np.flatnonzero(counts[:, 0] + counts[:, arm])
        if not seen.size:
            continue
        known: dict[int, ExcessRisk] = {}
        densities = shrunken_log_odds_ratios(counts[seen, arm], counts[seen, 0], (sizes[arm], sizes[0]))
        for at, density in zip(seen, densities, strict=True):
            if id(density) not in known:
                printed = dict(Posterior(MEASURES["odds_ratio"], density, "integration").printed(plan.report, "median"))
                known[id(density)] = ExcessRisk(group=arm, p=1 - density.below(0), **printed)
            excesses[at].append(known[id(density)])
    return [term.model_copy(update={"excess": own}) for term, own in zip(terms, excesses, strict=True)]
