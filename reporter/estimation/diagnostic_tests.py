"""Bayes' rule for a diagnostic test, with its natural frequencies."""

import numpy as np

from analyses.core.density import Density
from analyses.methods import diagnostic_accuracy
from reporter.base import precision
from reporter.plan.diagnostic_tests import DiagnosticTest
from reporter.plan.schema import Report
from reporter.results.evidence import DiagnosticTestRecord

LEAST_FREQUENCY = 10  # in the smaller of the two groups with a positive result


def analyze_test(key: str, test: DiagnosticTest, report: Report) -> DiagnosticTestRecord:
    """A diagnostic test's predictive values, likelihood ratios and natural frequencies."""
    cells = [count for _, count in test.counts or ()]
    if cells:
        draws = diagnostic_accuracy.posterior_draws(cells[0], cells[1], cells[2], cells[3], test.prevalence)
    else:
        draws = diagnostic_accuracy.bayes_rule(*np.array([[test.prevalence], [test.sensitivity], [test.specificity]]))
    values = {name: float(np.median(each)) for name, each in draws.items()}
    densities = {name: Density.from_draws(each) for name, each in draws.items() if np.ptp(each)}
    prevalence, sensitivity, specificity = values["prevalence"], values["sensitivity"], values["specificity"]
    if not cells or test.prevalence:
        cells = _natural_frequencies(prevalence, sensitivity, specificity)
    found, missed, false_alarms, cleared = cells

    return DiagnosticTestRecord.copying(
        test,
        key=key,
        counted=sum(count for _, count in test.counts) if test.counts else None,
        values=values,
        intervals={name: getattr(density, report.interval)(report.level) for name, density in densities.items()},
        prior_odds=prevalence / (1 - prevalence),
        positive_ratio=sensitivity / (1 - specificity) if specificity < 1 else None,
        negative_ratio=(1 - sensitivity) / specificity,
        frequencies={
            "total": sum(cells),
            "affected": found + missed,
            "unaffected": false_alarms + cleared,
            "true_positive": found,
            "false_negative": missed,
            "false_positive": false_alarms,
            "true_negative": cleared,
            "positive": found + false_alarms,
        },
    )


def _natural_frequencies(prevalence: float, sensitivity: float, specificity: float) -> list[int]:
    """Whole people out of a round number that is large enough to show each group."""
    rarest = min(prevalence * sensitivity, (1 - prevalence) * (1 - specificity) or 1)
    total = 10 ** int(np.clip(np.ceil(np.log10(LEAST_FREQUENCY / rarest)), 3, 9))
    affected = int(precision.rounded(total * prevalence, 0))
    found = int(precision.rounded(affected * sensitivity, 0))
    cleared = int(precision.rounded((total - affected) * specificity, 0))
    return [found, affected - found, total - affected - cleared, cleared]
