"""The extremes over all fits, by which the computation is described."""

from reporter.render.views.base import View
from reporter.results.computation import FitRecord


class FitsView(View):
    def __init__(self, fits: list[FitRecord]) -> None:
        self.worst_rhat = max(fit.worst_rhat for fit in fits)
        self.least_ess = min(fit.least_ess for fit in fits)
        self.ess_targets = sorted({fit.ess_target for fit in fits}, reverse=True)
        self.iterations = _ends([fit.iterations for fit in fits])
        self.burn_in = _ends([fit.burn_in for fit in fits])
        self.largest_error = {
            kind: max(getattr(each, f"{kind}_error") for fit in fits for each in fit.agreement)
            for kind in ("limit", "probability", "bayes_factor")
        }


def _ends(values: list[int]) -> list[int]:
    """The least and the most, or the one value."""
    return sorted({min(values), max(values)})
