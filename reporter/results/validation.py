"""What `validation.json` holds."""

from datetime import datetime
from typing import Literal

from reporter.results.record import Record


class KnownAnswer(Record):
    quantity: str
    expected: float
    tolerance: float
    found: float | None  # null if the case gave none
    passed: bool

    @classmethod
    def of(cls, quantity: str, expected: float, tolerance: float, found: float | None) -> "KnownAnswer":
        passed = found is not None and abs(found - expected) <= tolerance
        return cls(quantity=quantity, expected=expected, tolerance=tolerance, found=found, passed=passed)


class ValidationCase(Record):
    title: str
    source: str
    checks: list[KnownAnswer]
    error: str | None = None


class Validation(Record):
    format: Literal[1] = 1
    software: dict[str, str]
    platform: str
    time: datetime
    checks: int
    failures: int
    cases: list[ValidationCase]
    models: list[ValidationCase]  # against JAGS
