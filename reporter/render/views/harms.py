"""Adverse events, as their tables and figures look them up."""

from reporter.render.views.base import View
from reporter.results.harms import ExcessRisk, Harm, Harms, judged_excess


class HarmsView(View):
    def __init__(self, harms: Harms) -> None:
        self._rules = harms.rules
        self.compared = sorted({each.group for term in harms.terms for each in term.excess})  # groups, with control

    def excess(self, harm: Harm, group: int) -> ExcessRisk | None:
        """A term's shrunken odds ratio in one group, if it affected enough participants to be given."""
        return next((each for each in judged_excess(harm, self._rules) if each.group == group), None)
