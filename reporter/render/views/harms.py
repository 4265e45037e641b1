"""Adverse events, as their tables and figures look them up."""

from collections import Counter
from collections.abc import Callable

from reporter.render.views.base import View
from reporter.results.harms import ExcessRisk, Harm, Harms, judged_excess
from reporter.results.monitoring import Listings


class HarmsView(View):
    def __init__(self, harms: Harms) -> None:
        self._rules = harms.rules
        self.compared = sorted({each.group for term in harms.terms for each in term.excess})  # groups, with control

    def excess(self, harm: Harm, group: int) -> ExcessRisk | None:
        return next((each for each in judged_excess(harm, self._rules) if each.group == group), None)


def new_terms(listings: Listings, name: Callable[[str], str]) -> list[tuple[str, int]]:
    """Each term among the new events, by its printed `name`, with their number. The most frequent come first."""
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(event.term.lower(), event.term) for _, event in listings.new_events)
    return sorted(((name(term).strip(), n) for term, n in counts.items()), key=lambda each: (-each[1], each[0]))
