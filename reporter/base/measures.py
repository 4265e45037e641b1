"""Measures of effect. A ratio is modelled as its logarithm and shown as itself."""

import math

PERCENTAGES = {"risk_difference", "survival_difference", "proportion"}  # stored as proportions, shown times 100
# These rise as the hazard falls. Where survival curves cross, they need not agree with the hazard ratio on a direction.
OF_CURVES = {"survival_difference", "rmst_difference"}


def is_log(measure: str) -> bool:
    return measure.startswith("log_")


def is_ratio(measure: str) -> bool:
    return measure.endswith("_ratio") and not is_log(measure)


def shown(measure: str) -> str:
    """The measure that readers see."""
    return measure.removeprefix("log_")


def modelled(measure: str) -> str:
    return f"log_{measure}" if is_ratio(measure) else measure


def to_shown(value: float, measure: str) -> float:
    return math.exp(max(-690.0, min(value, 690.0))) if is_log(measure) else value


def to_modelled(value: float, measure: str) -> float:
    return math.log(value) if is_ratio(measure) else value


def null(measure: str) -> float:
    return 1.0 if is_ratio(measure) else 0.0


def factor(measure: str) -> int:
    return 100 if measure in PERCENTAGES else 1


def orientation(measure: str) -> int:
    return -1 if measure in OF_CURVES else 1
