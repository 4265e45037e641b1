"""The readings and estimates of a closed report, arranged for its figures."""

from collections.abc import Iterable
from datetime import date

from reporter.results.estimates import Estimate
from reporter.results.monitoring import ClosedResults, Reading
from reporter.results.record import matching

Points = list[tuple[date, float]]


def path(results: ClosedResults, reading: Reading) -> tuple[Points, Points]:
    """The values of a reading's guideline and arm over time: as each report gave them, and at each look."""
    same = reading.model_dump(include={"rule", "outcome", "quantity", "arm"})

    def points(dated: Iterable[tuple[date, list[Reading]]]) -> Points:
        return [(day, each.value) for day, own in dated for each in matching(own, **same) if each.value is not None]

    return (
        points((report.cutoff, report.readings) for report in results.path),
        points((look.day, look.readings) for look in results.looks),
    )


def in_arm_order(estimates: Iterable[Estimate]) -> list[Estimate]:
    return sorted(estimates, key=lambda each: (each.arm or "").lower())
