"""What each participant's record held on a day, and what differs from an earlier report."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

import numpy as np

from analyses.core.arrays import Array
from reporter.monitoring.allocation import Allocation
from reporter.monitoring.cohort import Cohort
from reporter.plan.schema import Plan
from reporter.results.monitoring import Change, ListedEvent, Participant

Participants = Mapping[str, Participant]
OPEN_MONITORING_KEYS = tuple(f"monitoring.{key}" for key in ("target.", "discontinued.", "site", "enrolled"))
OPEN_KEYS = ("study.", "data.", "adverse_events.", *OPEN_MONITORING_KEYS)


def plan_values(plan: Plan, closed: bool) -> dict[str, str]:
    """The plan's values by dotted key, less its files' places and whatever this report may not show.

    Where a file lies is no part of the plan's meaning, and an arm's name may be a secret.
    """

    def flat(value: Any, key: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            for name, each in value.items():
                yield from flat(each, f"{key}{name}.")
        elif not key.endswith(".file."):
            yield key[:-1], json.dumps(value, ensure_ascii=False, default=str)

    values = dict(flat(plan.model_dump(exclude_unset=True, by_alias=True, serialize_as_any=True, exclude={"text"}), ""))
    if closed:
        return {key: value for key, value in values.items() if not (plan.monitoring.coded and key.startswith("arms."))}
    return {key: value for key, value in values.items() if key.startswith(OPEN_KEYS) or key.endswith(".due")}


def plan_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[tuple[str, str | None, str | None]]:
    """Each key that differs, with its old value and its new one."""
    return [(key, old.get(key), new.get(key)) for key in sorted({*old, *new}) if old.get(key) != new.get(key)]


def _plain(values: Array) -> list[Any]:
    """One entry for each participant, with None for what is unknown."""
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return list(cells.tolist())


def participants_on(cohort: Cohort, allocation: Allocation, day: int) -> dict[str, Participant]:
    """Each enrolled participant's record as it stood on `day`, by identifier."""
    events, labels = defaultdict(list), [*allocation.labels, None]
    for event in cohort.events_by(day):
        onset = None if np.isnan(event.onset[0]) else date.fromordinal(int(event.onset[0]))
        events[event.person].append(ListedEvent.copying(event, onset=onset, exact=event.onset[0] == event.onset[1]))
    settled, accrued, running = {}, {}, {}
    for key, dated in cohort.outcomes.items():
        y = cohort.values(key, day)
        settled[key] = dated.endpoint.timeline.final_values(y)
        accrued[key] = _plain(dated.endpoint.timeline.accrued_follow_up(y))
        days = _plain(np.where(dated.days < day, dated.days, np.nan))
        running[key] = list(map(list, zip(_plain(y), days, strict=True)))
    endpoints = [dated.endpoint for dated in cohort.outcomes.values()]
    covariates = [*cohort.baseline, *(each for one in endpoints for each in (*one.covariates, one.cluster) if each)]
    baseline = {
        each.name: [each.levels[int(v)] if each.levels and v is not None else v for v in _plain(each.values)]
        for each in covariates
    }
    return {
        cohort.ids[at]: Participant(
            arm=labels[allocation.assigned[at]],
            received=labels[allocation.received[at]],
            enrolled=date.fromordinal(int(cohort.enrolled[at])),
            site=cohort.sites[at],
            ended=date.fromordinal(int(cohort.ended[at])) if cohort.ended[at] <= day else None,
            reason=cohort.reasons[at] if cohort.ended[at] <= day else "",
            baseline={name: values[at] for name, values in baseline.items()},
            outcomes={key: values[at] for key, values in settled.items()},
            accrued={key: values[at] for key, values in accrued.items()},
            follow_up={key: values[at] for key, values in running.items()},
            events=sorted(events[at], key=lambda event: (event.onset or date.min, repr(event))),
        )
        for at in sorted(np.flatnonzero(cohort.present(day)).tolist(), key=cohort.ids.__getitem__)
    }


def new_events(old: Participants, new: Participants) -> list[tuple[str, ListedEvent]]:
    """Each adverse event that is in `new` but not in `old`, with its participant's identifier."""
    before = {name: Counter(person.events) for name, person in old.items()}
    added = {name: Counter(person.events) - before.get(name, Counter()) for name, person in new.items()}
    return [(name, event) for name, events in added.items() for event in events.elements()]


def record_changes(old: Participants, new: Participants, since: date) -> list[Change]:
    """What differs between two sets of records, both as of `since`. Arms and outcomes come first."""
    found: list[tuple[str, str, str, object, object]] = []
    for name in sorted({*old, *new}):
        if name not in old or name not in new:
            found.append((name, "removed" if name in old else "late", "", None, None))
            continue
        before, after = old[name], new[name]
        for field in ("arm", "received", "enrolled", "site", "ended", "reason"):
            if field != "received" or (before.received, after.received) != (before.arm, after.arm):
                found.append((name, field, "", getattr(before, field), getattr(after, field)))
        for field in ("outcomes", "baseline"):
            first, second = getattr(before, field), getattr(after, field)
            found += [(name, field, key, first[key], second[key]) for key in first if key in second]
        for key, was in before.accrued.items():
            if was and (now := after.accrued.get(key)) is not None and now < was - 1e-9:
                found.append((name, "outcomes", key, was, now))
    found += [(name, "event_gone", event.term, event.onset or "undated", None) for name, event in new_events(new, old)]
    found += [(name, "event_late", event.term, None, event.onset or "undated") for name, event in new_events(old, new)]
    changes = [
        Change(participant=name, since=since, field=field, name=key, before=_text(before), after=_text(after))
        for name, field, key, before, after in found
        if before != after or field in ("removed", "late")
    ]
    return sorted(changes, key=lambda change: change.field not in ("arm", "received", "outcomes", "removed"))


def _text(value: object) -> str | None:
    return None if value in (None, "") else f"{value:.10g}" if isinstance(value, float) else str(value)
