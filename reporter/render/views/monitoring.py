"""The readings and estimates of a closed report, arranged for its figures."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from reporter.results.estimates import Estimate
from reporter.results.monitoring import ClosedResults, Listings, Reading
from reporter.results.record import matching

Points = list[tuple[date, float]]


def path(results: ClosedResults, reading: Reading) -> tuple[Points, Points]:
    """The values of a reading's guideline and arm over time: as each report gave them, and at each look."""
    same = reading.model_dump(include={"rule", "outcome", "quantity", "arm"})

    def points(dated: Iterable[tuple[date, list[Reading]]]) -> Points:
        return [(day, each.value) for day, own in dated for each in matching(own, **same) if each.value is not None]

    reported = points((report.cutoff, report.readings) for report in results.path)
    return reported, points((look.day, look.readings) for look in results.looks)


def in_arm_order(estimates: Iterable[Estimate]) -> list[Estimate]:
    return sorted(estimates, key=lambda each: (each.arm or "").lower())


def new_terms(listings: Listings, name: Callable[[str], str]) -> list[tuple[str, int]]:
    """Each term among the new events, by its printed `name`, with their number. The most frequent come first."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(event.term.lower(), event.term) for _, event in listings.new_events)
    return sorted(((name(term).strip(), n) for term, n in counts.items()), key=lambda each: (-each[1], each[0]))
