"""The results as templates look them up: totals, orderings and excerpts. No sentence rests on a choice made here."""

from typing import Any

from reporter.render.views.fits import FitsView
from reporter.render.views.outcomes import OutcomeView
from reporter.results.analysis import StudyResults


def context(results: StudyResults, prospective: bool = False) -> dict[str, Any]:
    """What every template sees. A `prospective` document describes an analysis still to come."""
    outcomes = [OutcomeView(results, outcome, number) for number, outcome in enumerate(results.outcomes, 1)]
    fits = FitsView(results.fits) if results.fits else None
    return {"r": results, "outcomes": outcomes, "fits": fits, "prospective": prospective}
