"""What an appendix folder keeps."""

from typing import Literal

from reporter.plan.claims import ClaimKind
from reporter.results.record import IfAny, Pair, Record, decided

PLAN, MANIFEST, RESULTS, TABLE = "appendix-plan.toml", "appendix-manifest.json", "results.json", "results.csv"


class InducedPrior(Record):
    """The prior on one measure, as readers see it."""

    measure: str
    median: float
    central_95: Pair


class Drift(Record):
    """What a borrowing prior would make of another result in the control arm."""

    observed: float
    posterior: float  # the median
    weight: float | None  # of the historical part, if the prior has a vague one too


class PriorImplications(Record):
    """What a prior implies, for the first treatment arm."""

    outcome: str
    prior: str
    induced: list[InducedPrior]
    p_success: float | None  # of what the criterion asks about; with none, of benefit
    effective_size: float | None  # from format 2, with the historical controls
    historical_size: float | None = None  # their part of it
    method: Literal["information", "conjugate"]
    drift: list[Drift]


class Departure(Record):
    """How far one arm's missing outcomes must be from missing at random to change a conclusion."""

    outcome: str
    arm: IfAny = None  # that is compared with control
    shifted: IfAny = None  # the arm whose missing outcomes are shifted
    missing: int
    censored: int  # before the time of the derived differences
    unseen: int  # both together
    prior: str
    event: ClaimKind
    threshold: float
    p: float  # under missing at random
    shift: float | None  # as readers see an effect; null if none within `reach` does
    worse: bool | None
    reach: float
    holds: bool = decided(lambda p, threshold: p > threshold)  # under missing at random


class AppendixManifest(Record):
    format: Literal[1] = 1
    software: dict[str, str]
    seed: int
    plan: str  # its own file's name
    plan_sha256: str
    inputs: dict[str, str]  # each file's SHA-256, by the name that the plan gives it
    data: str | None  # which of those holds the participants
    formats: list[str] = []
    text_sha256: str = ""  # of the document's words
    files: dict[str, str] = {}
